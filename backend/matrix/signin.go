package matrix

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"deskbridge/backend/journal"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto/goolm/account"
	"maunium.net/go/mautrix/id"
)

// SignIn creates a device with a password, at a homeserver that Discover returned. Only on success
// does it call unlock for the database, and replace a saved device and that one's sessions.
func SignIn(ctx context.Context, homeserver, user, password string, unlock func() (*journal.DB, error)) (Device, error) {
	client, err := newClient(homeserver, "")
	if err != nil {
		return Device{}, err
	}
	defer client.Client.CloseIdleConnections()
	session, err := client.Login(ctx, &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Password: password, StoreCredentials: true, InitialDeviceDisplayName: "Deskbridge",
		Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: user},
	})
	if err != nil {
		return Device{}, explainLogin(ctx, client, user, err)
	}
	device := Device{Homeserver: homeserver, User: session.UserID, ID: session.DeviceID}
	if device.Is(user) {
		err = save(unlock, &device, session.AccessToken)
	} else {
		err = fmt.Errorf("the homeserver signed in %s in place of %s; check the user id", device.User, user)
	}
	if err != nil {
		_, _ = client.Logout(ctx) // Leave no device that nobody holds, if the server lets us.
		return Device{}, err
	}
	return device, nil
}

// Is reports whether the device belongs to a user, given by full id or by local part, in any case.
func (d Device) Is(user string) bool {
	return strings.EqualFold(user, d.User.String()) || strings.EqualFold(user, d.User.Localpart())
}

func explainLogin(ctx context.Context, client *mautrix.Client, user string, err error) error {
	homeserver := client.HomeserverURL.String()
	if status(err) == http.StatusTooManyRequests {
		return fmt.Errorf("%s has had too many sign-in attempts; wait a few minutes and try again", homeserver)
	}
	if flows, flowsErr := client.GetLoginFlows(ctx); flowsErr == nil && !flows.HasFlow(mautrix.AuthTypePassword) {
		return fmt.Errorf("%s does not take passwords; use a dedicated account on a homeserver that does", homeserver)
	}
	if errors.Is(err, mautrix.MForbidden) {
		return fmt.Errorf("wrong password for %s, or no such user on %s; check both and try again", user, homeserver)
	}
	return describe(homeserver, err)
}

func save(unlock func() (*journal.DB, error), device *Device, token string) error {
	db, err := unlock()
	if err != nil {
		return err
	}
	keys, err := account.NewAccount()
	if err != nil {
		return err
	}
	if device.Key, _, err = keys.IdentityKeys(); err != nil {
		return err
	}
	return db.Write(func(tx *journal.Tx) error {
		return errors.Join(
			tx.Exec("DELETE FROM matrix_sessions"),
			tx.Exec("DELETE FROM matrix_outbox"),
			tx.Exec("REPLACE INTO matrix_device (only, homeserver, user_id, device_id, ed25519, token, account) VALUES (1, ?, ?, ?, ?, ?, ?)",
				device.Homeserver, device.User, device.ID, device.Key, tx.Cipher().Seal([]byte(token)), tx.Cipher().Seal(keys.PickleLibOlm())),
		)
	})
}

// ServerName returns the part of a full user id after the colon, or "".
func ServerName(user string) string {
	return id.UserID(user).Homeserver()
}

// CheckSession asks the homeserver whether it still accepts the device.
func (c *Channel) CheckSession(ctx context.Context) error {
	defer c.client.Client.CloseIdleConnections()
	_, err := c.client.Whoami(ctx)
	return c.explain(err)
}
