package host

import (
	"context"
	"errors"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/browser"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/imaging"
	"deskbridge/backend/journal"
	"deskbridge/backend/peers"
	"deskbridge/backend/settings"
	"deskbridge/platform"
)

// DefaultPicture is the size and quality of pictures unless the person chooses others.
var DefaultPicture = imaging.Options{MaxWidth: 1568, Quality: 80}

// ErrNothingAllowed means that every grant is empty.
var ErrNothingAllowed = errors.New("nothing is allowed yet, so there is no reason to start")

// StartOptions apply to one run of the bridge, and are never saved.
type StartOptions struct {
	Overrides
	Picture     imaging.Options
	Control     time.Duration // A lease for local and MindRoom's callers that have an app or the browser.
	AutoApprove time.Duration // For those of them that may ask for the shell.

	Browser        browser.Choice // In place of the saved one.
	BrowserTimeout time.Duration  // Of one call; zero for the default.

	// Open, if set, is what the person typed to let anyone on the LAN in.
	Open string

	// EndOnStop makes Stop end the bridge, where there is no window to resume it in.
	EndOnStop bool
}

// Bridge is a running engine with its doors. One that is only lent for a pairing has no engine.
type Bridge struct {
	host      *Host
	options   StartOptions
	authority *consent.Authority
	engine    *engine.Engine
	feed      *engine.Feed
	parts     engine.Capabilities
	desktop   platform.Session

	sharingWanted atomic.Bool // Some caller has an app.

	life    context.Context //nolint:containedctx // It ends, with the cause, when the bridge is to.
	end     context.CancelCauseFunc
	closers []func()
	done    chan struct{}
	err     error

	doors  sync.Mutex // Held while a door opens or shuts.
	closed bool
	api    *agentapi.Door
	routes http.Handler // Of every server, and of Matrix peers.
	peers  *peers.Directory

	mu         sync.Mutex
	callers    []settings.Caller // Who they are; their grants are the authority's.
	link       *link             // Nil without Matrix.
	server     *agentapi.Server  // Nil while it is off.
	network    *network          // Nil while the LAN is not served.
	invited    invited
	seen       map[consent.CallerID]time.Time // When each peer and device last asked anything.
	connection Connection
	fault      error                         // Why the link is lost.
	last       map[string]journal.AuditEntry // By caller's name.
}

// The live heap is a few MiB, so at Go's default the collector would take a third of the time that
// reading a large tree does. The limit brings it back when commands' output makes the heap large.
const (
	gcPercent       = 400
	softMemoryLimit = 192 << 20
)

// failure is the cause with which a bridge ends by itself.
type failure struct{ error }

// Start runs the bridge until ctx ends, the host is closed, or the bridge's last door fails for
// good. It returns before the homeserver has been reached.
func (h *Host) Start(ctx context.Context, options StartOptions) (*Bridge, error) {
	h.starting.Lock()
	defer h.starting.Unlock()
	if running, err := h.Bridge(); err == nil {
		return running, nil
	}
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
	b := h.newBridge(ctx, options)
	if err := b.assemble(); err != nil {
		b.close()
		return nil, err
	}
	h.setBridge(b, nil)
	go func() {
		<-b.life.Done()
		if failed, ok := errors.AsType[failure](context.Cause(b.life)); ok {
			b.err = failed.error
		}
		b.close()
		h.setBridge(nil, b.err)
		close(b.done)
	}()
	return b, nil
}

// newBridge returns an empty bridge, which ends with ctx.
func (h *Host) newBridge(ctx context.Context, options StartOptions) *Bridge {
	b := &Bridge{
		host: h, options: options, authority: consent.New(consent.SystemClock(), h.options.Changed), connection: Online, done: make(chan struct{}),
		last: map[string]journal.AuditEntry{}, seen: map[consent.CallerID]time.Time{},
	}
	b.peers = b.newDirectory()
	b.life, b.end = context.WithCancelCause(ctx)
	return b
}

func (h *Host) setBridge(bridge *Bridge, problem error) {
	h.mu.Lock()
	h.bridge, h.problem = bridge, problem
	h.mu.Unlock()
	h.options.Changed()
}

