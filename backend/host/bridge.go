package host

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/apps"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/folders"
	"deskbridge/backend/imaging"
	"deskbridge/backend/journal"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
	"deskbridge/backend/shell"
	"deskbridge/platform"
	"deskbridge/platform/native"
)

// DefaultPicture is the size and quality of pictures unless the person chooses others.
var DefaultPicture = imaging.Options{MaxWidth: 1568, Quality: 80}

// ErrNothingAllowed means that every grant is empty.
var ErrNothingAllowed = errors.New("nothing is allowed yet, so there is no reason to start")

// StartOptions apply to one run of the bridge, and are never saved.
type StartOptions struct {
	Overrides
	Picture     imaging.Options
	Control     time.Duration // A lease for every caller that has an app.
	AutoApprove time.Duration // For every caller that may ask for the shell.
	// EndOnStop makes Stop end the bridge, where there is no window to resume it in.
	EndOnStop bool
}

// Bridge is a running engine with its doors.
type Bridge struct {
	host      *Host
	options   StartOptions
	callers   []settings.Caller // Who they are; their grants are the authority's.
	authority *consent.Authority
	engine    *engine.Engine
	apps      *apps.Apps // Nil without a display.
	desktop   platform.Session
	folders   *folders.Folders
	shell     *shell.Shell
	noDesktop error

	cancel  context.CancelFunc
	closers []func()
	done    chan struct{}
	err     error

	mu         sync.Mutex
	connection Connection
	fault      error // Why the connection is lost.
	last       *journal.AuditEntry
}

// The live heap is a few MiB, so at Go's default the collector would take a third of the time that
// reading a large tree does. The limit brings it back when commands' output makes the heap large.
const (
	gcPercent       = 400
	softMemoryLimit = 192 << 20
)

// Start runs the bridge until ctx ends, the host is closed, or the bridge fails for good. It
// returns before the homeserver has been reached.
func (h *Host) Start(ctx context.Context, options StartOptions) (*Bridge, error) {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
	b := &Bridge{host: h, options: options, connection: Connecting, done: make(chan struct{})}
	ctx, b.cancel = context.WithCancel(ctx)
	door, err := b.assemble()
	if err != nil {
		b.close()
		return nil, err
	}
	h.setBridge(b, nil)
	go func() {
		b.err = door.Run(ctx)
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

func (b *Bridge) assemble() (*mindroom.Door, error) {
	h := b.host
	unlock, err := h.lock()
	if err != nil {
		return nil, err
	}
	b.closers = append(b.closers, unlock)
	if err := b.admitCallers(); err != nil {
		return nil, err
	}
	channel, err := h.openChannel(settings.Controllers(b.callers))
	if err != nil {
		return nil, err
	}
	capabilities, err := b.openCapabilities()
	if err != nil {
		return nil, err
	}
	b.engine = engine.New(b.authority, h.store.DB, h.options.Log, capabilities, b.noteAction)
	if err := b.grantAtStart(); err != nil {
		return nil, err
	}
	if err := b.listen(); err != nil {
		return nil, err
	}
	return mindroom.New(channel, h.store.DB, h.options.Log, b.engine, b.noteConnection), nil
}

func (b *Bridge) admitCallers() error {
	saved, err := b.host.store.Callers()
	if err != nil {
		return err
	}
	if b.callers, err = b.options.apply(saved); err != nil {
		return err
	}
	if !b.grants(func(g consent.Grant) bool { return !g.Empty() }) {
		return ErrNothingAllowed
	}
	var admitted []consent.Caller
	for _, c := range b.callers {
		admitted = append(admitted, consent.Caller{ID: idOf(c), Grant: c.Grant})
	}
	b.authority = consent.New(admitted, consent.SystemClock(), b.host.options.Changed)
	return nil
}

// grants reports whether any caller starts with a grant of that kind.
func (b *Bridge) grants(kind func(consent.Grant) bool) bool {
	return slices.ContainsFunc(b.callers, func(c settings.Caller) bool { return kind(c.Grant) })
}

func (b *Bridge) openCapabilities() (engine.Capabilities, error) {
	b.folders, b.shell = folders.New(b.host.storage()), shell.New(b.host.options.Changed)
	b.closers = append(b.closers, b.shell.Close, func() { _ = b.folders.Keep(nil) }) // They were only read.
	err := b.openApps()
	// Folders and the shell work without a display.
	if errors.Is(err, platform.ErrNoDesktop) && b.grants(func(g consent.Grant) bool { return g.Shell || len(g.Folders) > 0 }) {
		b.noDesktop, err = err, nil
	}
	if err == nil {
		err = b.followGrants()
	}
	return engine.Capabilities{Apps: b.apps, NoDesktop: b.noDesktop, Folders: b.folders, Shell: b.shell}, err
}

// followGrants readies what the grants in force need, and lets go of folders that none has.
func (b *Bridge) followGrants() error {
	var paths []string
	for _, c := range b.authority.View().Callers {
		if paths = append(paths, c.Grant.Folders...); c.Grant.Shell {
			b.shell.Prepare()
		}
		if b.apps != nil {
			b.apps.Prepare(c.Grant.Apps)
		}
	}
	return b.folders.Keep(paths)
}

func (b *Bridge) openApps() (err error) {
	if b.desktop, err = native.Open(); err != nil {
		return err
	}
	b.closers = append(b.closers, b.desktop.Close)
	if err := b.desktop.Claim(b.host.name()); err != nil {
		return err
	}
	b.apps, err = apps.New(b.desktop, apps.Options{
		Picture: b.options.Picture, Environment: shell.WithoutSecrets(os.Environ()), AtCorner: b.authority.ReachCorner, Locked: b.authority.LockScreen,
	})
	return err
}

func (b *Bridge) grantAtStart() error {
	if b.options.AutoApprove > 0 && !b.grants(func(g consent.Grant) bool { return g.Shell }) {
		return errors.New("there is nothing to approve: shell commands are not allowed; allow them with deskbridge access --shell")
	}
	for _, c := range b.callers {
		if b.options.AutoApprove > 0 && c.Grant.Shell {
			if err := b.authority.AutoApprove(idOf(c), b.options.AutoApprove); err != nil {
				return err
			}
		}
		if b.options.Control > 0 && len(c.Grant.Apps) > 0 {
			if err := b.authority.GrantLease(idOf(c), b.options.Control); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Bridge) close() {
	b.cancel()
	for _, closer := range slices.Backward(b.closers) {
		closer()
	}
}

func (b *Bridge) noteConnection(err error) {
	b.mu.Lock()
	b.connection, b.fault = Online, err
	if err != nil {
		b.connection = Reconnecting
	}
	b.mu.Unlock()
	b.host.options.Changed()
}

func (b *Bridge) noteAction(entry journal.AuditEntry) {
	b.host.options.Log.Info("Action", "caller", entry.Caller, "action", entry.Action, "decision", entry.Decision, "outcome", entry.Outcome, "ms", entry.DurationMs)
	b.mu.Lock()
	b.last = &entry
	b.mu.Unlock()
	b.host.options.Changed()
}

// Done is closed when the bridge has ended.
func (b *Bridge) Done() <-chan struct{} { return b.done }

// Err returns, once Done is closed, why the bridge ended: nil if it was told to.
func (b *Bridge) Err() error { return b.err }
