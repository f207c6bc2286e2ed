//go:build linux

package atspi

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"strings"

	"github.com/godbus/dbus/v5"

	"deskbridge/platform"
	"deskbridge/platform/freedesktop"
)

// top is the element of a window, with the way from its toolkit's coordinates to the desktop's.
type top struct {
	node
	extents, on image.Rectangle
	scale       float64
}

// place converts an element's extents. GTK and Qt count in scaled points, and GTK 4 from its window.
func (t top) place(r image.Rectangle) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	axis := func(v, fromLow, fromHigh, toLow, toHigh int) int {
		return int(math.Round((float64(v)-float64(fromLow+fromHigh)/2)*t.scale + float64(toLow+toHigh)/2))
	}
	x := func(v int) int { return axis(v, t.extents.Min.X, t.extents.Max.X, t.on.Min.X, t.on.Max.X) }
	y := func(v int) int { return axis(v, t.extents.Min.Y, t.extents.Max.Y, t.on.Min.Y, t.on.Max.Y) }
	return image.Rect(x(r.Min.X), y(r.Min.Y), x(r.Max.X), y(r.Max.Y))
}

// maxMisfit is by how many points, in width and height together, an element may differ from its window.
const maxMisfit = 48

// fit finds the scale, in quarters, at which the element has the size of the window with or without its frame.
func (t *top) fit(window platform.Window) bool {
	least := float64(maxMisfit)
	for _, candidate := range []image.Rectangle{window.Bounds, window.Frame} {
		scale := max(1, math.Round(4*float64(candidate.Dx())/float64(max(1, t.extents.Dx())))/4)
		misfit := math.Abs(float64(candidate.Dx())/scale-float64(t.extents.Dx())) + math.Abs(float64(candidate.Dy())/scale-float64(t.extents.Dy()))
		if misfit < least {
			least, t.on, t.scale = misfit, candidate, scale
		}
	}
	return least < maxMisfit
}

// findTop returns the element of a window. Nothing on the bus names an X window, so it goes by
// process, size, title and place, and gives up rather than guess between two.
func (d *Driver) findTop(ctx context.Context, window platform.Window) (found top, ok bool, err error) {
	limited, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	frames, err := d.framesOf(limited, window.PID)
	best := -1
	for _, frame := range frames {
		stateQuestion, extents, nameQuestion := frame.ask("Accessible.GetState"), frame.askExtents(), frame.property("Accessible", "Name")
		candidate, s, name := top{node: frame, extents: extents.rectangle()}, stateQuestion.states(), answer[string](nameQuestion)
		if !frame.inView(s) || !candidate.fit(window) {
			continue
		}
		score := 0
		for _, sign := range []bool{ // The strongest first.
			frame.number() == window.Handle, name == window.Title, name != "" && window.Title != "" && strings.HasPrefix(name, window.Title),
			candidate.extents.Min == candidate.on.Min.Div(int(candidate.scale)), s.any(stateActive) == window.Focused,
		} {
			if score *= 2; sign {
				score++
			}
		}
		if score >= best {
			found, ok, best = candidate, score > best, score
		}
	}
	found.ctx = ctx
	return found, ok, cmp.Or(err, limited.Err())
}

// framesOf lists the top-level elements of a process. Other programs are never asked anything.
func (d *Driver) framesOf(ctx context.Context, pid int) ([]node, error) {
	roots, err := d.rootsOf(ctx, pid)
	var frames []node
	for _, root := range roots {
		application, err := d.node(ctx, root)
		if err != nil {
			return nil, err
		}
		frames = append(frames, application.frames()...)
	}
	return frames, err
}

// frames lists the top-level elements of an application.
func (n node) frames() (frames []node) {
	for _, frame := range answer[[]reference](n.ask("Accessible.GetChildren")) {
		if frame.Owner == n.Owner && !frame.isNull() {
			frames = append(frames, n.sibling(frame))
		}
	}
	return frames
}

// applications lists the programs on the bus, and their processes.
func (d *Driver) applications(ctx context.Context) (roots []reference, pids []int, err error) {
	bus, err := d.connect(ctx)
	if err != nil {
		return nil, nil, errNoBus
	}
	if err := bus.Object(registry, rootPath).CallWithContext(ctx, prefix+"Accessible.GetChildren", 0).Store(&roots); err != nil {
		return nil, nil, cmp.Or(ctx.Err(), errNoBus)
	}
	questions := make([]pending, len(roots))
	for i, root := range roots {
		questions[i] = pending{bus.BusObject().GoWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, make(chan *dbus.Call, 1), root.Owner)}
	}
	for _, question := range questions {
		pids = append(pids, int(answer[uint32](question)))
	}
	return roots, pids, nil
}

// rootsOf finds a process on the bus. The answer is kept until some program joins or leaves it.
func (d *Driver) rootsOf(ctx context.Context, pid int) (roots []reference, err error) {
	if _, err := d.connect(ctx); err != nil {
		return nil, errNoBus
	}
	if known, ok := d.roots.Load(pid); ok {
		return known.([]reference), nil //nolint:forcetypeassert // Stored below.
	}
	all, pids, err := d.applications(ctx)
	if err != nil {
		return nil, err
	}
	sandbox := freedesktop.SandboxOf(pid)
	for i, root := range all {
		// A Flatpak reaches the bus through a proxy process in its own control group.
		if other := pids[i]; pid != 0 && (other == pid || sandbox != "" && freedesktop.SandboxOf(other) == sandbox) {
			roots = append(roots, root)
		}
	}
	if len(roots) > 0 {
		d.roots.Store(pid, roots)
	}
	return roots, nil
}

var errNoBus = errors.New("the accessibility bus is not running")
