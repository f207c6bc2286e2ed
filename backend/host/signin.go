package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"

	"github.com/pkg/browser"
)

// Account names where and as whom to sign in. Either part may be empty when the other, or a saved
// device, settles it.
type Account struct {
	Homeserver string // A URL or a server name.
	User       string // A full id, or with a homeserver its local part.
}

// Locate returns the homeserver that would get the account's credentials. It sends none.
func (a Account) Locate(ctx context.Context) (string, error) {
	server := cmp.Or(strings.TrimSpace(a.Homeserver), matrix.ServerName(strings.TrimSpace(a.User)))
	if server == "" {
		return "", errors.New("name the homeserver, or give a full user id such as @me:example.org")
	}
	return matrix.Discover(ctx, server)
}

// Method is a way to sign in.
type Method string

// The methods.
const (
	Auto     Method = "auto" // SSO where the homeserver offers it.
	Password Method = "password"
	SSO      Method = "sso"
)

// SignIn says how to create this computer's Matrix device.
type SignIn struct {
	Account
	Method   Method
	Provider string // Of SSO, which it implies.
	Proxy    matrix.Proxy
	// ProxyIsWhole makes an empty Proxy mean none. Otherwise that means the saved one.
	ProxyIsWhole bool

	Replace bool // A saved device may go, once the new one has signed in.
	Revoke  bool // That one is also removed from its account.

	// One of these is called, once the homeserver has answered.
	AskPassword func(user, homeserver string) (string, error)
	Visit       func(address string)
}

// OpenInBrowser does not wait, and tells of no failure: show the address too.
func OpenInBrowser(address string) {
	browser.Stdout, browser.Stderr = nil, nil
	go browser.OpenURL(address) //nolint:errcheck // As above.
}

// Offer returns the ways to sign in at a homeserver that Locate returned.
func Offer(ctx context.Context, homeserver string, proxy matrix.Proxy) (matrix.Offer, error) {
	server, err := matrix.Reach(ctx, homeserver, proxy)
	if err != nil {
		return matrix.Offer{}, err
	}
	defer server.Close()
	return server.Offer, nil
}

// ErrNotRevoked is wrapped when a device is gone from this computer, or is to be, and is still in its account.
var ErrNotRevoked = errors.New("the old device could not be removed from the account")

// SignIn creates this computer's Matrix device. Whatever fails before that is saved, nothing is lost.
func (h *Host) SignIn(ctx context.Context, how SignIn) (matrix.Device, error) {
	unlock, err := h.lock()
	if err != nil {
		return matrix.Device{}, err
	}
	defer unlock()
	saved, err := matrix.SavedDevice(h.store.DB)
	if err == nil && !how.Replace {
		return matrix.Device{}, fmt.Errorf("this computer is already signed in as %s; pass --replace for a new device, which must be paired again", saved.User)
	}
	if how.Homeserver == "" && how.User == "" {
		how.Homeserver, how.User = saved.Homeserver, saved.User.String()
	}
	homeserver, err := how.Locate(ctx)
	if err != nil {
		return matrix.Device{}, err
	}
	if how.Proxy = how.Proxy.Or(h.options.Proxy); homeserver == saved.Homeserver && how.Proxy == (matrix.Proxy{}) && !how.ProxyIsWhole { // Another homeserver never gets this one's credentials.
		how.Proxy = saved.Proxy
	}
	server, err := matrix.Reach(ctx, homeserver, how.Proxy)
	if err != nil {
		return matrix.Device{}, err
	}
	defer server.Close()
	if err := how.authenticate(ctx, server, homeserver); err != nil {
		return matrix.Device{}, err
	}
	return h.replaceDevice(ctx, server, how)
}

