package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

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

// lock takes the storage folder for this process, until unlock or its death. Two users of one
// device would each take half of its messages.
func (h *Host) lock() (unlock func(), err error) {
	lock := flock.New(filepath.Join(h.store.Dir, lockFile), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", h.store.Dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by %s; end that one first", h.store.Dir, cmp.Or(h.holder().Name, "another Deskbridge"))
	}
	unlock = func() {
		_ = os.Remove(filepath.Join(h.store.Dir, holderFile)) // One left behind is overwritten.
		_ = lock.Unlock()
	}
	if err := h.noteHolder(""); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (h *Host) noteHolder(socket string) error {
	encoded, err := json.Marshal(holder{Name: h.name(), Socket: socket})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(h.store.Dir, holderFile), encoded, 0o600)
}

// holder returns the noted holder, which may have died since, or an empty one.
func (h *Host) holder() (noted holder) {
	encoded, _ := os.ReadFile(filepath.Join(h.store.Dir, holderFile))
	_ = json.Unmarshal(encoded, &noted)
	return noted
}
