package host

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/browser"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/imaging"
	"deskbridge/backend/journal"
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
	Control     time.Duration // A lease for every caller that has an app or the browser.
	AutoApprove time.Duration // For every caller that may ask for the shell.

	Browser        browser.Choice // In place of the saved one.
	BrowserTimeout time.Duration  // Of one call; zero for the default.

	// EndOnStop makes Stop end the bridge, where there is no window to resume it in.
	EndOnStop bool
}

// Bridge is a running engine with its doors.
type Bridge struct {
	host      *Host
	options   StartOptions
	authority *consent.Authority
	engine    *engine.Engine
	parts     engine.Capabilities
	desktop   platform.Session

	end     context.CancelCauseFunc
	closers []func()
	done    chan struct{}
	err     error

	doors  sync.Mutex // Held while a door opens or shuts.
	closed bool
	local  *agentapi.Door

	mu         sync.Mutex
	callers    []settings.Caller // Who they are; their grants are the authority's.
	link       *link             // Nil without Matrix.
	server     *agentapi.Server  // Nil while it is off.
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
	b := &Bridge{host: h, options: options, connection: Online, done: make(chan struct{}), last: map[string]journal.AuditEntry{}}
	b.authority = consent.New(consent.SystemClock(), h.options.Changed)
	ctx, b.end = context.WithCancelCause(ctx)
	if err := b.assemble(); err != nil {
		b.close()
		return nil, err
	}
	h.setBridge(b, nil)
	go func() {
		<-ctx.Done()
		if failed, ok := errors.AsType[failure](context.Cause(ctx)); ok {
			b.err = failed.error
		}
		b.close()
		h.setBridge(nil, b.err)
		close(b.done)
	}()
	return b, nil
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
	serving, err := h.serving()
	if err != nil {
		return err
	}
	callers, err := b.callersAtStart(serving)
	if err != nil {
		return err
	}
	if b.admit(callers); !serving && !b.grants(func(g consent.Grant) bool { return !g.Empty() }) {
		return ErrNothingAllowed
	}
	if err := h.store.Unlock(); err != nil {
		return err
	}
	if err := b.openCapabilities(); err != nil {
		return err
	}
	b.engine = engine.New(b.authority, h.store.DB, h.options.Log, b.parts, engine.Observers{Audited: b.noteAction, Feed: h.feed})
	b.closers = append(b.closers, b.engine.Close, b.shutDoors, b.engine.Stop)
	if err := errors.Join(b.grantAtStart(), b.listen()); err != nil {
		return err
	}
	if serving {
		if err := b.openServer(); err != nil {
			return err
		}
	}
	if len(settings.Controllers(callers)) > 0 {
		if _, err = b.openLink(); err != nil && serving { // Local agents need no Matrix.
			b.noteConnection(Online, err)
			return nil
		}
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
	for _, c := range b.authority.View().Callers {
		if b.options.AutoApprove > 0 && c.Grant.Shell {
			if err := b.authority.AutoApprove(c.ID, b.options.AutoApprove); err != nil {
				return err
			}
		}
		if b.options.Control > 0 && c.Grant.Controllable() {
			if err := b.authority.GrantLease(c.ID, b.options.Control); err != nil {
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
	b.shutLink()
}

func (b *Bridge) close() {
	b.end(nil)
	for _, closer := range slices.Backward(b.closers) {
		closer()
	}
}

// endIfDoorless ends a bridge that nobody can reach any more, with why if that is a fault.
func (b *Bridge) endIfDoorless(why error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.link != nil || b.server != nil:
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