func (how SignIn) authenticate(ctx context.Context, server *matrix.Server, homeserver string) error {
	user := strings.TrimSpace(how.User)
	switch sso := how.Method == SSO || how.Provider != "" || how.Method != Password && server.SSO; {
	case sso && !server.SSO:
		return fmt.Errorf("%s does not offer SSO; sign in with a password", homeserver)
	case sso:
		return server.SignInWithSSO(ctx, user, how.Provider, how.Visit)
	case !server.Password:
		return fmt.Errorf("%s does not take passwords; use SSO if it has that, or a dedicated account on another homeserver", homeserver)
	case user == "":
		return errors.New("signing in with a password needs a user id, such as @me:example.org")
	}
	password, err := how.AskPassword(user, homeserver)
	if err != nil {
		return err
	}
	return server.SignInWithPassword(ctx, user, password)
}

func (h *Host) replaceDevice(ctx context.Context, server *matrix.Server, how SignIn) (device matrix.Device, err error) {
	defer h.options.Changed()
	old, noOld := h.openChannel(matrix.Proxy{})
	if err = h.store.Unlock(); how.Replace && errors.Is(err, settings.ErrKeyLost) {
		err = h.store.ReplaceKey()
	}
	if bridge, notRunning := h.Bridge(); err == nil && notRunning == nil {
		bridge.shutLink() // The next pairing opens it again.
	}
	if err == nil {
		device, err = server.Save(h.store.DB)
	}
	if err != nil {
		server.Abandon(ctx)
		return matrix.Device{}, err
	}
	h.clearProblem()
	if how.Revoke && noOld == nil {
		if err := old.Revoke(ctx); err != nil {
			return device, fmt.Errorf("%w (%w); remove %s in your account's settings", ErrNotRevoked, err, old.Device.ID)
		}
	}
	return device, nil
}

// SignOut removes this computer's device from its account, and then from here. With anyway, it
// goes from here even if the homeserver or its key cannot be reached. Grants stay, for when their
// agents are paired again.
func (h *Host) SignOut(ctx context.Context, anyway bool) error {
	unlock, err := h.lock()
	if err != nil {
		return err
	}
	defer unlock()
	defer h.options.Changed()
	channel, err := h.openChannel(matrix.Proxy{})
	if err == nil {
		err = channel.Revoke(ctx)
	}
	switch {
	case anyway && errors.Is(h.store.Unlock(), settings.ErrKeyLost):
		err = h.store.ReplaceKey()
	case anyway:
		err = nil
	case err != nil && !errors.Is(err, matrix.ErrNotSignedIn):
		err = fmt.Errorf("%w: %w", ErrNotRevoked, err)
	}
	if err != nil {
		return err
	}
	if bridge, err := h.Bridge(); err == nil {
		bridge.shutLink()
		bridge.endIfDoorless(nil)
	}
	h.clearProblem()
	return matrix.Forget(h.store.DB)
}

// clearProblem forgets what was wrong with a device that has gone.
func (h *Host) clearProblem() {
	if bridge, err := h.Bridge(); err == nil {
		bridge.noteConnection(Online, nil)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.problem = nil
}

// SignedIn reports whether the saved device belongs to the account. With a device of some other
// account it returns an error.
func (h *Host) SignedIn(ctx context.Context, account Account) (bool, error) {
	saved, err := matrix.SavedDevice(h.store.DB)
	if errors.Is(err, matrix.ErrNotSignedIn) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	homeserver, _ := matrix.Normalize(cmp.Or(account.Homeserver, saved.Homeserver))
	if homeserver != saved.Homeserver { // It may be a name for the same server.
		if homeserver, err = account.Locate(ctx); err != nil {
			return false, err
		}
	}
	if homeserver != saved.Homeserver || account.User != "" && !saved.Is(account.User) {
		return false, fmt.Errorf("this computer is signed in as %s on %s, which is not the account in this setup; "+
			"keep it by passing that --user-id and --homeserver, replace it with deskbridge login --replace, or use another --storage-path",
			saved.User, saved.Homeserver)
	}
	return true, nil
}
