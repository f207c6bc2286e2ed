package lan

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// overlay is the range that Tailscale and its like use.
var overlay = netip.MustParsePrefix("100.64.0.0/10")

// IsPrivate reports whether an address is IPv4, and not one of the Internet's.
func IsPrivate(address netip.Addr) bool {
	return address.Is4() && (address.IsPrivate() || address.IsLinkLocalUnicast() || overlay.Contains(address))
}

// attachment is a private address of this computer.
type attachment struct {
	address netip.Addr
	device  *net.Interface
}

// attachments lists them, the likeliest LAN first: a real network before a tunnel, and then the routed one.
func attachments() (list []attachment) {
	devices, _ := net.Interfaces() // With none, the caller says so.
	for _, device := range devices {
		addresses, _ := device.Addrs()
		for _, own := range addresses {
			if prefix, err := netip.ParsePrefix(own.String()); err == nil && IsPrivate(prefix.Addr()) && device.Flags&net.FlagRunning != 0 {
				list = append(list, attachment{prefix.Addr(), &device})
			}
		}
	}
	var routed netip.Addr
	if probe, err := net.Dial("udp4", "224.0.0.251:5353"); err == nil { // It sends nothing.
		routed = probe.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap() //nolint:forcetypeassert // It is UDP.
		_ = probe.Close()
	}
	rank := func(a attachment) (rank int) {
		for _, flaw := range []bool{a.address.IsLinkLocalUnicast(), a.device.Flags&net.FlagBroadcast == 0, a.address != routed} {
			if rank *= 2; flaw {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(list, func(a, b attachment) int { return cmp.Compare(rank(a), rank(b)) })
	return list
}

var errNoNetwork = errors.New("this computer is on no private IPv4 network")

// Check returns the address that would be listened on now.
func Check(wanted netip.Addr) (netip.Addr, error) {
	at, err := choose(wanted)
	return at.address, err
}

// choose returns the wanted address, or with none wanted the likeliest.
func choose(wanted netip.Addr) (attachment, error) {
	for _, a := range attachments() {
		if !wanted.IsValid() || a.address == wanted {
			return a, nil
		}
	}
	if wanted.IsValid() {
		return attachment{}, fmt.Errorf("this computer does not have the address %s now", wanted)
	}
	return attachment{}, errNoNetwork
}
