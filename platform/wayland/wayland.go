//go:build linux

// Package wayland is the platform driver for Wayland sessions. Start with [Open].
//
// Wayland gives a program nothing of the desktop by itself, so the driver is put together from what
// the compositor offers. Pixels and input come from the wlroots protocols, or else from the portal.
// Windows come from sway's socket, or else from the accessibility bus. Deskbridge's own windows are
// kept from agents by package shield. What is left undone is told by [Desktop.Limits].
package wayland

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"sync"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
	"deskbridge/platform/freedesktop"
	"deskbridge/platform/portal"
	"deskbridge/platform/shield"
	"deskbridge/platform/wayland/wire"

	"github.com/godbus/dbus/v5"
	"github.com/gofrs/flock"
)

// Parts are what the driver shares with the rest of the session.
type Parts struct {
	Elements *atspi.Driver
	Launcher *freedesktop.Launcher
	Sharer   *portal.Sharer
}

// Desktop is a connection to one compositor.
type Desktop struct {
	manager
	*clipboard

	parts   Parts
	socket  string
	conn    *wire.Conn
	seat    wire.Object
	bus     *dbus.Conn
	shield  shield.Windows
	outputs outputs
	access  access
	sway    *sway // Nil under other compositors.
	person  person
	limits  platform.Limits
	claim   *flock.Flock
	closed  chan struct{}

	hold   sync.Mutex
	input  input
	appIDs appIDs
}

var (
	_ platform.Desktop = (*Desktop)(nil)
	_ platform.Limited = (*Desktop)(nil)
)

// access is one way to a compositor's pixels and input.
type access interface {
	// limit adds its own limits.
	limit(*platform.Limits)
	// screens returns the outputs with those that it can capture first.
	screens() ([]output, error)
	// capture returns all of an output, as it was painted after the call.
	capture(from output) (platform.Pixels, error)
	watchPaint(painted func()) (stop func(), err error)
	// watchPerson starts to report what it alone can see of the person.
	watchPerson() error

	pointer() image.Point
	move(to image.Point) error
	button(code int, down bool) error
	wheel(axis, steps int) error
	press(platform.Chord) error
	checkText(text []rune) error
	typeText(text []rune) (int, error)
	// flush returns once the compositor has been handed the events so far.
	flush() error

	close()
}

// Open connects to the compositor named by WAYLAND_DISPLAY. It shows no dialog.
func Open(parts Parts) (*Desktop, error) {
	d := &Desktop{parts: parts, socket: cmp.Or(os.Getenv("WAYLAND_DISPLAY"), "wayland-0"), closed: make(chan struct{})}
	if !filepath.IsAbs(d.socket) {
		d.socket = filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), d.socket)
	}
	var err error
	if d.conn, err = wire.Dial(d.socket); err != nil {
		return nil, fmt.Errorf("%w: %w; start Deskbridge inside your desktop session", platform.ErrNoDesktop, err)
	}
	if d.bus, err = freedesktop.SessionBus(); err != nil {
		d.conn.Close()
		return nil, fmt.Errorf("%w: a Wayland session needs a session bus: %w", platform.ErrNoDesktop, err)
	}
	if err := d.prepare(); err != nil {
		d.Close()
		return nil, fmt.Errorf("%w: %w", platform.ErrNoDesktop, err)
	}
	return d, nil
}

// bind takes the first of the interfaces that the compositor offers. Its ID is zero if there is none.
func (d *Desktop) bind(version uint32, interfaces ...string) wire.Object {
	for _, global := range d.conn.Globals(interfaces...) {
		return d.conn.Bind(global, version, nil)
	}
	return wire.Object{}
}

// unheard is the handler of an object whose events are of no use.
var unheard wire.Handler

func (d *Desktop) prepare() (err error) {
	d.shield, d.seat = shield.Windows{Bus: d.bus}, d.bind(1, "wl_seat")
	d.outputs = outputs{conn: d.conn, manager: d.bind(2, "zxdg_output_manager_v1"), known: map[uint32]*output{}}
	if d.seat.ID == 0 || d.outputs.manager.ID == 0 {
		return errors.New("the compositor has no seat, or does not tell the displays' logical geometry")
	}
	d.limits = platform.Limits{SingleApps: singleApps, StopKeys: noStopKeys}
	if d.clipboard = newClipboard(d); d.clipboard.manager.ID == 0 {
		d.limits.Clipboard = string(errNoClipboard)
	}
	if d.sway = dialSway(os.Getenv("SWAYSOCK")); d.sway != nil {
		d.manager, d.limits.StopKeys = d.sway, ""
	} else {
		d.manager, d.limits.Places = unplaced{d.parts.Elements}, string(errUnplaced)
	}
	if err := d.person.prepare(d); err != nil {
		return err
	}
	if hasWlroots(d.conn) {
		d.access = newWlroots(d)
	} else if err := portal.Check(d.bus); err != nil {
		return fmt.Errorf("the compositor has no screencopy and virtual input, and the portal is %w", err)
	} else {
		d.access = newShared(d)
	}
	_, err = d.Displays()
	return err
}

const (
	singleApps = "This desktop does not tell which pixels are an app's or what lies over it, so a single app has no picture and takes no pointer. " +
		"It has its elements and the keyboard; the rest needs the whole screen to be allowed."
	noStopKeys = "This desktop does not pass on " + platform.StopShortcut + ". Keys can be bound to the command deskbridge stop in its settings."
)

// Limits implements [platform.Limited].
func (d *Desktop) Limits() platform.Limits {
	limits := d.limits
	d.access.limit(&limits)
	return limits
}

// Claim implements [platform.Desktop] with a file lock, which the kernel frees however we exit.
func (d *Desktop) Claim(holder string) error {
	folder := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), filepath.Dir(d.socket))
	claim := flock.New(filepath.Join(folder, "deskbridge-"+filepath.Base(d.socket)+".lock"), flock.SetPermissions(0o600))
	switch locked, err := claim.TryLock(); {
	case err != nil:
		return fmt.Errorf("%w: %w", platform.ErrNoDesktop, err)
	case !locked:
		other, _ := os.ReadFile(claim.Path()) // Without its name, it still holds the session.
		return &platform.ClaimedError{Holder: cmp.Or(string(other), "another Deskbridge")}
	}
	if d.claim = claim; d.sway != nil { // Only the holder, since another's end would take the binding away.
		if err := d.sway.bindStopKeys(func() { d.person.report(platform.PersonEvent{StopKeys: true}) }); err != nil {
			return fmt.Errorf("%w: bind %s: %w", platform.ErrNoDesktop, platform.StopShortcut, err)
		}
	}
	return os.WriteFile(claim.Path(), []byte(holder), 0o600)
}

// Close implements [platform.Desktop]. A portal's session is its Sharer's to end.
func (d *Desktop) Close() {
	close(d.closed)
	if d.access != nil {
		_ = d.Release() // It fails only when the compositor has gone, and with it everything held.
		d.access.close()
	}
	if d.sway != nil {
		d.sway.close()
	}
	d.conn.Close()
	_ = d.bus.Close()
	if d.claim != nil {
		_ = d.claim.Unlock()
	}
}

// signal leaves one signal in a channel that has room for one.
func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
