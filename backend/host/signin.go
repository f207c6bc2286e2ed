package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"
)

// Account names where and as whom to sign in. Either part may be empty when the other, or a saved
// device, settles it.
type Account struct {
	Homeserver string // A URL or a server name.
	User       string // A full id, or with a homeserver its local part.
}

// Locate returns the homeserver that a password for the account would be sent to.
func (a Account) Locate(ctx context.Context) (string, error) {
	server := cmp.Or(strings.TrimSpace(a.Homeserver), matrix.ServerName(strings.TrimSpace(a.User)))
	if server == "" {
		return "", errors.New("name the homeserver, or give a full user id such as @me:example.org")
	}
	return matrix.Discover(ctx, server)
}

// SignIn creates this computer's Matrix device. It calls password only once the homeserver has
// answered. A saved device is kept unless replace is set and the new one has signed in.
func (h *Host) SignIn(ctx context.Context, account Account, replace bool, password func(homeserver string) (string, error)) (matrix.Device, error) {
	user := strings.TrimSpace(account.User)
	if user == "" {
		return matrix.Device{}, errors.New("signing in with a password needs a user id, such as @me:example.org")
	}
	unlock, err := h.lock()
	if err != nil {
		return matrix.Device{}, err
	}
	defer unlock()
	if saved, err := matrix.SavedDevice(h.store.DB); err == nil && !replace {
		return matrix.Device{}, fmt.Errorf("this computer is already signed in as %s; pass --replace for a new device, which must be paired again", saved.User)
	}
	homeserver, err := account.Locate(ctx)
	if err != nil {
		return matrix.Device{}, err
	}
	secret, err := password(homeserver)
	if err != nil {
		return matrix.Device{}, err
	}
	defer h.options.Changed()
	return matrix.SignIn(ctx, homeserver, user, secret, func() (*journal.DB, error) {
		err := h.store.Unlock()
		if replace && errors.Is(err, settings.ErrKeyLost) {
			err = h.store.ReplaceKey()
		}
		return h.store.DB, err
	})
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
