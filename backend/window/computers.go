package window

import (
	"context"
	"encoding/base64"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/host"

	"github.com/skip2/go-qrcode"
)

// Pairing is how far a pairing with a computer or a device has come.
type Pairing struct {
	Invitation *host.Invitation `json:"invitation,omitempty"`
	QRCode     string           `json:"qrCode,omitempty"` // Of its link, as a data URL.
	Applicant  *host.Applicant  `json:"applicant,omitempty"`
	Joining    *host.Joining    `json:"joining,omitempty"`

	answer chan bool
	cancel context.CancelFunc
}

// beginPairing ends any other. The function that it returns changes what the page shows of this one, or with nil ends it.
func (w *Window) beginPairing() (context.Context, func(func(*Pairing))) {
	w.CancelPairing()
	ctx, cancel := context.WithCancel(w.ctx)
	own := &Pairing{answer: make(chan bool), cancel: cancel}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pairing = own
	return ctx, func(change func(*Pairing)) {
		defer w.noteChange()
		w.mu.Lock()
		defer w.mu.Unlock()
		if change != nil {
			change(own)
		} else if cancel(); w.pairing == own {
			w.pairing = nil
		}
	}
}

func (w *Window) currentPairing() *Pairing {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pairing == nil {
		return nil
	}
	return new(*w.pairing)
}

// CancelPairing gives up the pairing in progress, and with it any code.
func (w *Window) CancelPairing() {
	if pairing := w.currentPairing(); pairing != nil {
		pairing.cancel()
	}
}

// ConfirmPairing gives the person's word on the applicant.
func (w *Window) ConfirmPairing(agreed bool) {
	if pairing := w.currentPairing(); pairing != nil {
		select {
		case pairing.answer <- agreed:
		default: // Nobody is being asked about.
		}
	}
}

// Invite shows a code for a computer or a device, and returns the id of the caller that was paired, or "" if it was cancelled.
func (w *Window) Invite(device bool) (string, error) {
	ctx, update := w.beginPairing()
	defer update(nil)
	desk := host.Desk{
		Show: func(shown host.Invitation) {
			update(func(p *Pairing) { p.Invitation, p.QRCode = &shown, qrCodeOf(shown.Link) })
		},
		Confirm: func(ctx context.Context, applicant host.Applicant) (agreed bool) {
			var answer chan bool
			update(func(p *Pairing) { p.Applicant, answer = &applicant, p.answer })
			select {
			case agreed = <-answer:
			case <-ctx.Done():
			}
			return agreed
		},
	}
	paired, err := ask(w, func(h *host.Host) (host.CallerStatus, error) {
		if device {
			return h.InviteDevice(ctx, desk)
		}
		return h.InviteComputer(ctx, desk)
	})
	if ctx.Err() != nil {
		err = nil
	}
	return string(paired.ID), err
}

func qrCodeOf(link string) string {
	const pixelsPerModule = 8
	picture, err := qrcode.Encode(link, qrcode.Medium, -pixelsPerModule)
	if err != nil { // There is no link.
		return ""
	}
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture)
}

// OpenInvitation opens a device's link in this computer's browser.
func (w *Window) OpenInvitation() {
	if pairing := w.currentPairing(); pairing != nil && pairing.Invitation != nil {
		host.OpenInBrowser(pairing.Invitation.Link)
	}
}

// PairWith pairs with the computer that shows a code, and returns its name here.
func (w *Window) PairWith(target, code string) (string, error) {
	ctx, update := w.beginPairing()
	defer update(nil)
	paired, err := ask(w, func(h *host.Host) (agentapi.PeerInfo, error) {
		return h.PairWith(ctx, target, func() (string, error) { return code, nil }, func(joining host.Joining) {
			update(func(p *Pairing) { p.Joining = &joining })
		})
	})
	return paired.Name, err
}

// Discover lists the other Deskbridges on the LAN.
func (w *Window) Discover() ([]agentapi.Sighting, error) {
	return ask(w, func(h *host.Host) ([]agentapi.Sighting, error) { return h.Discover(w.ctx) })
}

// ForgetPeer ends this computer's use of another.
func (w *Window) ForgetPeer(name string) error {
	return w.do(func(h *host.Host) error { return h.ForgetPeer(name) })
}

// SetDelegate names the computer that may answer this one's cards, or with "" none.
func (w *Window) SetDelegate(caller string) error {
	return w.do(func(h *host.Host) error { return h.SetDelegate(caller) })
}

// SetNetwork saves how this computer is found.
func (w *Window) SetNetwork(network host.Network) error {
	return w.do(func(h *host.Host) error { return h.EditNetwork(func(n *host.Network) { *n = network }) })
}

// OpenToAnyone serves the LAN with no token, if the person has typed the phrase.
func (w *Window) OpenToAnyone(typed string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.OpenToAnyone(typed) })
}

// CloseToAnyone asks for a token again.
func (w *Window) CloseToAnyone() error {
	return w.withBridge(func(b *host.Bridge) error { b.CloseToAnyone(); return nil })
}
