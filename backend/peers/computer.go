// Package peers joins Deskbridges. [Invite] and [Join] pair two by a code. A [Directory] then calls
// the computers that this one may use, and [Serve] answers their heartbeats. All of it is HTTP: on
// the LAN as it is, and over Matrix through a [Tunnel].
package peers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/lan"
	"deskbridge/backend/matrix"
)

// Computer is a Deskbridge, as another knows it.
type Computer struct {
	Name    string     `json:"name"`
	Key     string     `json:"key"`               // Of TLS, or the Ed25519 key of its Matrix device.
	Address string     `json:"address,omitempty"` // Where it was last reached on the LAN.
	Matrix  matrix.Pin `json:"matrix,omitzero"`
}

// OnMatrix reports whether it is reached through its Matrix device.
func (c Computer) OnMatrix() bool { return c.Matrix != matrix.Pin{} }

// Place returns its address, or its Matrix user.
func (c Computer) Place() string { return cmp.Or(c.Matrix.User.String(), c.Address) }

// Info describes it while nothing is known of its state.
func (c Computer) Info() agentapi.PeerInfo {
	return agentapi.PeerInfo{
		ID: fmt.Sprintf("id:%x", sha256.Sum256([]byte(c.Key))), Name: c.Name, Fingerprint: Fingerprint(c.Key),
		Via: map[bool]string{true: "matrix", false: "lan"}[c.OnMatrix()], Address: c.Place(), State: agentapi.Offline,
	}
}

// Is reports whether a name or an id means this computer.
func (c Computer) Is(name string) bool {
	name = strings.TrimSpace(name)
	return strings.EqualFold(name, c.Name) || name == c.Info().ID
}

// Fingerprint returns the short form of a key, for a person to compare.
func Fingerprint(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x:%x:%x:%x", sum[0:2], sum[2:4], sum[4:6], sum[6:8])
}

const maxName = 32

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// CleanName makes a computer's name of a host name, or of anything. It can then be shown, typed and told from an address.
// A clean name stays as it is, which a pairing relies on.
func CleanName(name string) string {
	name, _, _ = strings.Cut(name, ".")
	name = strings.TrimLeft(notInName.ReplaceAllString(name, "-"), "-")
	if name = strings.TrimRight(name[:min(len(name), maxName)], "-"); agentapi.MeansHere(name) {
		return "computer"
	}
	return name
}

// Discover lists the Deskbridges that announce themselves on the LAN, but for the one with the own key.
func Discover(ctx context.Context, wait time.Duration, ownKey string, paired []Computer) ([]agentapi.Sighting, error) {
	announced, err := lan.Browse(ctx, wait)
	if err != nil && ctx.Err() == nil {
		err = action.Errorf(action.Unavailable, "Nothing can be discovered: %v.", err)
	}
	list := []agentapi.Sighting{}
	for _, found := range announced {
		seen := agentapi.Sighting{Name: CleanName(found.Name), Fingerprint: Fingerprint(found.Key), Address: found.Address}
		if index := slices.IndexFunc(paired, func(c Computer) bool { return c.Key == found.Key }); index >= 0 {
			seen.PairedAs = paired[index].Name
		}
		if found.Key != ownKey {
			list = append(list, seen)
		}
	}
	slices.SortFunc(list, func(a, b agentapi.Sighting) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address))
	})
	return list, err
}