func (b *Bridge) assemble() error {
	h := b.host
	unlock, err := h.lock()
	if err != nil {
		return err
	}
	b.closers = append(b.closers, unlock)
	mode, err := h.mode()
	if err != nil {
		return err
	}
	serving := mode != ServerOff
	callers, err := b.callersAtStart(serving)
	if err != nil {
		return err
	}
	forPeers := b.options.Open != "" || len(h.savedPeers()) > 0 || len(settings.OfKind(callers, settings.Peer)) > 0
	if b.admit(callers); !serving && !forPeers && !b.grants(func(g consent.Grant) bool { return !g.Empty() }) {
		return ErrNothingAllowed
	}
	if err := h.store.Unlock(); err != nil {
		return err
	}
	if err := b.openCapabilities(); err != nil {
		return err
	}
	if b.feed = h.feed; b.feed == nil && mode == ServerLAN { // A phone can watch.
		b.feed = engine.NewFeed(func() {})
	}
	b.engine = engine.New(b.authority, h.store.DB, h.options.Log, b.parts, engine.Observers{Audited: b.noteAction, Feed: b.feed})
	b.closers = append(b.closers, b.engine.Close, b.shutDoors)
	if err := errors.Join(b.grantAtStart(), b.listen()); err != nil {
		return err
	}
	return b.openDoors(mode)
}

func (b *Bridge) openDoors(mode ServerMode) (err error) {
	h := b.host
	if b.api, err = agentapi.New(b.engine, h.store.DB, h.options.Log, h.store.Functions, b.peers); err != nil {
		return err
	}
	b.routes = b.newRoutes()
	if err := b.followServer(); err != nil {
		return err
	}
	if b.options.Open != "" {
		if err := b.OpenToAnyone(b.options.Open); err != nil {
			return err
		}
	}
	if len(b.pins()) > 0 {
		if _, err = b.openLink(); err != nil && mode != ServerOff { // Local agents need no Matrix.
			b.noteConnection(Online, err)
			err = nil
		}
	}
	for _, computer := range h.savedPeers() {
		b.peers.Add(computer)
	}
	return err
}

// grants reports whether any caller has a grant of that kind.
func (b *Bridge) grants(kind func(consent.Grant) bool) bool {
	return slices.ContainsFunc(b.authority.View().Callers, func(c consent.CallerView) bool { return kind(c.Grant) })
}

func (b *Bridge) grantAtStart() error {
	if b.options.AutoApprove > 0 && !b.grants(func(g consent.Grant) bool { return g.Shell }) {
		return errors.New("there is nothing to approve: shell commands are not allowed; allow them with deskbridge access --shell")
	}
	for _, c := range settings.OfKind(b.admitted(), settings.Local, settings.MindRoom) {
		if b.options.AutoApprove > 0 && c.Grant.Shell {
			if err := b.authority.AutoApprove(idOf(c), b.options.AutoApprove); err != nil {
				return err
			}
		}
		if b.options.Control > 0 && c.Grant.Controllable() {
			if err := b.authority.GrantLease(idOf(c), b.options.Control); err != nil {
				return err
			}
		}
	}
	return nil
}

var errEnding = errors.New("the bridge is ending")

func (b *Bridge) shutDoors() {
	b.doors.Lock()
	b.closed = true
	b.doors.Unlock()
	b.shutServer()
	b.peers.Close()
	b.shutNetwork()
	b.shutLink()
}

func (b *Bridge) close() {
	if b.end(nil); b.engine != nil {
		b.engine.Stop() // First, since a closer may wait for a client.
	}
	for _, closer := range slices.Backward(b.closers) {
		closer()
	}
}

// endIfDoorless ends a bridge that nobody can reach any more, with why if that is a fault.
func (b *Bridge) endIfDoorless(why error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.link != nil || b.server != nil || b.network != nil:
	case why != nil:
		b.end(failure{why})
	default:
		b.end(nil)
	}
}

func (b *Bridge) noteAction(entry journal.AuditEntry) {
	b.host.options.Log.Info("Action", "caller", entry.Caller, "action", entry.Action, "decision", entry.Decision, "outcome", entry.Outcome, "ms", entry.DurationMs)
	b.mu.Lock()
	if slices.ContainsFunc(b.callers, func(c settings.Caller) bool { return nameOf(c) == entry.Caller }) {
		b.last[entry.Caller] = entry
	}
	b.mu.Unlock()
	b.host.options.Changed()
}

// Done is closed when the bridge has ended.
func (b *Bridge) Done() <-chan struct{} { return b.done }

// Err returns, once Done is closed, why the bridge ended: nil if it was told to.
func (b *Bridge) Err() error { return b.err }
