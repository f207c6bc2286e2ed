package window

import (
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"
)

// Start runs the bridge, observe-only.
func (w *Window) Start() error {
	w.noteStartFailure(nil)
	w.CancelPairing() // It would hold the storage folder.
	return w.do(func(h *host.Host) error {
		_, err := h.Start(w.ctx, host.StartOptions{Picture: host.DefaultPicture})
		return err
	})
}

func (w *Window) noteStartFailure(err error) {
	defer w.noteChange()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.startFailure = err
}

// Stop cancels all that agents are doing, and refuses them until Resume. It also stops the
// bridge of another process.
func (w *Window) Stop() error {
	defer w.noteChange()
	w.CancelPairing()
	_, err := ask(w, (*host.Host).StopAnywhere)
	return err
}

// Resume lets agents observe again.
func (w *Window) Resume() error {
	return w.withBridge(func(b *host.Bridge) error { b.Resume(); return nil })
}

// GrantControl gives a caller a lease.
func (w *Window) GrantControl(caller string, minutes int) error {
	return w.withBridge(func(b *host.Bridge) error {
		return b.GrantControl(consent.CallerID(caller), time.Duration(minutes)*time.Minute)
	})
}

// RevokeControl ends a caller's control, or turns down its wish for it.
func (w *Window) RevokeControl(caller string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.RevokeControl(consent.CallerID(caller)) })
}

// ResetEmergencyStop lets control be granted again.
func (w *Window) ResetEmergencyStop() error {
	return w.withBridge(func(b *host.Bridge) error { b.ResetEmergencyStop(); return nil })
}
