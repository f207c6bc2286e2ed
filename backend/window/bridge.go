package window

import (
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"
)

// Status returns all that the page draws. The event "changed" tells it to ask again.
func (w *Window) Status() (host.Status, error) {
	h, err := w.host()
	if err != nil {
		return host.Status{}, err
	}
	status, err := h.Status()
	if err == nil && status.Connection == host.Off { // Another process may run the bridge.
		if elsewhere, err := h.StatusAnywhere(); err == nil {
			status.Holder = elsewhere.Holder
		}
	}
	return status, err
}

// ChangeAccess edits a caller's grant, with effect at once.
func (w *Window) ChangeAccess(caller string, change consent.Change) error {
	h, err := w.host()
	if err != nil {
		return err
	}
	return h.ChangeAccess(caller, change)
}

// Apps lists the apps that can be allowed.
func (w *Window) Apps() ([]host.App, error) {
	h, err := w.host()
	if err != nil {
		return nil, err
	}
	return h.Apps(), nil
}

// AppIcon returns an app's icon as a data URL, or "".
func (w *Window) AppIcon(id string) string { return host.AppIcon(id) }

// AddFolder lets the person pick a folder for a caller.
func (w *Window) AddFolder(caller string) error {
	folder, err := runtime.OpenDirectoryDialog(w.page(), runtime.OpenDialogOptions{Title: "Allow a Folder"})
	if err != nil || folder == "" {
		return err
	}
	return w.ChangeAccess(caller, consent.Change{AddFolders: []string{folder}})
}

// Start runs the bridge, observe-only.
func (w *Window) Start() error {
	h, err := w.host()
	if err != nil {
		return err
	}
	_, err = h.Start(w.ctx, host.StartOptions{Picture: host.DefaultPicture})
	return err
}

func (w *Window) withBridge(do func(*host.Bridge) error) error {
	h, err := w.host()
	if err != nil {
		return err
	}
	bridge, err := h.Bridge()
	if err != nil {
		return err
	}
	return do(bridge)
}

// Stop cancels all that agents are doing, and refuses them until Resume. It also stops the
// bridge of another process.
func (w *Window) Stop() error {
	h, err := w.host()
	if err != nil {
		return err
	}
	defer w.noteChange()
	_, err = h.StopAnywhere()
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

// RevokeControl ends a caller's lease.
func (w *Window) RevokeControl(caller string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.RevokeControl(consent.CallerID(caller)) })
}

// ResetEmergencyStop lets control be granted again.
func (w *Window) ResetEmergencyStop() error {
	return w.withBridge(func(b *host.Bridge) error { b.ResetEmergencyStop(); return nil })
}
