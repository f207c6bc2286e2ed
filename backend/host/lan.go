package host

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/lan"
	"deskbridge/backend/matrix"
	"deskbridge/backend/peers"
	"deskbridge/backend/remote"
	"deskbridge/backend/settings"
)

// network is the running server on the LAN. The bridge's lock guards forPaired.
type network struct {
	*lan.Server
	chosen    Network
	identity  lan.Identity
	forPaired bool // Otherwise it is only open to anyone.
}

// LAN describes that server.
type LAN struct {
	URL         string `json:"url,omitempty"`
	Problem     string `json:"problem,omitempty"` // Why it has none.
	Gateway     string `json:"gateway,omitempty"` // While it is in use.
	Fingerprint string `json:"fingerprint"`
	Certificate string `json:"certificate"` // Its SHA-256.
	Open        bool   `json:"open"`        // It asks for no token.
}

func (b *Bridge) currentNetwork() *network {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.network
}

func (b *Bridge) openNetwork(forPaired bool) error {
	b.doors.Lock()
	defer b.doors.Unlock()
	if b.closed {
		return errEnding
	}
	defer b.noteReach()
	n := b.currentNetwork()
	if n == nil {
		identity, err := b.host.identity()
		if err != nil {
			return err
		}
		n = &network{chosen: b.host.network(), identity: identity}
		n.Server = lan.Serve(lan.Options{
			Identity: identity, Name: n.chosen.Name, Address: n.chosen.address(), Port: n.chosen.Port,
			Gateway: b.gateway, Handler: remote.Guard(served{b}, b.routes),
			Moved: func() { go b.CloseToAnyone(); b.noteReach() }, // The person agreed for one network.
		})
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.network, n.forPaired = n, n.forPaired || forPaired
	return nil
}

func isAnyone(c settings.Caller) bool { return c.Kind == settings.Anyone }

func (b *Bridge) shutNetwork() {
	b.doors.Lock()
	b.mu.Lock()
	n := b.network
	b.network = nil
	b.mu.Unlock()
	if n != nil {
		n.Close()
	}
	b.doors.Unlock()
	b.endAuthority(func(c settings.Caller) bool { return !c.IsLocal() && c.Controller == matrix.Pin{} })
	b.CloseToAnyone()
	b.noteReach()
}

// OpenPhrase is what the person types to let anyone on the LAN in.
const OpenPhrase = "let anyone in"

// A proxy that rewrites the Host header cannot be told from a client on the LAN.
var errGatewayAhead = errors.New("a gateway is set, which could let in more than this network; shut it down and remove it first")

// OpenToAnyone serves the LAN with no token, under an empty grant of its own, until the bridge ends or changes network.
func (b *Bridge) OpenToAnyone(typed string) error {
	if err := CheckOpenPhrase(typed); err != nil {
		return err
	}
	if b.gateway() != "" || b.host.network().Gateway != "" {
		return errGatewayAhead
	}
	if err := b.openNetwork(false); err != nil {
		return err
	}
	if _, open := b.find(isAnyone); !open {
		b.admit([]settings.Caller{{Kind: settings.Anyone}})
	}
	defer b.noteReach()
	if described := b.describeLAN(); described != nil && described.Problem != "" {
		b.CloseToAnyone()
		return errors.New(described.Problem)
	}
	return nil
}

// CheckOpenPhrase refuses all but OpenPhrase.
func CheckOpenPhrase(typed string) error {
	if !strings.EqualFold(strings.Join(strings.Fields(typed), " "), OpenPhrase) {
		return fmt.Errorf("nothing has changed; to go ahead, type %q", OpenPhrase)
	}
	return nil
}

// CloseToAnyone asks for a token again, and forgets what anyone was allowed.
func (b *Bridge) CloseToAnyone() {
	anyone, open := b.find(isAnyone)
	if !open {
		return
	}
	b.dismiss(isAnyone)
	_ = b.host.forget(anyone) // The journal drops them in time.
	if b.pairedNetwork() == nil {
		b.shutNetwork()
		b.endIfDoorless(nil)
	}
	b.noteReach()
}

// pairedNetwork returns the server, if it is there for paired computers and devices.
func (b *Bridge) pairedNetwork() *network {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.network == nil || !b.network.forPaired {
		return nil
	}
	return b.network
}

func (b *Bridge) gateway() string {
	if n := b.pairedNetwork(); n != nil {
		return n.chosen.Gateway
	}
	return ""
}

func (b *Bridge) describeLAN() *LAN {
	n := b.currentNetwork()
	if n == nil {
		return nil
	}
	at, problem := n.Address()
	described := &LAN{Problem: text(problem), Gateway: b.gateway(), Fingerprint: peers.Fingerprint(n.identity.Key()), Certificate: n.identity.CertificateHash()}
	if _, described.Open = b.find(isAnyone); problem == nil {
		described.URL = "https://" + at.String()
	}
	return described
}

func (b *Bridge) reach() agentapi.Reach {
	described := b.describeLAN()
	if described == nil {
		return agentapi.Reach{Mode: remote.LocalOnly}
	}
	return agentapi.Reach{Mode: map[bool]string{true: remote.OpenLAN, false: remote.PairedLAN}[described.Open], LANBaseURL: described.URL, GatewayURL: described.Gateway}
}

func (b *Bridge) noteReach() {
	if server := b.currentServer(); server != nil {
		if err := server.SetReach(b.reach()); err != nil {
			b.host.options.Log.Error("Could not write the discovery file", "cause", err)
		}
	}
	b.host.options.Changed()
}

// isOwn reports whether an address leads to one of the bridge's servers. Any name can lead to this
// computer, so they are known by their ports alone.
func (b *Bridge) isOwn(address *url.URL) bool {
	port, _ := strconv.Atoi(address.Port())
	if server := b.currentServer(); server != nil && server.Port() == port {
		return true
	}
	n := b.currentNetwork()
	if n == nil {
		return false
	}
	at, _ := n.Address()
	gateway, _ := url.Parse(n.chosen.Gateway) // It was checked when it was saved.
	return port != 0 && port == int(at.Port()) || gateway.Host != "" && strings.EqualFold(strings.TrimSuffix(address.Hostname(), "."), gateway.Hostname())
}
