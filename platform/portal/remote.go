//go:build linux

// Package portal asks a desktop's portal for a display's pixels, the pointer and the keyboard. Start with [Sharer].
package portal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"strings"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/freedesktop"
	"deskbridge/platform/pipewire"

	"github.com/godbus/dbus/v5"
)

// Remote is a session that the person has allowed.
type Remote struct {
	*pipewire.Stream

	// Place and Size are what the portal says of the display. Only some say where it is, and the size
	// is in pixels with some and in points with others.
	Place      *image.Point
	Size       image.Point
	Controls   bool // The pointer and keyboard were allowed too.
	HasPointer bool // The stream tells where the pointer is.

	bus      *dbus.Conn
	handle   dbus.ObjectPath
	node     uint32
	token    string
	backends []string
}

// callLimit bounds each call that does not wait for the person. The first may have to start the portal.
const callLimit = 25 * time.Second

const keyboardAndPointer uint32 = 1 | 2

// Check returns an error that wraps platform.ErrMissing if this session's portal cannot give what is needed.
func Check(bus *dbus.Conn) error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	if number(ctx, bus, remoteDesktop, "AvailableDeviceTypes")&keyboardAndPointer != keyboardAndPointer {
		return fmt.Errorf("%w: no portal offers remote desktop; install xdg-desktop-portal and your desktop's part of it, such as xdg-desktop-portal-gnome", platform.ErrMissing)
	}
	return pipewire.Check()
}

// start shows the desktop's dialog, unless the token restores an earlier answer. The session lasts
// as long as its connection.
func start(ctx context.Context, bus *dbus.Conn, token string) (*Remote, error) {
	const monitor, untilRevoked, pointerAsData = uint32(1), uint32(2), uint32(4)
	r := &Remote{bus: bus, HasPointer: number(ctx, bus, screenCast, "AvailableCursorModes")&pointerAsData != 0}
	devices, sources := map[string]any{"types": keyboardAndPointer}, map[string]any{"types": monitor, "multiple": false}
	if number(ctx, bus, remoteDesktop, "version") >= 2 {
		if devices["persist_mode"] = untilRevoked; token != "" {
			devices["restore_token"] = token
		}
	}
	if r.HasPointer {
		sources["cursor_mode"] = pointerAsData
	}
	var err error
	if r.handle, err = createSession(ctx, bus, remoteDesktop); err != nil {
		return nil, err
	}
	if _, err := ask(ctx, bus, remoteDesktop+".SelectDevices", devices, r.handle); err != nil {
		return nil, err
	}
	if _, err := ask(ctx, bus, screenCast+".SelectSources", sources, r.handle); err != nil {
		return nil, err
	}
	const noParentWindow = ""
	results, err := ask(ctx, bus, remoteDesktop+".Start", nil, r.handle, noParentWindow)
	if err != nil {
		return nil, err
	}
	if r.Controls = get[uint32](results, "devices")&keyboardAndPointer == keyboardAndPointer; r.Controls { // Half an answer is not restored.
		r.token = get[string](results, "restore_token")
	}
	streams := get[[]struct {
		Node       uint32
		Properties map[string]dbus.Variant
	}](results, "streams")
	if len(streams) != 1 {
		return nil, fmt.Errorf("%d displays were shared, and one is needed", len(streams))
	}
	type pair struct{ X, Y int32 }
	place, size := get[pair](streams[0].Properties, "position"), get[pair](streams[0].Properties, "size")
	if _, placed := streams[0].Properties["position"]; placed {
		r.Place = &image.Point{int(place.X), int(place.Y)}
	}
	r.node, r.Size = streams[0].Node, image.Pt(int(size.X), int(size.Y))
	for _, name := range freedesktop.BusNames(ctx, bus) {
		if strings.HasPrefix(name, "org.freedesktop.impl.portal.desktop.") {
			r.backends = append(r.backends, name)
		}
	}
	return r, nil
}

func (r *Remote) receive(ctx context.Context, listener pipewire.Listener) (err error) {
	var descriptor dbus.UnixFD
	if err := r.bus.Object(service, path).CallWithContext(ctx, screenCast+".OpenPipeWireRemote", 0, r.handle, options{}).Store(&descriptor); err != nil {
		return err
	}
	socket := os.NewFile(uintptr(descriptor), "pipewire")
	defer socket.Close()
	r.Stream, err = pipewire.Receive(socket, r.node, listener)
	return err
}

// notify waits for the answer, since the portal keeps no order among calls that overlap.
func (r *Remote) notify(event string, arguments ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	return r.bus.Object(service, path).CallWithContext(ctx, remoteDesktop+".Notify"+event, 0, append([]any{r.handle, options{}}, arguments...)...).Err
}

var states = map[bool]uint32{true: 1}

// Move puts the pointer on a point of the stream.
func (r *Remote) Move(x, y float64) error { return r.notify("PointerMotionAbsolute", r.node, x, y) }

// Nudge moves the pointer by a distance in logical points.
func (r *Remote) Nudge(dx, dy float64) error { return r.notify("PointerMotion", dx, dy) }

// Button presses or releases a button, by the kernel's code.
func (r *Remote) Button(code int, down bool) error {
	return r.notify("PointerButton", int32(code), states[down])
}

// Wheel turns the vertical wheel, which is axis 0, or the horizontal one.
func (r *Remote) Wheel(axis, steps int) error {
	return r.notify("PointerAxisDiscrete", uint32(axis), int32(steps))
}

// Key presses or releases a key, by the kernel's code.
func (r *Remote) Key(code int, down bool) error {
	return r.notify("KeyboardKeycode", int32(code), states[down])
}

// Symbol has the desktop strike whichever key has a keysym. It does nothing if none has.
func (r *Remote) Symbol(symbol uint32) error {
	return cmp.Or(r.notify("KeyboardKeysym", int32(symbol), states[true]), r.notify("KeyboardKeysym", int32(symbol), states[false]))
}

// Flush returns once the desktop's part of the portal has passed on the events so far. The portal
// itself answers before that.
func (r *Remote) Flush() error {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, backend := range r.backends { // Those of other desktops answer with an error.
		r.bus.Object(backend, path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.GetAll", dbus.FlagNoAutoStart, "org.freedesktop.impl.portal.RemoteDesktop")
	}
	if ctx.Err() != nil {
		return errors.New("the desktop's portal is not responding")
	}
	return nil
}
