package host

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
	"deskbridge/backend/peers"
	"deskbridge/backend/remote"
	"deskbridge/backend/settings"
	"deskbridge/backend/visible"
)

// reception is one invitation, from showing its code to its end.
type reception struct {
	bridge *Bridge
	desk   Desk
	life   context.Context //nolint:containedctx // Its cause is the outcome.
	end    context.CancelCauseFunc
	expiry *time.Timer

	taking sync.Mutex // Held while an applicant is asked about and saved.
	paired settings.Caller
}

func newReception(ctx context.Context, b *Bridge, desk Desk) *reception {
	r := &reception{bridge: b, desk: desk}
	r.life, r.end = context.WithCancelCause(ctx)
	r.expiry = time.AfterFunc(codeLife, func() { r.end(errCodeExpired) })
	return r
}

func (r *reception) await(shown Invitation) (CallerStatus, error) {
	defer r.expiry.Stop()
	shown.Expires = time.Now().Add(codeLife)
	r.desk.Show(shown)
	<-r.life.Done()
	r.taking.Lock()
	defer r.taking.Unlock()
	if r.paired.Kind == "" {
		return CallerStatus{}, context.Cause(r.life)
	}
	return describeCaller(r.paired), nil
}

// take asks the person about an applicant, and if they agree runs save and lets it in. Either way the invitation ends.
func (r *reception) take(ctx context.Context, c settings.Caller, applicant Applicant, save func() error) (err error) {
	r.taking.Lock()
	defer r.taking.Unlock()
	defer func() { r.end(err) }()
	r.expiry.Stop()
	asking, cancel := context.WithTimeout(r.life, peers.ConfirmLimit)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if asking.Err() != nil || !r.desk.Confirm(asking, applicant) || asking.Err() != nil {
		return errUnconfirmed
	}
	if err := save(); err != nil {
		return err
	}
	r.paired, err = r.bridge.welcome(c)
	return err
}

func (r *reception) takeComputer(ctx context.Context, computer peers.Computer) error {
	c := settings.Caller{Kind: settings.Peer, Key: computer.Key, Name: computer.Name, Controller: computer.Matrix}
	applicant := Applicant{Name: computer.Name, From: visible.Escape(computer.Place()), Fingerprint: peers.Fingerprint(computer.Key)}
	return r.take(ctx, c, applicant, func() error {
		if !computer.OnMatrix() {
			return nil
		}
		if running := r.bridge.currentLink(); running != nil {
			return running.channel.Trust(ctx, computer.Matrix)
		}
		return errEnding
	})
}

func (r *reception) takeDevice(ctx context.Context, name, address string) (remote.Paired, error) {
	id, token, digest := remote.NewToken()
	err := r.take(ctx, settings.Caller{Kind: settings.Device, Key: id, Name: name}, Applicant{Name: visible.Escape(name), From: address}, func() error {
		return deviceTokens.Edit(r.bridge.host.store, func(tokens *remote.Tokens) error {
			if *tokens == nil {
				*tokens = remote.Tokens{}
			}
			(*tokens)[id] = digest
			return nil
		})
	})
	return remote.Paired{Device: deviceOf(r.paired), TokenType: "Bearer", Token: token}, err
}

// welcome saves a peer or a device under a name that no other caller has. One that was paired before stays as it is.
func (b *Bridge) welcome(c settings.Caller) (settings.Caller, error) {
	err := b.host.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) {
		if index := indexOf(callers, c); index >= 0 {
			callers[index].Controller = c.Controller
			c = callers[index]
			return callers, nil
		}
		c.Name = unusedName(c.Name, func(name string) bool {
			return meansLocal(name) || name == string(agentapi.Anyone) || slices.ContainsFunc(callers, func(other settings.Caller) bool { return selects(name, other) })
		})
		c.Paired, c.Grant = time.Now(), consent.Change{}.Apply(consent.Grant{})
		return append(callers, c), nil
	})
	if err != nil {
		return settings.Caller{}, err
	}
	if _, admitted := b.find(hasID(idOf(c))); !admitted {
		b.admit([]settings.Caller{c})
	}
	return c, nil
}

func unusedName(wanted string, taken func(string) bool) string {
	name := wanted
	for number := 2; taken(name); number++ {
		name = fmt.Sprint(wanted, "-", number)
	}
	return name
}
