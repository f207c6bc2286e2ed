// Package window is the desktop app. [Run] opens it, and the exported methods of [Window] are all
// that its page can call.
package window

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"deskbridge/backend/host"
)

// Frame is the native window around the page.
type Frame interface {
	// Announce tells the page to ask for the status again.
	Announce()
	// Follow is given each new status, for what is outside the page.
	Follow(Status)

	// The pickers return "" when the person cancels.
	PickFolder(title string) (string, error)
	PickFile(title string) (string, error)
	PickNewFile(title, name string) (string, error)

	Quit()
}

// Window is what the page is bound to.
type Window struct {
	storage string
	frame   Frame
	ctx     context.Context //nolint:containedctx // Wails gives bound methods no context.
	changed chan struct{}

	mu            sync.Mutex
	opened        *host.Host
	cancelStep    context.CancelFunc // Of the wizard's step in progress.
	signInAddress string             // While SSO waits for the browser.
	pairing       *Pairing
	startFailure  error // Of a start that the person did not see.
}

// New returns a window on a storage folder, and the function that ends its bridge and closes that folder.
func New(storage string, frame Frame) (w *Window, end func()) {
	ctx, cancel := context.WithCancel(context.Background())
	w = &Window{storage: storage, frame: frame, ctx: ctx, changed: make(chan struct{}, 1)}
	go w.announceChanges()
	return w, func() {
		cancel()
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.opened != nil {
			if err := w.opened.Close(); err != nil {
				slog.Error("Could not close the storage folder", "cause", err)
			}
		}
	}
}

// announceInterval keeps a busy agent from making the page redraw without pause.
const announceInterval = 100 * time.Millisecond

func (w *Window) announceChanges() {
	var tick <-chan time.Time
	for {
		select {
		case <-w.changed:
		case <-tick:
		case <-w.ctx.Done():
			return
		}
		w.frame.Announce()
		status, err := w.Status()
		if tick = nil; err == nil {
			// Countdowns come from here, where it is known when the computer has slept.
			if w.frame.Follow(status); status.counting() {
				tick = time.After(time.Second - announceInterval)
			}
		}
		time.Sleep(announceInterval)
	}
}

func (w *Window) noteChange() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// host opens the storage folder on first use, so that the page can show a failure and try again.
func (w *Window) host() (*host.Host, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var err error
	if w.opened == nil {
		w.opened, err = host.Open(host.Options{Storage: w.storage, Program: "the Deskbridge window", Log: slog.Default(), Changed: w.noteChange, Watched: true})
	}
	return w.opened, err
}

func ask[T any](w *Window, get func(*host.Host) (T, error)) (T, error) {
	h, err := w.host()
	if err != nil {
		var none T
		return none, err
	}
	return get(h)
}

func (w *Window) do(change func(*host.Host) error) error {
	h, err := w.host()
	if err != nil {
		return err
	}
	return change(h)
}

func (w *Window) withBridge(change func(*host.Bridge) error) error {
	return w.do(func(h *host.Host) error {
		bridge, err := h.Bridge()
		if err != nil {
			return err
		}
		return change(bridge)
	})
}
