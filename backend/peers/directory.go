package peers

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
)

// Options connect a directory to the rest of the bridge.
type Options struct {
	// Reach returns the transport to a computer, as [agentapi.Client] needs it.
	Reach func(Computer) http.RoundTripper
	// Ask puts a computer's card to the person here. Its context ends when the card is withdrawn there.
	Ask     func(ctx context.Context, from string, card json.RawMessage) (consent.Answer, error)
	OwnKey  func() string
	Changed func()
	Log     *slog.Logger
}

// Directory is the computers that this one may use. It implements [agentapi.Peers], and is safe for concurrent use.
type Directory struct {
	options  Options
	watching sync.WaitGroup

	mu    sync.Mutex
	peers []*peer
}

// NewDirectory returns an empty directory.
func NewDirectory(options Options) *Directory { return &Directory{options: options} }

// Add starts to watch a computer, in place of any with its key.
func (d *Directory) Add(computer Computer) {
	d.Remove(func(c Computer) bool { return c.Key == computer.Key })
	p := newPeer(computer, d.options)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.peers = append(d.peers, p)
	d.watching.Go(p.keepWatching)
}

var errUnpaired = action.Errorf(action.Stopped, "The person at this computer unpaired that peer.")

// Remove forgets the computers that match, halts their calls, and returns them once those have ended.
func (d *Directory) Remove(matches func(Computer) bool) (gone []Computer) {
	d.mu.Lock()
	ending := slices.DeleteFunc(slices.Clone(d.peers), func(p *peer) bool { return !matches(p.described()) })
	d.peers = slices.DeleteFunc(d.peers, func(p *peer) bool { return slices.Contains(ending, p) })
	d.mu.Unlock()
	var closing sync.WaitGroup
	defer closing.Wait()
	for _, p := range ending {
		closing.Go(func() { p.close(errUnpaired) })
		gone = append(gone, p.described())
	}
	return gone
}

// Release is this computer's Stop, for what its agents have on others: each ends their leases and
// commands there, now or once it can be reached again. Their calls must have been cancelled.
func (d *Directory) Release() {
	for _, p := range d.all() {
		go p.release()
	}
}

// Close ends every call and heartbeat.
func (d *Directory) Close() {
	d.Remove(func(Computer) bool { return true })
	d.watching.Wait()
}

func (d *Directory) all() []*peer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.peers)
}

// Computers lists them.
func (d *Directory) Computers() (list []Computer) {
	for _, p := range d.all() {
		list = append(list, p.described())
	}
	return list
}

// Note takes news of the computer with a key: that it has been heard from, and with an address where.
func (d *Directory) Note(key, address string) {
	for _, p := range d.all() {
		if p.described().Key == key {
			p.noteSign(address)
		}
	}
}

// List implements [agentapi.Peers].
func (d *Directory) List() []agentapi.PeerInfo {
	list := []agentapi.PeerInfo{}
	for _, p := range d.all() {
		list = append(list, p.Info())
	}
	return list
}

// Find implements [agentapi.Peers].
func (d *Directory) Find(name string) (agentapi.Peer, error) {
	names := []string{agentapi.Here}
	for _, p := range d.all() {
		if p.described().Is(name) {
			return p, nil
		}
		names = append(names, p.described().Name)
	}
	return nil, action.Errorf(action.NotFound, "No peer is named %.80q, so nothing was run. There are: %s.", name, strings.Join(names, ", "))
}

// Discover implements [agentapi.Peers].
func (d *Directory) Discover(ctx context.Context, wait time.Duration) ([]agentapi.Sighting, error) {
	return Discover(ctx, wait, d.options.OwnKey(), d.Computers())
}
