//go:build linux

package wayland

import (
	"cmp"
	"errors"
	"image"
	"slices"
	"sync"

	"deskbridge/platform/wayland/wire"
)

// output is one display.
type output struct {
	object    wire.Object
	name      string
	place     image.Point // Logical, like size.
	size      image.Point
	mode      image.Point // In pixels, before the transform.
	transform int         // Quarter turns against the clock, plus four if mirrored first.
}

func (o output) bounds() image.Rectangle { return image.Rectangle{o.place, o.place.Add(o.size)} }

// pixels returns the size of an upright picture of it.
func (o output) pixels() image.Point {
	if o.transform%2 == 1 {
		return image.Pt(o.mode.Y, o.mode.X)
	}
	return o.mode
}

func (o output) scale() float64 { return float64(o.pixels().X) / float64(o.size.X) }

// outputs follows the displays.
type outputs struct {
	conn    *wire.Conn
	manager wire.Object

	mu    sync.Mutex
	known map[uint32]*output // By global.
}

// list returns the displays from the left. Wayland has no primary one.
func (o *outputs) list() ([]output, error) {
	for {
		if err := o.conn.Sync(); err != nil {
			return nil, err
		}
		if list, complete := o.current(); complete && len(list) == 0 {
			return nil, errors.New("no display is switched on")
		} else if complete {
			slices.SortFunc(list, func(a, b output) int { return cmp.Or(a.place.X-b.place.X, a.place.Y-b.place.Y) })
			return list, nil
		}
	}
}

// current leaves out a display whose geometry is unknown.
func (o *outputs) current() (list []output, complete bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	complete = true
	for _, global := range o.conn.Globals("wl_output") {
		if known := o.known[global.Name]; known == nil {
			o.known[global.Name], complete = o.follow(global), false
		} else if min(known.size.X, known.size.Y, known.mode.X, known.mode.Y) > 0 {
			list = append(list, *known)
		}
	}
	return list, complete
}

func (o *outputs) follow(global wire.Global) *output {
	const (
		geometry, mode, modeIsCurrent             = 0, 1, 1
		getLogical                                = 1
		logicalPosition, logicalSize, logicalName = 0, 1, 3
	)
	out := &output{}
	out.object = o.conn.Bind(global, 2, func(e *wire.Event) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if e.Opcode == geometry {
			_, _, _, _, _, _, _ = e.Int(), e.Int(), e.Int(), e.Int(), e.Int(), e.Text(), e.Text()
			out.transform = e.Int()
		} else if e.Opcode == mode && e.Uint()&modeIsCurrent != 0 {
			out.mode = image.Pt(e.Int(), e.Int())
		}
	})
	o.manager.Send(getLogical, wire.Handler(func(e *wire.Event) {
		o.mu.Lock()
		defer o.mu.Unlock()
		switch e.Opcode {
		case logicalPosition:
			out.place = image.Pt(e.Int(), e.Int())
		case logicalSize:
			out.size = image.Pt(e.Int(), e.Int())
		case logicalName:
			out.name = e.Text()
		}
	}), out.object)
	return out
}
