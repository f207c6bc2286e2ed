package agentapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
)

// Here is the name of this computer, where a peer's is expected.
const Here = "local"

// MeansHere reports whether a call that names this peer is for this computer.
func MeansHere(peer string) bool {
	peer = strings.TrimSpace(peer)
	return peer == "" || strings.EqualFold(peer, Here)
}

// placeOf returns the peer that a call names, in its arguments or beside them.
func placeOf(within, beside string) (string, error) {
	within, beside = strings.TrimSpace(within), strings.TrimSpace(beside)
	if within != "" && beside != "" && !strings.EqualFold(within, beside) {
		return "", action.Errorf(action.Invalid, "The call names both %.80q and %.80q as its peer, so nothing was run.", within, beside)
	}
	return cmp.Or(within, beside), nil
}

// Peers are the computers that the local caller can use.
type Peers interface {
	List() []PeerInfo
	// Find takes a name or an id. Its error is an *action.Error.
	Find(peer string) (Peer, error)
	Discover(ctx context.Context, wait time.Duration) ([]Sighting, error)
}

// Peer is one of them.
type Peer interface {
	Info() PeerInfo
	// Call is as [Client.Call].
	Call(ctx context.Context, call Call, data any) Reply
	// Disconnect halts the calls under way, and closes the connection. The next call opens one.
	Disconnect()
}

// PeerState says whether a peer's heartbeats are answered.
type PeerState string

// The states.
const (
	Online     PeerState = "online"
	Connecting PeerState = "connecting" // It is not answering, and calls are still tried.
	Offline    PeerState = "offline"    // Calls fail at once.
)

// PeerInfo describes a paired computer.
type PeerInfo struct {
	ID          string    `json:"id" doc:"Names it as its name does, and never comes to mean another computer"`
	Name        string    `json:"name"`
	Fingerprint string    `json:"fingerprint"`
	Via         string    `json:"via" enum:"lan,matrix"`
	Address     string    `json:"address" doc:"Where it was last reached, or its Matrix user"`
	State       PeerState `json:"state" enum:"online,connecting,offline"`
	Active      bool      `json:"active" doc:"It has been called, and not disconnected since"`
	Problem     string    `json:"problem,omitempty"`
}

// Sighting is a Deskbridge that announces itself on the LAN. Nothing in it is proved.
type Sighting struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	Address     string `json:"address"`
	PairedAs    string `json:"pairedAs,omitempty" doc:"The name of the peer that has this fingerprint"`
}

// The commands that are about peers.
const (
	ListPeers      = "peers.list"
	DiscoverPeers  = "peers.discover"
	DisconnectPeer = "peers.disconnect"
)

// Search is the arguments of DiscoverPeers.
type Search struct {
	TimeoutMs int `json:"timeout,omitempty" min:"100" max:"10000" doc:"In ms. Default: 2000"`
}

// NamedPeer is the arguments of DisconnectPeer.
type NamedPeer struct {
	Peer string `json:"peer"`
}

var errNotForwarded = action.Errorf(action.NotGranted, "Only agents on this computer can use its peers. Nothing was run or passed on.")

func (d *Door) findPeer(ctx context.Context, name string) (Peer, error) {
	if CallerOf(ctx).ID != Local {
		return nil, errNotForwarded
	}
	return d.peers.Find(name)
}

// administer carries out a command that is about peers. To other callers, this computer has none.
func (d *Door) administer(ctx context.Context, call Call) (reply Reply, known bool) {
	var (
		data  any
		err   error
		local = CallerOf(ctx).ID == Local
	)
	name := strings.ToLower(call.Name)
	if slices.Contains([]string{ListPeers, DiscoverPeers, DisconnectPeer}, name) && !MeansHere(call.Peer) {
		return failed(http.StatusBadRequest, "That command is about this computer's peers, and cannot run on one."), true
	}
	switch name {
	case ListPeers:
		if data, err = new([]PeerInfo{}), action.DecodeExplained(call.Args, &action.None{}); local {
			data = new(d.peers.List())
		}
	case DiscoverPeers:
		var search Search
		if err = action.DecodeExplained(call.Args, &search); !local {
			err = errNotForwarded
		} else if err == nil {
			var seen []Sighting
			seen, err = d.peers.Discover(ctx, time.Duration(cmp.Or(search.TimeoutMs, 2000))*time.Millisecond)
			data = &seen
		}
	case DisconnectPeer:
		data, err = d.disconnect(ctx, call.Args)
	default:
		return Reply{}, false
	}
	if err != nil {
		return d.refusal(err), true
	}
	return Reply{Status: http.StatusOK, OK: true, Data: data}, true
}

func (d *Door) disconnect(ctx context.Context, arguments action.Object) (*PeerInfo, error) {
	var named NamedPeer
	if err := action.DecodeExplained(arguments, &named); err != nil {
		return nil, err
	}
	peer, err := d.findPeer(ctx, named.Peer)
	if err != nil {
		return nil, err
	}
	peer.Disconnect()
	return new(peer.Info()), nil
}
