// Package host assembles a running Deskbridge, and is the one API for what the person can do. The
// window and the command line both use it, and hold no rules of their own.
//
// [Open] a storage folder, then [Host.SignIn], [Host.Pair], [Host.ChangeAccess] and [Host.Start].
package host

import (
	"errors"
	"log/slog"
	"sync"

	"deskbridge/backend/engine"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"
)

// Options say how a host is used.
type Options struct {
	// Storage is the folder that the person named, or "" for the default one.
	Storage string
	// Program names this process to another Deskbridge that finds its place taken.
	Program string
	Log     *slog.Logger
	// Changed, if set, is called after anything in the Status has changed. It must not block.
	Changed func()
	// Watched keeps the newest runs and their pictures in memory, for Activities.
	Watched bool
	// Proxy is used beside, or in place of, the one that the device has saved.
	Proxy matrix.Proxy
}

// Host is one storage folder, and the bridge if this process runs it. It is safe for concurrent use.
type Host struct {
	options Options
	store   *settings.Store
	feed    *engine.Feed
	folder  folderLock

	starting, pairing, tokens sync.Mutex

	mu      sync.Mutex
	bridge  *Bridge
	problem error // Why the last bridge ended by itself.
}

// Open opens the storage folder.
func Open(options Options) (*Host, error) {
	dir, err := settings.Locate(options.Storage)
	if err != nil {
		return nil, err
	}
	store, err := settings.Open(dir)
	if err != nil {
		return nil, err
	}
	if options.Changed == nil {
		options.Changed = func() {}
	}
	h := &Host{options: options, store: store}
	if options.Watched {
		h.feed = engine.NewFeed(options.Changed)
	}
	return h, nil
}

// Close ends the bridge, if there is one, and closes the storage folder.
func (h *Host) Close() error {
	h.End()
	return h.store.Close()
}

// ErrNotRunning means that there is no bridge to act on.
var ErrNotRunning = errors.New("the bridge is not running")

// Bridge returns the bridge that this process runs, or ErrNotRunning.
func (h *Host) Bridge() (*Bridge, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.bridge == nil {
		return nil, ErrNotRunning
	}
	return h.bridge, nil
}

// End ends the bridge that this process runs, if any, and waits until it has.
func (h *Host) End() {
	if bridge, err := h.Bridge(); err == nil {
		bridge.end(nil)
		<-bridge.done
	}
}

// version is set by the linker, to what build/version prints.
var version = "(devel)"

// Version returns the program's version.
func Version() string { return version }
