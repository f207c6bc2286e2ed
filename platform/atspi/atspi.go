//go:build linux

// Package atspi implements [platform.Elements] on the Linux accessibility bus. The zero [Driver] is
// ready, and connects when it is first used.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"deskbridge/platform"
	"deskbridge/platform/freedesktop"
)

const (
	prefix     = "org.a11y.atspi."
	registry   = prefix + "Registry"
	rootPath   = "/org/a11y/atspi/accessible/root"
	properties = "org.freedesktop.DBus.Properties."
)

// Driver is a connection to the accessibility bus. It is safe for concurrent use.
type Driver struct {
	mu       sync.Mutex
	bus      *dbus.Conn
	programs map[string]*program // By bus name.
	roots    sync.Map            // The application elements of each process id.
	restore  func()              // Undoes Announce.

	censusLock sync.Mutex
	censuses   map[reference]*census // By application.
}

var _ platform.Elements = (*Driver)(nil)

// connectLimit bounds each step of connecting.
const connectLimit = 2 * time.Second

// Announce implements [platform.Elements], for the programs that start from now on.
func (d *Driver) Announce() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.restore != nil {
		return
	}
	d.restore = func() {}
	enabled := func(on bool) (was bool) {
		_ = askLauncher(func(ctx context.Context, launcher dbus.BusObject) error { // Without one, ReadTree says so.
			return errors.Join(launcher.CallWithContext(ctx, properties+"Get", 0, "org.a11y.Status", "IsEnabled").Store(&was),
				launcher.CallWithContext(ctx, properties+"Set", 0, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(on)).Err)
		})
		return was
	}
	if !enabled(true) { // The desktop saves this as a setting, so it is put back.
		d.restore = func() { enabled(false) }
	}
}

// CheckElements implements [platform.Elements].
func (*Driver) CheckElements() error {
	if _, err := busAddress(); err != nil {
		return fmt.Errorf("%w: this session has no accessibility bus; install at-spi2-core, and log in again", platform.ErrMissing)
	}
	return nil
}

func busAddress() (address string, err error) {
	err = askLauncher(func(ctx context.Context, launcher dbus.BusObject) error {
		return launcher.CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address)
	})
	return address, err
}

func askLauncher(ask func(context.Context, dbus.BusObject) error) error {
	session, err := freedesktop.SessionBus()
	if err != nil {
		return err
	}
	defer session.Close()
	ctx, cancel := context.WithTimeout(context.Background(), connectLimit)
	defer cancel()
	return ask(ctx, session.Object("org.a11y.Bus", "/org/a11y/bus"))
}

func (d *Driver) connect(ctx context.Context) (*dbus.Conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bus != nil && d.bus.Connected() {
		return d.bus, nil
	}
	address, err := busAddress()
	if err != nil {
		return nil, err
	}
	d.disconnect()
	if d.bus, err = dbus.Connect(address); err != nil {
		return nil, err
	}
	d.programs = map[string]*program{}
	d.roots.Clear()
	signals := make(chan *dbus.Signal, 256)
	d.bus.Signal(signals)
	go d.follow(signals)
	_ = d.bus.AddMatchSignalContext(ctx, dbus.WithMatchMember("NameOwnerChanged"))
	for _, event := range []string{"children-changed", "state-changed", "text-changed", "property-change"} {
		// Programs send only the events that someone has registered for. Without them, trees are never called changed.
		d.bus.Object(registry, "/org/a11y/atspi/registry").CallWithContext(ctx, registry+".RegisterEvent", 0, "object:"+event, []string{}, "")
	}
	return d.bus, nil
}

func (d *Driver) follow(signals <-chan *dbus.Signal) {
	for signal := range signals {
		var name, oldOwner, newOwner string
		d.mu.Lock()
		if p := d.programs[signal.Sender]; p != nil {
			p.changes.Add(1)
		} else if dbus.Store(signal.Body, &name, &oldOwner, &newOwner) == nil {
			d.roots.Clear()
			if left := d.programs[name]; left != nil && newOwner == "" {
				go left.close()
				_ = d.bus.BusObject().Go("org.freedesktop.DBus.RemoveMatch", dbus.FlagNoReplyExpected, nil, matchRule(name))
				delete(d.programs, name)
			}
		}
		d.mu.Unlock()
	}
}

