//go:build linux

package atspi

import (
	"context"
	"hash/fnv"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"deskbridge/platform"
)

// census is the last that one program has said of its windows.
type census struct {
	windows []platform.Window
	asking  chan struct{} // Closed once it has answered; nil if it is not being asked.
	since   time.Time
}

// A program's windows are waited for until censusWait after it was asked, and it is asked anew after censusLimit.
const censusWait, censusLimit = 2 * time.Second, time.Minute

// Windows lists the windows that programs say they show, for desktops that list none. Each is at the
// origin, and its program's newest comes last. A program that hangs is waited for once; its windows are
// then as they last were, without the focus.
func (d *Driver) Windows() []platform.Window {
	ctx, cancel := context.WithTimeout(context.Background(), connectLimit)
	defer cancel()
	bus, _ := d.connect(ctx) // Without it there are no applications, and CheckElements says why.
	roots, pids, _ := d.applications(ctx)
	counts := make([][]platform.Window, len(roots))
	var asking sync.WaitGroup
	for i, root := range roots {
		if pids[i] != 0 {
			asking.Go(func() { counts[i] = d.count(bus, root, pids[i]) })
		}
	}
	asking.Wait()
	d.censusLock.Lock()
	defer d.censusLock.Unlock()
	for root := range d.censuses {
		if !slices.Contains(roots, root) {
			delete(d.censuses, root)
		}
	}
	return slices.Concat(counts...)
}

func (d *Driver) count(bus *dbus.Conn, root reference, pid int) []platform.Window {
	d.censusLock.Lock()
	defer d.censusLock.Unlock()
	if d.censuses == nil {
		d.censuses = map[reference]*census{}
	}
	c := d.censuses[root]
	if c == nil {
		c = &census{}
		d.censuses[root] = c
	}
	if c.asking == nil {
		c.asking, c.since = make(chan struct{}), time.Now()
		go func() {
			windows := d.windowsOf(bus, root, pid)
			d.censusLock.Lock()
			defer d.censusLock.Unlock()
			close(c.asking)
			c.windows, c.asking = windows, nil
		}()
	}
	asking, limit := c.asking, time.After(censusWait-time.Since(c.since))
	d.censusLock.Unlock()
	answered := true
	select {
	case <-asking:
	case <-limit:
		answered = false
	}
	d.censusLock.Lock()
	windows := slices.Clone(c.windows)
	for i := range windows {
		windows[i].Focused = windows[i].Focused && answered
	}
	return windows
}

func (d *Driver) windowsOf(bus *dbus.Conn, root reference, pid int) (windows []platform.Window) {
	const roleToolTip, rolePopup = 64, 69
	ctx, cancel := context.WithTimeout(context.Background(), censusLimit)
	defer cancel()
	// A program that hangs is waited for here, where no other call is held up by it.
	if bus.Object(root.Owner, root.Path).CallWithContext(ctx, prefix+"Accessible.GetRole", 0).Err != nil {
		return nil
	}
	application, err := d.node(ctx, root)
	if err != nil {
		return nil
	}
	class := answer[string](application.property("Accessible", "Name"))
	for _, frame := range application.frames() {
		states, role, extents, title := frame.ask("Accessible.GetState"), frame.ask("Accessible.GetRole"), frame.askExtents(), frame.property("Accessible", "Name")
		s, kind, bounds := states.states(), answer[uint32](role), image.Rectangle{Max: extents.rectangle().Size()}
		if !frame.inView(s) || bounds.Empty() || kind == roleToolTip {
			continue
		}
		id := frame.number()
		window := platform.Window{
			ID: platform.WindowID(id), Handle: id, Title: answer[string](title), PID: pid, Class: class,
			Frame: bounds, Bounds: bounds, Focused: s.any(stateActive),
			// GTK goes by the keyboard's focus. Others may go by whether the window is drawn as active.
			FocusUnsure: !strings.EqualFold(application.program.toolkit, gtk4),
		}
		if kind == rolePopup && application.program.toolkit != gtk4 && window.Title == "" {
			window.Kind, window.Focused = platform.Popup, false
		}
		windows = append(windows, window)
	}
	return windows
}

// number stands for an element, and is small enough for JavaScript.
func (r reference) number() uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(r.id()))
	return hash.Sum64() >> 11
}

// Ping waits until a process has come round its main loop some number of times; a toolkit handles an
// event or more in each. It returns false for a process that is not on the bus.
func (d *Driver) Ping(ctx context.Context, pid, rounds int) (bool, error) {
	roots, _ := d.rootsOf(ctx, pid)
	if len(roots) == 0 {
		return false, ctx.Err()
	}
	application, err := d.node(ctx, roots[0])
	for ; err == nil && rounds > 0; rounds-- {
		err = application.ask("Accessible.GetRole").store(new(uint32))
	}
	return true, ctx.Err()
}
