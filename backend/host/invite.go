package host

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"deskbridge/backend/matrix"
	"deskbridge/backend/peers"
	"deskbridge/backend/remote"
)

// Invitation is what the person reads here, and takes to the other computer or device. It is in no status.
type Invitation struct {
	Code        string    `json:"code,omitempty"` // For a computer.
	Link        string    `json:"link,omitempty"` // For a device.
	Name        string    `json:"name"`
	Address     string    `json:"address,omitempty"`
	MatrixUser  string    `json:"matrixUser,omitempty"`
	Certificate string    `json:"certificate,omitempty"` // Its SHA-256, unless a gateway shows its own.
	Expires     time.Time `json:"expires" ts_type:"string"`
}

// Applicant has brought the code.
type Applicant struct {
	Name        string `json:"name"`
	From        string `json:"from"` // An address, or a Matrix user.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Desk is the person's side of a pairing at the computer to be used.
type Desk struct {
	Show func(Invitation)
	// Confirm must return false once its context ends.
	Confirm func(context.Context, Applicant) bool
}

// invited is the codes on show. A device's stays once it is spent, so that it can be told so.
type invited struct {
	computer *peers.Invitation
	device   *remote.Invitation
}

func (b *Bridge) peerInvitation() *peers.Invitation {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.invited.computer
}

func (b *Bridge) selfOnLAN() peers.Computer {
	if n := b.currentNetwork(); n != nil {
		return peers.Computer{Name: n.chosen.Name, Key: n.identity.Key()}
	}
	return peers.Computer{}
}

// Why there is no pairing.
var (
	ErrUnreachable = errors.New("other computers have no way to reach this one")
	ErrNotOnLAN    = errors.New("this computer is not set to be reachable on its network")
	errCodeExpired = errors.New("the code has expired; show a new one")
	errUnconfirmed = errors.New("it was not confirmed, so nothing was paired")
)

const codeLife = 5 * time.Minute

// lend runs a pairing on the bridge of this process. With none it takes the storage folder, and
// lends one that has doors and no engine. One pairing runs at a time.
func (h *Host) lend(ctx context.Context, pair func(context.Context, *Bridge) error) error {
	h.pairing.Lock()
	defer h.pairing.Unlock()
	defer h.options.Changed()
	h.starting.Lock()
	b, err := h.Bridge()
	if err == nil {
		h.starting.Unlock()
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(b.life, func() { cancel(errEnding) })()
		return pair(ctx, b)
	}
	defer h.starting.Unlock()
	unlock, err := h.lock()
	if err != nil {
		return err
	}
	defer unlock()
	b = h.newBridge(ctx, StartOptions{})
	if b.callers, err = h.store.Callers(); err != nil {
		return err
	}
	b.routes = b.newRoutes()
	defer b.end(nil)
	defer b.shutDoors()
	return pair(ctx, b)
}

// reachable opens the LAN if that is the mode, and returns where it is served.
func (b *Bridge) reachable() (*LAN, error) {
	mode, err := b.host.mode()
	if err != nil || mode != ServerLAN {
		return nil, cmp.Or(err, ErrNotOnLAN)
	}
	if err := b.openNetwork(true); err != nil {
		return nil, err
	}
	described := b.describeLAN()
	if described == nil || described.Problem != "" {
		return nil, errors.New(cmp.Or(described, &LAN{Problem: errEnding.Error()}).Problem)
	}
	return described, nil
}

// linkLimit is how long a pairing waits for the homeserver.
const linkLimit = 10 * time.Second

// onlineLink returns the link once its device can be reached.
func (b *Bridge) onlineLink(ctx context.Context) (*link, error) {
	running, err := b.openLink()
	if err != nil {
		return nil, err
	}
	select {
	case <-running.online:
		return running, nil
	case <-running.life.Done():
		return nil, context.Cause(running.life)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(linkLimit):
		b.mu.Lock()
		defer b.mu.Unlock()
		return nil, cmp.Or(b.fault, errors.New("the homeserver does not answer"))
	}
}

// InviteComputer shows a code, on the LAN and on Matrix as far as each is set up, and returns the
// computer that brought it and was confirmed. A new one has an empty grant.
func (h *Host) InviteComputer(ctx context.Context, desk Desk) (paired CallerStatus, err error) {
	err = h.lend(ctx, func(ctx context.Context, b *Bridge) error {
		shown := Invitation{Name: h.network().Name}
		described, noLAN := b.reachable()
		running, noMatrix := b.onlineLink(ctx)
		defer b.release()
		switch {
		case errors.Is(noLAN, ErrNotOnLAN) && errors.Is(noMatrix, matrix.ErrNotSignedIn):
			return ErrUnreachable
		case noLAN != nil && noMatrix != nil:
			return map[bool]error{true: noMatrix, false: noLAN}[errors.Is(noLAN, ErrNotOnLAN)]
		}
		if noLAN == nil {
			shown.Address = strings.TrimPrefix(described.URL, "https://")
		}
		if noMatrix == nil {
			shown.MatrixUser = running.channel.Device.User.String()
		}
		r := newReception(ctx, b, desk)
		defer r.end(nil)
		invitation := peers.Invite(r.takeComputer, r.end)
		b.invite(func(i *invited) { i.computer = invitation })
		defer b.invite(func(i *invited) { i.computer = nil })
		shown.Code = invitation.Code
		paired, err = r.await(shown)
		return err
	})
	return paired, err
}

// InviteDevice does the same for a phone or a script on the LAN, with a link in place of the code.
func (h *Host) InviteDevice(ctx context.Context, desk Desk) (paired CallerStatus, err error) {
	err = h.lend(ctx, func(ctx context.Context, b *Bridge) error {
		described, err := b.reachable()
		if err != nil {
			return err
		}
		if described.Open {
			return errors.New("devices cannot pair while anyone is let in")
		}
		r := newReception(ctx, b, desk)
		defer r.end(nil)
		invitation := remote.Invite(codeLife, r.takeDevice)
		defer invitation.Withdraw()
		b.invite(func(i *invited) { i.device = invitation })
		shown := Invitation{Name: h.network().Name, Link: cmp.Or(described.Gateway, described.URL) + remote.PagePath + "#pair=" + invitation.Code}
		if described.Gateway == "" {
			shown.Certificate = described.Certificate
		}
		paired, err = r.await(shown)
		return err
	})
	return paired, err
}

func (b *Bridge) invite(change func(*invited)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.invited)
}
