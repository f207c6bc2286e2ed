package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"deskbridge/backend/agentapi"

	"github.com/gofrs/flock"
)

// The holder is noted in a file of its own, because Windows lets nobody read a locked one.
const (
	lockFile   = "bridge.lock"
	holderFile = "bridge.json"
)

// holder says who has the storage folder's Matrix device in use.
type holder struct {
	Name   string `json:"name"`
	Socket string `json:"socket,omitempty"`
}

func (h *Host) name() string {
	return fmt.Sprintf("%s (process %d)", h.options.Program, os.Getpid())
}

// folderLock is this process's hold on the storage folder, which several of its jobs can share.
type folderLock struct {
	mu    sync.Mutex
	file  *flock.Flock
	users int
}

// lock takes the storage folder for this process, until unlock or its death. Two users of one
// device would each take half of its messages.
func (h *Host) lock() (unlock func(), err error) {
	l := &h.folder
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.users == 0 {
		l.file = flock.New(filepath.Join(h.store.Dir, lockFile), flock.SetPermissions(0o600))
		switch locked, err := l.file.TryLock(); {
		case err != nil:
			return nil, fmt.Errorf("lock %s: %w", h.store.Dir, err)
		case !locked:
			return nil, fmt.Errorf("%s is in use by %s; end that one first", h.store.Dir, cmp.Or(holderOf(h.store.Dir).Name, "another Deskbridge"))
		}
		_ = os.Remove(filepath.Join(h.store.Dir, agentapi.DiscoveryFile)) // Left by a bridge that was killed.
		if err := h.noteHolder(""); err != nil {
			return nil, errors.Join(err, l.file.Unlock())
		}
	}
	l.users++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.users--; l.users == 0 {
			_ = os.Remove(filepath.Join(h.store.Dir, holderFile)) // One left behind is overwritten.
			_ = l.file.Unlock()
		}
	}, nil
}

func (h *Host) noteHolder(socket string) error {
	encoded, err := json.Marshal(holder{Name: h.name(), Socket: socket})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(h.store.Dir, holderFile), encoded, 0o600)
}

// holderOf returns a storage folder's noted holder, which may have died since, or an empty one.
func holderOf(dir string) (noted holder) {
	encoded, _ := os.ReadFile(filepath.Join(dir, holderFile))
	_ = json.Unmarshal(encoded, &noted)
	return noted
}
