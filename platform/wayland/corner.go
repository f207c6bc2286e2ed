//go:build linux

package wayland

import (
	"image"
	"sync"
	"sync/atomic"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"
)

const noCorner = "This desktop does not tell when the pointer reaches the corner, so that does not end control. Stop does."

// corner is a clear surface over everything in the primary display's corner. A program is told of
// the pointer only over its own surfaces, and this is our only one.
type corner struct {
	desktop *Desktop
	shell   wire.Object

	mu              sync.Mutex
	compositor      wire.Object // Set once the corner is watched.
	clear           buffer
	on              uint32 // The output's id.
	surface, layer  wire.Object
	closedByDesktop atomic.Bool
}

func (c *corner) watch() {
	const getPointer, entered = 0, 0
	if c.shell.ID == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.compositor = c.desktop.bind(1, "wl_compositor")
	c.desktop.seat.Send(getPointer, wire.Handler(func(e *wire.Event) {
		if e.Opcode == entered {
			c.desktop.person.report(platform.PersonEvent{AtCorner: true})
		}
	}))
}

// keepOn moves the surface to an output, unless it is there.
func (c *corner) keepOn(primary output) error {
	const (
		createSurface, getLayerSurface, overlay                = 0, 0, 3
		destroySurface, attach, commit                         = 0, 1, 6
		setSize, setAnchor, setZone, acknowledge, destroyLayer = 0, 1, 2, 6, 7
		topLeft, overPanels, configured                        = 1 | 4, -1, 0
	)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.compositor.ID == 0 || c.on == primary.object.ID && !c.closedByDesktop.Load() {
		return nil
	}
	size := platform.Corner(image.Rectangle{}).Size()
	if c.on != 0 {
		c.layer.Send(destroyLayer)
		c.surface.Send(destroySurface)
	} else if err := c.clear.fit(c.desktop.bind(1, "wl_shm"), shape{width: size.X, height: size.Y, stride: size.X * platform.BytesPerPixel}); err != nil {
		return err
	}
	var (
		serial   atomic.Uint32
		answered = make(chan struct{}, 1)
	)
	c.closedByDesktop.Store(false)
	c.on, c.surface = primary.object.ID, c.compositor.Send(createSurface, unheard)
	c.layer = c.shell.Send(getLayerSurface, wire.Handler(func(e *wire.Event) {
		if serial.Store(e.Uint()); e.Opcode != configured {
			c.closedByDesktop.Store(true)
		}
		signal(answered)
	}), c.surface, primary.object, overlay, "deskbridge-corner")
	c.layer.Send(setSize, size.X, size.Y)
	c.layer.Send(setAnchor, topLeft)
	c.layer.Send(setZone, overPanels)
	c.surface.Send(commit)
	if err := c.desktop.conn.Await(answered); err != nil || c.closedByDesktop.Load() {
		return err
	}
	c.layer.Send(acknowledge, serial.Load())
	c.surface.Send(attach, c.clear.Object, 0, 0)
	c.surface.Send(commit)
	return c.desktop.conn.Sync()
}
