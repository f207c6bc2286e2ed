//go:build linux

package wayland

import (
	"errors"
	"sync"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"
)

// camera copies outputs through wlr-screencopy.
type camera struct {
	desktop      *Desktop
	shm, manager wire.Object

	mu     sync.Mutex
	buffer buffer
	room   []byte
}

// screencopyVersion has damage, and offers only shared memory.
const screencopyVersion = 2

// The requests of the manager and of a frame, and a frame's events.
const (
	copyOutput, copyRegion, destroyManager           = 0, 1, 2
	frameCopy, frameDestroy, frameCopyWhenDamaged    = 0, 1, 2
	frameBuffer, frameFlags, frameReady, frameFailed = 0, 1, 2, 3

	withoutPointer = 0
)

func newCamera(d *Desktop) *camera {
	return &camera{desktop: d, shm: d.bind(1, "wl_shm"), manager: d.bind(screencopyVersion, screencopyManager)}
}

// frame is one copy. Its fields may be read once their channel has signalled.
type frame struct {
	offered, done    chan struct{}
	shape            shape
	bottomUp, failed bool
}

func newFrame() *frame { return &frame{offered: make(chan struct{}, 1), done: make(chan struct{}, 1)} }

func (f *frame) handle(e *wire.Event) {
	switch e.Opcode {
	case frameBuffer:
		f.shape = shape{e.Int(), e.Int(), e.Int(), e.Int()}
		signal(f.offered)
	case frameFlags:
		f.bottomUp = e.Uint()&1 != 0
	case frameReady, frameFailed:
		f.failed = e.Opcode == frameFailed
		signal(f.offered)
		signal(f.done)
	}
}

var errNoCopy = errors.New("the compositor would not copy the display; it may be switched off")

// offer waits for a frame's shape, and makes the buffer fit.
func (c *camera) offer(f *frame, into *buffer) error {
	if err := c.desktop.conn.Await(f.offered); err != nil {
		return err
	}
	if f.shape == (shape{}) {
		return errNoCopy
	}
	return into.fit(c.shm, f.shape)
}

func (c *camera) capture(from output) (platform.Pixels, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := newFrame()
	object := c.manager.Send(copyOutput, wire.Handler(f.handle), withoutPointer, from.object)
	defer object.Send(frameDestroy)
	if err := c.offer(f, &c.buffer); err != nil {
		return platform.Pixels{}, err
	}
	object.Send(frameCopy, c.buffer.Object)
	if err := c.desktop.conn.Await(f.done); err != nil {
		return platform.Pixels{}, err
	}
	if f.failed {
		return platform.Pixels{}, errNoCopy
	}
	return c.buffer.upright(from.transform, f.bottomUp, &c.room)
}

// watchPaint copies one point again and again, each time as soon as anything on the output is damaged.
func (c *camera) watchPaint(painted func()) (stop func(), err error) {
	list, err := c.desktop.outputs.list()
	if err != nil {
		return nil, err
	}
	stopped := make(chan struct{})
	manager := c.desktop.bind(screencopyVersion, screencopyManager) // Each keeps its own account of damage.
	var speck buffer
	next := func() bool {
		f := newFrame()
		object := manager.Send(copyRegion, wire.Handler(f.handle), withoutPointer, list[0].object, 0, 0, 2, 2)
		defer object.Send(frameDestroy)
		if c.offer(f, &speck) != nil {
			return false
		}
		object.Send(frameCopyWhenDamaged, speck.Object)
		c.desktop.conn.Flush()
		select {
		case <-f.done:
			return !f.failed
		case <-stopped:
		case <-c.desktop.closed:
		}
		return false
	}
	go func() {
		for first := true; next(); first = false {
			if !first { // At first, everything counts as damaged.
				painted()
			}
		}
		speck.free()
		manager.Send(destroyManager)
		c.desktop.conn.Flush()
	}()
	return sync.OnceFunc(func() { close(stopped) }), nil
}

func (c *camera) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffer.free()
}
