package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/lan"
	"deskbridge/backend/matrix"
	"deskbridge/backend/peers"
	"deskbridge/backend/settings"
)

// usable are the computers that local agents may use.
var usable = settings.Preference[[]peers.Computer]{Name: "peers"}

func (h *Host) savedPeers() []peers.Computer {
	saved, err := usable.Get(h.store)
	if err != nil {
		h.options.Log.Error("Could not read the paired computers", "cause", err)
	}
	return saved
}

func (b *Bridge) newDirectory() *peers.Directory {
	h := b.host
	return peers.NewDirectory(peers.Options{Reach: b.reachPeer, Ask: b.askFor, OwnKey: h.ownKey, Changed: h.options.Changed, Log: h.options.Log})
}

func (h *Host) ownKey() string {
	identity, _ := lanIdentity.Get(h.store) // With none, this computer does not announce itself.
	return identity.Key()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (b *Bridge) reachPeer(computer peers.Computer) http.RoundTripper {
	if computer.OnMatrix() {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if running := b.currentLink(); running != nil {
				return running.tunnel.RoundTrip(computer.Matrix, r)
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			return nil, cmp.Or(b.fault, matrix.ErrNotSignedIn)
		})
	}
	identity, err := b.host.identity()
	if err != nil {
		return roundTripper(func(*http.Request) (*http.Response, error) { return nil, err })
	}
	return lan.NewDialer(identity, computer.Key, computer.Address, func(address string) {
		b.peers.Note(computer.Key, address)
		_ = usable.Edit(b.host.store, func(saved *[]peers.Computer) error { // Unsaved, it is looked up again.
			if index := slices.IndexFunc(*saved, func(c peers.Computer) bool { return c.Key == computer.Key }); index >= 0 {
				(*saved)[index].Address = address
			}
			return nil
		})
	})
}

func (b *Bridge) newTunnel(channel *matrix.Channel) *peers.Tunnel {
	h := b.host
	return peers.NewTunnel(channel, h.store.DB, peers.TunnelOptions{
		Identify: served{b}.byPin, Handler: b.routes, Heard: func(pin matrix.Pin) { b.peers.Note(pin.Key.String(), "") },
		Name: func() string { return h.network().Name }, Invitation: b.peerInvitation, Log: h.options.Log,
	})
}

// Discover lists the other Deskbridges on the LAN.
func (h *Host) Discover(ctx context.Context) ([]agentapi.Sighting, error) {
	return peers.Discover(ctx, time.Second, h.ownKey(), h.savedPeers())
}

func noSuchPeer(name string) error { return fmt.Errorf("no paired computer has the name %q", name) }

// ForgetPeer ends this computer's use of another, wherever the bridge runs.
func (h *Host) ForgetPeer(name string) error {
	defer h.options.Changed()
	err := usable.Edit(h.store, func(saved *[]peers.Computer) error {
		before := len(*saved)
		if *saved = slices.DeleteFunc(*saved, func(c peers.Computer) bool { return c.Is(name) }); len(*saved) == before {
			return noSuchPeer(name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	bridge, err := h.Bridge()
	if err != nil {
		return h.narrowElsewhere(request{Forget: name})
	}
	bridge.forgetPeer(name)
	return nil
}

// Part unpairs a device, or a computer in both directions. A computer can have another name in
// each, so it is followed by its key. Part returns the names that are gone from each direction.
func (h *Host) Part(name string) (used, users []string, err error) {
	callers, err := h.store.Callers()
	if err != nil {
		return nil, nil, err
	}
	computers, guests, keys := h.savedPeers(), settings.OfKind(callers, settings.Peer, settings.Device), map[string]bool{}
	for _, c := range computers {
		keys[c.Key] = keys[c.Key] || c.Is(name)
	}
	for _, c := range guests {
		keys[c.Key] = keys[c.Key] || selects(name, c)
	}
	for _, c := range guests {
		if keys[c.Key] {
			gone, failure := h.Unpair(string(idOf(c)), c.Kind)
			users, err = append(users, gone...), errors.Join(err, failure)
		}
	}
	for _, c := range computers {
		if keys[c.Key] {
			failure := h.ForgetPeer(c.Info().ID)
			if err = errors.Join(err, failure); failure == nil {
				used = append(used, c.Name)
			}
		}
	}
	if err == nil && len(used)+len(users) == 0 {
		err = noSuchPeer(name)
	}
	return used, users, err
}

func (b *Bridge) forgetPeer(name string) {
	for _, gone := range b.peers.Remove(func(c peers.Computer) bool { return c.Is(name) }) {
		if gone.OnMatrix() {
			b.release(gone.Matrix)
			b.endIfDoorless(nil)
		}
	}
}
