package window

import (
	"deskbridge/backend/consent"
	"deskbridge/backend/host"
	"deskbridge/backend/settings"
)

// ChangeAccess edits a caller's grant, with effect at once.
func (w *Window) ChangeAccess(caller string, change consent.Change) error {
	return w.do(func(h *host.Host) error { return h.ChangeAccess(caller, change) })
}

// Apps lists the apps that can be allowed.
func (w *Window) Apps() ([]host.App, error) {
	return ask(w, func(h *host.Host) ([]host.App, error) { return h.Apps(), nil })
}

// AppIcon returns an app's icon as a data URL, or "".
func (w *Window) AppIcon(id string) string { return host.AppIcon(id) }

// AddFolder lets the person pick a folder for a caller.
func (w *Window) AddFolder(caller string) error {
	folder, err := w.frame.PickFolder("Allow a Folder")
	if err != nil || folder == "" {
		return err
	}
	return w.ChangeAccess(caller, consent.Change{AddFolders: []string{folder}})
}

// Disconnect forgets a paired caller.
func (w *Window) Disconnect(caller string) error {
	_, err := ask(w, func(h *host.Host) ([]string, error) {
		return h.Unpair(caller, settings.MindRoom, settings.Peer, settings.Device)
	})
	return err
}
