package host

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"deskbridge/backend/lan"
	"deskbridge/backend/peers"
	"deskbridge/backend/settings"
)

// Network is how others know and find this computer.
type Network struct {
	Name    string `json:"name"`
	Address string `json:"address"` // One of this computer's; empty for the likeliest.
	Port    int    `json:"port"`
	Gateway string `json:"gateway"` // The origin of an HTTPS proxy in front of it; may be empty.
}

var (
	savedNetwork = settings.Preference[Network]{Name: "network"}
	lanIdentity  = settings.Preference[lan.Identity]{Name: "lan_identity", Secret: true}
)

// network returns what is saved, with the defaults filled in.
func (h *Host) network() Network {
	n, _ := savedNetwork.Get(h.store) // The defaults are safe.
	hostName, _ := os.Hostname()
	n.Name, n.Port = peers.CleanName(cmp.Or(n.Name, hostName)), cmp.Or(n.Port, lan.DefaultPort)
	return n
}

func (n Network) address() netip.Addr {
	address, _ := netip.ParseAddr(n.Address)
	return address
}

func (n Network) checked() (Network, error) {
	n.Name, n.Address, n.Gateway = strings.TrimSpace(n.Name), strings.TrimSpace(n.Address), strings.ToLower(strings.TrimSpace(n.Gateway))
	if n.Gateway != "" && !strings.Contains(n.Gateway, "://") {
		n.Gateway = "https://" + n.Gateway
	}
	n.Gateway = strings.TrimSuffix(strings.TrimRight(n.Gateway, "/"), ":443")
	switch gateway, err := url.Parse(n.Gateway); {
	case n.Name != "" && n.Name != peers.CleanName(n.Name):
		return n, errors.New("a computer's name has up to 32 letters, digits, _ and -, and is not local")
	case n.Address != "" && !lan.IsPrivate(n.address()):
		return n, fmt.Errorf("%q is not a private IPv4 address, such as 192.168.1.20", n.Address)
	case n.Port < 0 || n.Port > 65535:
		return n, errors.New("a port is from 1 to 65535")
	case n.Gateway != "" && (err != nil || gateway.Hostname() == "" || n.Gateway != "https://"+gateway.Host):
		return n, errors.New("the gateway is an https address with no path, such as https://desk.example.org")
	}
	return n, nil
}

// EditNetwork changes how this computer is found. A bridge in this process follows at once.
func (h *Host) EditNetwork(edit func(*Network)) error {
	err := savedNetwork.Edit(h.store, func(saved *Network) (err error) {
		edit(saved)
		*saved, err = saved.checked()
		return err
	})
	defer h.options.Changed()
	if bridge, notRunning := h.Bridge(); err == nil && notRunning == nil {
		bridge.shutNetwork()
		return bridge.followServer()
	}
	return err
}

// identity returns this computer's key on the LAN, which it makes the first time.
func (h *Host) identity() (lan.Identity, error) {
	identity, err := lanIdentity.Get(h.store)
	if err != nil || identity.Certificate != nil {
		return identity, err
	}
	err = lanIdentity.Edit(h.store, func(saved *lan.Identity) (err error) {
		if saved.Certificate == nil {
			*saved, err = lan.NewIdentity()
		}
		identity = *saved
		return err
	})
	return identity, err
}
