package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/lan"
	"deskbridge/backend/peers"

	"maunium.net/go/mautrix/id"
)

// Joining is what the person here compares with the other screen, while that asks them to confirm.
type Joining struct {
	Other       string `json:"other"`
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
}

// maxPeers bounds the computers that this one may use.
const maxPeers = 64

// PairWith lets local agents use the computer that shows a code. The target is its name on the LAN,
// its address, or its Matrix user. Code is asked once that computer has been found.
func (h *Host) PairWith(ctx context.Context, target string, code func() (string, error), waiting func(Joining)) (paired agentapi.PeerInfo, err error) {
	err = h.lend(ctx, func(ctx context.Context, b *Bridge) error {
		if len(h.savedPeers()) >= maxPeers {
			return fmt.Errorf("at most %d computers can be paired", maxPeers)
		}
		defer b.release()
		exchange, self, err := b.approach(ctx, strings.Trim(target, " \t\r\n\ufeff"))
		if err != nil {
			return err
		}
		typed, err := code()
		if err == nil {
			typed, err = peers.ParseCode(typed)
		}
		if err != nil {
			return err
		}
		computer, err := peers.Join(ctx, exchange, self, typed, func(other peers.Computer) {
			waiting(Joining{Other: other.Name, Name: self.Name, Fingerprint: peers.Fingerprint(self.Key)})
		})
		if running := b.currentLink(); err == nil && computer.OnMatrix() && running != nil {
			err = errors.Join(running.channel.Trust(ctx, computer.Matrix), running.channel.StartSession(ctx, computer.Matrix))
		}
		if err == nil {
			computer, err = h.savePeer(computer)
		}
		if paired = computer.Info(); err == nil && b.engine != nil {
			b.peers.Add(computer)
		}
		return err
	})
	return paired, err
}

// approach returns the way to a target, and this computer as it is known there.
func (b *Bridge) approach(ctx context.Context, target string) (peers.Exchange, peers.Computer, error) {
	if strings.HasPrefix(target, "@") {
		if _, _, err := id.UserID(target).ParseAndValidateRelaxed(); err != nil {
			return nil, peers.Computer{}, fmt.Errorf("%q is not a Matrix user, such as @me:example.org", target)
		}
		running, err := b.onlineLink(ctx)
		if err != nil {
			return nil, peers.Computer{}, err
		}
		return running.tunnel.Exchange(id.UserID(target)), running.tunnel.Self(), nil
	}
	identity, err := b.host.identity()
	if err != nil {
		return nil, peers.Computer{}, err
	}
	address, err := b.host.locate(ctx, target)
	return peers.ExchangeOnLAN(identity, address), peers.Computer{Name: b.host.network().Name, Key: identity.Key()}, err
}

// locate returns the address that a target is, or that of the one computer that announces it as its name.
func (h *Host) locate(ctx context.Context, target string) (string, error) {
	target = strings.TrimRight(strings.TrimPrefix(strings.ToLower(target), "https://"), "/")
	switch {
	case target == "":
		return "", errors.New("name the computer, or give its address or its Matrix user")
	case strings.Contains(target, ":"):
		return target, nil
	case strings.Contains(target, "."):
		return net.JoinHostPort(target, strconv.Itoa(lan.DefaultPort)), nil
	}
	seen, err := h.Discover(ctx)
	switch seen = slices.DeleteFunc(seen, func(s agentapi.Sighting) bool { return !strings.EqualFold(s.Name, target) }); {
	case err != nil:
		return "", err
	case len(seen) == 0:
		return "", fmt.Errorf("no computer named %q answers on this network; give the address that it shows with its code", target)
	case len(seen) > 1:
		return "", fmt.Errorf("both %s and %s are named %q; give the address that is shown with the code", seen[0].Address, seen[1].Address, target)
	}
	return seen[0].Address, nil
}

// savePeer keeps the name of one that was paired before. Another computer never gets a name that is in use.
func (h *Host) savePeer(computer peers.Computer) (peers.Computer, error) {
	err := usable.Edit(h.store, func(saved *[]peers.Computer) error {
		if index := slices.IndexFunc(*saved, func(c peers.Computer) bool { return c.Key == computer.Key }); index >= 0 {
			computer.Name = (*saved)[index].Name
			(*saved)[index] = computer
			return nil
		}
		computer.Name = unusedName(computer.Name, func(name string) bool {
			return slices.ContainsFunc(*saved, func(c peers.Computer) bool { return c.Is(name) })
		})
		*saved = append(*saved, computer)
		return nil
	})
	return computer, err
}
