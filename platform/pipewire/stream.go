//go:build linux

// Package pipewire receives a screen cast through the system's PipeWire library. Start with [Receive].
package pipewire

import (
	"errors"
	"image"
	"os"
	"sync"
	"time"
	"unsafe"

	"deskbridge/platform"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Listener is told of what arrives, on PipeWire's thread. It must not call the stream.
type Listener struct {
	Painted func()
	Pointer func(at image.Point, inView bool) // In pixels. It is called for every frame, moved or not.
	Ended   func()
}

// Stream holds on to the newest frame, and copies it only when asked.
type Stream struct {
	listener Listener
	changed  chan struct{} // Signals each frame and change of state.
	inUse    sync.Mutex    // Held by Frame and Close.

	loop, context, stream, hook uintptr

	// These belong to the loop's thread, and to whoever holds its lock.
	state  int32
	size   image.Point
	newest *buffer

	arrived, stamp time.Duration // Of newest, by the monotonic clock.
}

// The states of a stream.
const stateFailed, stateUnconnected, statePaused = -1, 0, 2

// streams finds a stream by its hook, which the library passes to each callback.
var streams sync.Map

var prepareEvents = sync.OnceFunc(func() {
	with := func(hook uintptr, do func(*Stream)) {
		found, _ := streams.Load(hook)
		if s, ok := found.(*Stream); ok {
			do(s)
			select {
			case s.changed <- struct{}{}:
			default:
			}
		}
	}
	events.stateChanged = purego.NewCallback(func(hook uintptr, _, state int32) {
		with(hook, func(s *Stream) {
			if s.state = state; state == stateFailed || state == stateUnconnected {
				s.listener.Ended()
			}
		})
	})
	events.paramChanged = purego.NewCallback(func(hook uintptr, parameter uint32, value *uint32) {
		if parameter == paramFormat && value != nil {
			with(hook, func(s *Stream) { s.agree(unsafe.Slice((*byte)(unsafe.Pointer(value)), 8+*value)) })
		}
	})
	events.bufferRemoved = purego.NewCallback(func(hook uintptr, removed *buffer) {
		with(hook, func(s *Stream) {
			if s.newest == removed {
				s.newest = nil
			}
		})
	})
	events.process = purego.NewCallback(func(hook uintptr) { with(hook, (*Stream).take) })
})

var errEnded = errors.New("PipeWire does not deliver the screen; check that pipewire and its session manager are running")

// Receive connects to a node through a socket that the portal has opened.
func Receive(remote *os.File, node uint32, listener Listener) (*Stream, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	prepareEvents()
	descriptor, err := unix.FcntlInt(remote.Fd(), unix.F_DUPFD_CLOEXEC, 0) // The library closes it.
	if err != nil {
		return nil, err
	}
	const hookWords, input, autoConnect, mapBuffers, neverAnotherNode = 8, 0, 1 << 0, 1 << 2, 1 << 7
	s := &Stream{listener: listener, changed: make(chan struct{}, 1), loop: pw.newLoop("deskbridge", 0)}
	if s.loop == 0 {
		return nil, errors.Join(errEnded, unix.Close(descriptor))
	}
	s.hook = pw.allocate(hookWords, 8)
	streams.Store(s.hook, s)
	var core uintptr
	if s.context = pw.newContext(pw.innerLoop(s.loop), 0, 0); s.context != 0 {
		core = pw.connect(s.context, int32(descriptor), 0, 0)
	}
	if core != 0 {
		s.stream = pw.newStream(core, "Deskbridge", pw.parseProperties("media.type=Video media.category=Capture media.role=Screen"))
	}
	if s.stream != 0 {
		pw.listen(s.stream, s.hook, &events, s.hook)
		if format := &wantedFormat()[0]; pw.connectStream(s.stream, input, node, autoConnect|mapBuffers|neverAnotherNode, &format, 1) >= 0 {
			pw.start(s.loop)
			return s, nil
		}
	}
	s.Close()
	return nil, errEnded
}

func (s *Stream) agree(format pod) {
	s.size = sizeIn(format)
	s.drop()
	var params []*byte
	for _, wanted := range wantedBuffers() {
		params = append(params, &wanted[0])
	}
	pw.updateParams(s.stream, &params[0], uint32(len(params)))
}

func (s *Stream) drop() {
	if s.newest != nil {
		pw.queue(s.stream, s.newest)
		s.newest = nil
	}
}

func (s *Stream) take() {
	for b := pw.dequeue(s.stream); b != nil; b = pw.dequeue(s.stream) {
		stamp := monotonic()
		for _, m := range unsafe.Slice(b.content.metas, b.content.metaCount) {
			if h := (*header)(m.data); m.kind == metaHeader && m.size >= headerSize {
				stamp = h.time
			}
			if c := (*cursor)(m.data); m.kind == metaCursor && uintptr(m.size) >= unsafe.Sizeof(*c) {
				s.listener.Pointer(image.Pt(int(c.x), int(c.y)), c.id != 0)
			}
		}
		if s.pixelsOf(b).Data == nil { // Only the pointer has moved.
			pw.queue(s.stream, b)
			continue
		}
		s.drop()
		s.newest, s.arrived, s.stamp = b, monotonic(), stamp
		s.listener.Painted()
	}
}

func (s *Stream) pixelsOf(b *buffer) platform.Pixels {
	const corrupted = 1
	if b == nil || b.content.planeCount == 0 {
		return platform.Pixels{}
	}
	p := b.content.planes
	start, stride, row := int(p.chunk.offset), int(p.chunk.stride), s.size.X*platform.BytesPerPixel
	end := start + stride*(s.size.Y-1) + row
	if p.data == nil || p.chunk.size == 0 || p.chunk.flags&corrupted != 0 || row*s.size.Y == 0 || stride < row || end > int(p.size) {
		return platform.Pixels{}
	}
	return platform.Pixels{Data: unsafe.Slice(p.data, p.size)[start:end], Width: s.size.X, Height: s.size.Y, Stride: stride}
}

// Close ends the stream. The listener is not told.
func (s *Stream) Close() {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	if s.loop == 0 {
		return
	}
	streams.Delete(s.hook)
	pw.stop(s.loop)
	if s.stream != 0 {
		pw.freeStream(s.stream)
	}
	if s.context != 0 {
		pw.freeContext(s.context)
	}
	pw.freeLoop(s.loop)
	pw.free(s.hook)
	s.loop = 0
}
