package host

import (
	"deskbridge/backend/settings"
	"deskbridge/platform"
	"deskbridge/platform/native"
)

// sharingToken lets the desktop restore the person's answer to its dialog. Any program that has it could.
var sharingToken = settings.Preference[string]{Name: "sharing token", Secret: true}

// share has the desktop ask the person for the screen and input, if it is one that asks and they are
// not allowed yet. Only what the person does leads here, so that no agent can raise that dialog.
func (h *Host) share(desktop platform.Session) {
	if desktop.Limits().Sharing == "" {
		return
	}
	token, _ := sharingToken.Get(h.store) // Without it, the dialog is shown.
	native.Share(platform.Sharing{
		Token: token, Changed: h.options.Changed, Ended: h.stopBridge,
		Keep: func(next string) {
			if next == token {
				return
			}
			if err := sharingToken.Set(h.store, next); err != nil {
				h.options.Log.Warn("The desktop will ask to share the screen again", "cause", err)
			}
		},
	})
}

func (h *Host) stopBridge() {
	if running, err := h.Bridge(); err == nil {
		running.Stop()
	}
}

// AskFor opens the system's place for allowing one of the requirements.
func (h *Host) AskFor(name string) error {
	if name != platform.SharingRequirement {
		return native.Ask(name)
	}
	desktop, err := native.Open()
	if err == nil {
		defer desktop.Close()
		h.share(desktop)
	}
	return err
}

// shareIfNeeded asks for sharing if some caller has an app.
func (b *Bridge) shareIfNeeded() {
	if b.parts.Apps != nil && b.grants(hasApps) {
		b.host.share(b.desktop)
	}
}