func matchRule(sender string) string {
	return fmt.Sprintf("type='signal',interface='%sEvent.Object',sender='%s'", prefix, sender)
}

func (d *Driver) disconnect() {
	for _, p := range d.programs {
		p.close()
	}
	if d.bus != nil {
		_ = d.bus.Close()
	}
}

// Close ends the connection, and takes back Announce.
func (d *Driver) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.disconnect()
	if d.restore != nil {
		d.restore()
	}
}

// The toolkits whose ways differ, by the names that they give.
const (
	gtk4     = "GTK"
	qt       = "Qt"
	chromium = "Chromium"
	gecko    = "Gecko"
	webKit   = "" // The process of a page has no root to ask.
)

// program is one connection on the bus.
type program struct {
	name    string
	changes atomic.Uint64 // Counts its events.
	woken   atomic.Bool   // Chromium has been given time to build its tree.

	mu      sync.Mutex
	bus     *dbus.Conn
	conn    *dbus.Conn // Its own socket if it offers one, which is twice as fast, or else the bus.
	socket  string     // Its path.
	toolkit string
}

// isBrowser reports whether its tree is a copy, kept by one process, of pages that live in others.
func (p *program) isBrowser() bool { return p.toolkit == chromium || p.toolkit == gecko }

func (d *Driver) program(ctx context.Context, name string) (*program, error) {
	bus, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	p := d.programs[name]
	if p == nil {
		p = &program{name: name, bus: bus}
		d.programs[name] = p
	}
	d.mu.Unlock()
	return p, p.meet(ctx)
}

// meet asks the program about itself, until it has once answered.
func (p *program) meet(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn != nil {
		return nil
	}
	root := p.bus.Object(p.name, rootPath)
	var address string
	// A program need not have either.
	_ = root.CallWithContext(ctx, properties+"Get", 0, prefix+"Application", "ToolkitName").Store(&p.toolkit)
	_ = root.CallWithContext(ctx, prefix+"Application.GetApplicationBusAddress", 0).Store(&address)
	if err := ctx.Err(); err != nil {
		return err
	}
	if path, isPath := strings.CutPrefix(address, "unix:path="); isPath {
		p.socket = path
	}
	p.conn = p.dial(ctx)
	return p.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.AddMatch", 0, matchRule(p.name)).Err
}

// dial returns a new connection to the program's own socket, or else the bus.
func (p *program) dial(ctx context.Context) *dbus.Conn {
	socket, err := net.Dial("unix", p.socket)
	if err != nil {
		return p.bus
	}
	direct, err := dbus.NewConn(newTransport(socket))
	if err != nil {
		_ = socket.Close()
		return p.bus
	}
	abandon := context.AfterFunc(ctx, func() { _ = direct.Close() })
	if err := direct.Auth(nil); !abandon() || err != nil {
		_ = direct.Close()
		return p.bus
	}
	return direct
}

func (p *program) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn != nil && p.conn != p.bus {
		_ = p.conn.Close()
	}
}

// A browser's tree follows its page by up to treeLag. Others' are up to date when they answer.
const (
	treeLag   = 400 * time.Millisecond
	treeQuiet = 20 * time.Millisecond
)

// WatchTree implements [platform.Elements].
func (d *Driver) WatchTree(id platform.ElementID) func(context.Context) {
	d.mu.Lock()
	p := d.programs[parseID(id).Owner]
	d.mu.Unlock()
	if p == nil {
		return func(context.Context) {}
	}
	before := p.changes.Load()
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, treeLag)
		defer cancel()
		for seen := before; p.meet(ctx) == nil && p.isBrowser() && ctx.Err() == nil; {
			time.Sleep(treeQuiet)
			now := p.changes.Load()
			if now == seen && now != before {
				return
			}
			seen = now
		}
	}
}
