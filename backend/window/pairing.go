package window

import (
	"context"
	"strings"

	"deskbridge/backend/host"
	"deskbridge/backend/mindroom"
)

// step returns the context of a wizard step, which Cancel or the next step ends.
func (w *Window) step() context.Context {
	w.Cancel()
	w.mu.Lock()
	defer w.mu.Unlock()
	var ctx context.Context
	ctx, w.cancelStep = context.WithCancel(w.ctx)
	return ctx
}

// Cancel gives up the wizard's step in progress.
func (w *Window) Cancel() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancelStep != nil {
		w.cancelStep()
	}
}

// ReadSetup finds the setup in pasted text.
func (w *Window) ReadSetup(pasted string) (mindroom.Setup, error) {
	return mindroom.ParseSetup(strings.NewReader(pasted))
}

// LocateHomeserver returns where the password of a user would be sent.
func (w *Window) LocateHomeserver(setup mindroom.Setup, user string) (string, error) {
	setup.Prefer(mindroom.Setup{User: strings.TrimSpace(user)})
	return host.Account{Homeserver: setup.Homeserver, User: setup.User}.Locate(w.step())
}

// SignIn gives this computer a new device, in place of any that it has.
func (w *Window) SignIn(homeserver, user, password string) error {
	h, err := w.host()
	if err != nil {
		return err
	}
	h.Disconnect()
	_, err = h.SignIn(w.step(), host.Account{Homeserver: homeserver, User: user}, true, func(string) (string, error) { return password, nil })
	return err
}

// Pair claims the setup's code, and returns the line to send in the chat.
func (w *Window) Pair(setup mindroom.Setup) (string, error) {
	h, err := w.host()
	if err != nil {
		return "", err
	}
	h.Disconnect()
	return h.Pair(w.step(), setup, nil)
}
