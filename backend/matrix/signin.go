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

// Offer lists the ways in which a homeserver lets one sign in.
type Offer struct {
	Password  bool       `json:"password"`
	SSO       bool       `json:"sso"`
	Providers []Provider `json:"providers"` // Of SSO, if the homeserver names them.
}

// Provider is an identity provider.
type Provider struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Server is a homeserver that has answered, and is ready for one sign-in.
type Server struct {
	Offer
	device Device
	client *mautrix.Client
	gate   *gate
}

// Reach asks a homeserver that Discover returned how to sign in. With Cloudflare Access, that may
// wait for the person in the browser.
func Reach(ctx context.Context, homeserver string, proxy Proxy) (*Server, error) {
	gate, err := proxy.open(homeserver)
	if err != nil {
		return nil, err
	}
	s := &Server{device: Device{Homeserver: homeserver, Proxy: proxy}, gate: gate}
	if s.client, err = newClient(homeserver, "", gate); err != nil {
		return nil, err
	}
	if err := s.readOffer(ctx); err != nil {
		s.Close()
		return nil, describe(homeserver, err)
	}
	return s, nil
}

func (s *Server) readOffer(ctx context.Context) error {
	if s.gate.access != nil { // Outside a request, whose time limit is too short for a person.
		if _, err := s.gate.access.get(ctx); err != nil {
			return err
		}
	}
	var reply struct {
		Flows []struct {
			Type      mautrix.AuthType `json:"type"`
			Providers []Provider       `json:"identity_providers"`
		} `json:"flows"`
	}
	_, err := s.client.MakeRequest(ctx, http.MethodGet, s.client.BuildClientURL("v3", "login"), nil, &reply)
	s.Providers = []Provider{}
	for _, flow := range reply.Flows {
		s.Password = s.Password || flow.Type == mautrix.AuthTypePassword
		if flow.Type == mautrix.AuthTypeSSO {
			s.SSO, s.Providers = true, append(s.Providers, flow.Providers...)
		}
	}
	return err
}

// Close ends the connections.
func (s *Server) Close() {
	s.gate.close()
	s.client.Client.CloseIdleConnections()
}

// SignInWithPassword creates a device, which is not saved yet.
func (s *Server) SignInWithPassword(ctx context.Context, user, password string) error {
	err := s.signIn(ctx, user, &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Password: password, Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: user},
	})
	if errors.Is(err, mautrix.MForbidden) {
		return fmt.Errorf("wrong password for %s, or no such user on %s; check both and try again", user, s.device.Homeserver)
	}
	return describe(s.device.Homeserver, err)
}

// signIn removes the new device again if it is not that of the user, when one is named.
func (s *Server) signIn(ctx context.Context, user string, request *mautrix.ReqLogin) error {
	request.StoreCredentials, request.InitialDeviceDisplayName = true, "Deskbridge"
	session, err := s.client.Login(ctx, request)
	if status(err) == http.StatusTooManyRequests {
		return fmt.Errorf("%s has had too many sign-in attempts; wait a few minutes and try again", s.device.Homeserver)
	}
	if err != nil {
		return err
	}
	if s.device.User, s.device.ID = session.UserID, session.DeviceID; user != "" && !s.device.Is(user) {
		s.Abandon(ctx)
		return fmt.Errorf("you signed in as %s in place of %s, so that session was ended; switch accounts, or correct the user id", s.device.User, user)
	}
	return nil
}

// Abandon removes a device that will not be saved, if the homeserver lets it.
func (s *Server) Abandon(ctx context.Context) {
	_, _ = s.client.Logout(context.WithoutCancel(ctx))
}

// Save puts the new device in place of a saved one and that one's sessions. The database must be unlocked.
func (s *Server) Save(db *journal.DB) (Device, error) {
	keys, err := account.NewAccount()
	if err != nil {
		return Device{}, err
	}
	d := s.device
	if d.Key, _, err = keys.IdentityKeys(); err != nil {
		return Device{}, err
	}
	return d, db.Write(func(tx *journal.Tx) error {
		return errors.Join(forget(tx), tx.Exec(
			"INSERT INTO matrix_device (only, homeserver, user_id, device_id, ed25519, token, account, cloudflare_access, headers_file) VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?)",
			d.Homeserver, d.User, d.ID, d.Key, tx.Cipher().Seal([]byte(s.client.AccessToken)), tx.Cipher().Seal(keys.PickleLibOlm()),
			d.Proxy.CloudflareAccess, d.Proxy.HeadersFile))
	})
}

// SaveProxy changes how the saved device passes a proxy.
func SaveProxy(db *journal.DB, proxy Proxy) error {
	return db.Write(func(tx *journal.Tx) error {
		return tx.Exec("UPDATE matrix_device SET cloudflare_access = ?, headers_file = ?", proxy.CloudflareAccess, proxy.HeadersFile)
	})
}

// Forget removes the saved device from this computer alone.
func Forget(db *journal.DB) error { return db.Write(forget) }

func forget(tx *journal.Tx) error {
	return errors.Join(tx.Exec("DELETE FROM matrix_sessions"), tx.Exec("DELETE FROM matrix_outbox"), tx.Exec("DELETE FROM matrix_device"))
}

// Is reports whether the device belongs to a user, given by full id or by local part, in any case.
func (d Device) Is(user string) bool {
	return strings.EqualFold(user, d.User.String()) || strings.EqualFold(user, d.User.Localpart())
}

// ServerName returns the part of a full user id after the colon, or "".
func ServerName(user string) string {
	return id.UserID(user).Homeserver()
}

// CheckSession asks the homeserver whether it still accepts the device.
func (c *Channel) CheckSession(ctx context.Context) error {
	defer c.release()
	_, err := c.client.Whoami(ctx)
	return c.explain(err)
}

// Revoke removes the device from its account. One that is gone already is no error.
func (c *Channel) Revoke(ctx context.Context) error {
	defer c.release()
	if _, err := c.client.Logout(ctx); !tokenRefused(err) {
		return describe(c.Device.Homeserver, err)
	}
	return nil
}
