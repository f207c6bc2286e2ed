package window

import (
	"context"
	"errors"
	"strings"

	"deskbridge/backend/host"
	"deskbridge/backend/matrix"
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

// Progress returns where the wizard was left.
func (w *Window) Progress() (host.Progress, error) { return ask(w, (*host.Host).Progress) }

// SaveProgress notes where the wizard is.
func (w *Window) SaveProgress(progress host.Progress) error {
	return w.do(func(h *host.Host) error { return h.SaveProgress(progress) })
}

// ReadSetup finds the setup in pasted text.
func (w *Window) ReadSetup(pasted string) (mindroom.Setup, error) {
	return mindroom.ParseSetup(strings.NewReader(pasted))
}

// LocateHomeserver returns where the credentials of a user would be sent.
func (w *Window) LocateHomeserver(setup mindroom.Setup, user string) (string, error) {
	setup.Prefer(mindroom.Setup{User: strings.TrimSpace(user)})
	return w.LocateAccount(setup.Homeserver, setup.User)
}

// LocateAccount is the same with no setup. The homeserver may be empty.
func (w *Window) LocateAccount(homeserver, user string) (string, error) {
	return host.Account{Homeserver: homeserver, User: user}.Locate(w.step())
}

// Ways says how to sign in at a homeserver, or that a proxy must be passed first.
type Ways struct {
	Offer   matrix.Offer `json:"offer"`
	Guarded bool         `json:"guarded"`
}

// FindWays asks a homeserver how to sign in.
func (w *Window) FindWays(homeserver string, proxy matrix.Proxy) (Ways, error) {
	offer, err := host.Offer(w.step(), homeserver, proxy)
	if errors.Is(err, matrix.ErrGuarded) {
		return Ways{Guarded: true}, nil
	}
	return Ways{Offer: offer}, err
}

// PickHeadersFile lets the person pick the file with a proxy's headers.
func (w *Window) PickHeadersFile() (string, error) {
	return w.frame.PickFile("Choose the Headers File")
}

// Credentials are the person's answers at the sign-in. With no password, it is by SSO.
type Credentials struct {
	Homeserver string       `json:"homeserver"`
	User       string       `json:"user"`
	Password   string       `json:"password"`
	Provider   string       `json:"provider"`
	Proxy      matrix.Proxy `json:"proxy"`
}

// SignIn gives this computer a new device, and revokes any that it had. It returns what the person
// must still do about that one, if anything.
func (w *Window) SignIn(given Credentials) (leftOver string, err error) {
	how := host.SignIn{
		Account: host.Account{Homeserver: given.Homeserver, User: given.User}, Method: host.SSO, Provider: given.Provider,
		Proxy: given.Proxy, ProxyIsWhole: true, Replace: true, Revoke: true,
		AskPassword: func(string, string) (string, error) { return given.Password, nil },
		Visit: func(address string) {
			w.noteSignInAddress(address)
			host.OpenInBrowser(address)
		},
	}
	if given.Password != "" {
		how.Method = host.Password
	}
	defer w.noteSignInAddress("")
	_, err = ask(w, func(h *host.Host) (matrix.Device, error) { return h.SignIn(w.step(), how) })
	if errors.Is(err, host.ErrNotRevoked) {
		return err.Error(), nil
	}
	return "", err
}

func (w *Window) noteSignInAddress(address string) {
	defer w.noteChange()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.signInAddress = address
}

// Pair claims the setup's code, and returns the line to send in the chat.
func (w *Window) Pair(setup mindroom.Setup) (string, error) {
	return ask(w, func(h *host.Host) (string, error) { return h.Pair(w.step(), setup, nil) })
}

// SignOut revokes this computer's device. With anyway, it is forgotten here even if that fails.
func (w *Window) SignOut(anyway bool) error {
	return w.do(func(h *host.Host) error { return h.SignOut(w.step(), anyway) })
}
