//go:build linux

package pipewire

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"deskbridge/platform"

	"github.com/ebitengine/purego"
)

// The structures of the C library that we read.
type (
	buffer struct{ content *content }

	content struct {
		metaCount, planeCount uint32
		metas                 *meta
		planes                *plane
	}

	meta struct {
		kind, size uint32
		data       unsafe.Pointer
	}

	header struct {
		_, _ uint32
		time time.Duration
	}

	cursor struct {
		id, _ uint32 // An id of zero means that the rest is not set.
		x, y  int32
	}

	plane struct {
		_, _    uint32
		_       int64
		_, size uint32
		data    *byte
		chunk   *chunk
	}

	chunk struct {
		offset, size  uint32
		stride, flags int32
	}

	streamEvents struct {
		_                                          uint32 // Version 0.
		_, stateChanged, _, _                      uintptr
		paramChanged, _, bufferRemoved, process, _ uintptr
	}
)

var pw struct {
	init                    func(count, arguments uintptr)
	newLoop                 func(name string, properties uintptr) uintptr
	innerLoop               func(loop uintptr) uintptr
	start, stop             func(loop uintptr)
	lock, unlock            func(loop uintptr)
	newContext              func(loop, properties, extra uintptr) uintptr
	connect                 func(context uintptr, descriptor int32, properties, extra uintptr) uintptr
	parseProperties         func(text string) uintptr
	newStream               func(core uintptr, name string, properties uintptr) uintptr
	listen                  func(stream, hook uintptr, events *streamEvents, data uintptr)
	connectStream           func(stream uintptr, direction, node, flags uint32, params **byte, count uint32) int32
	updateParams            func(stream uintptr, params **byte, count uint32)
	setActive               func(stream uintptr, active bool)
	dequeue                 func(stream uintptr) *buffer
	queue                   func(stream uintptr, b *buffer)
	freeStream, freeContext func(uintptr)
	freeLoop, free          func(uintptr)
	allocate                func(count, size uintptr) uintptr
}

// events is shared by all streams, since callbacks cannot be freed.
var events streamEvents

// Check returns an error that wraps platform.ErrMissing if PipeWire's library is not installed.
var Check = sync.OnceValue(func() error {
	library, err := purego.Dlopen("libpipewire-0.3.so.0", purego.RTLD_NOW)
	if err != nil {
		return fmt.Errorf("%w: PipeWire's library is missing; install pipewire", platform.ErrMissing)
	}
	for name, function := range map[string]any{
		"pw_init": &pw.init, "pw_thread_loop_new": &pw.newLoop, "pw_thread_loop_get_loop": &pw.innerLoop, "pw_thread_loop_start": &pw.start,
		"pw_thread_loop_stop": &pw.stop, "pw_thread_loop_lock": &pw.lock, "pw_thread_loop_unlock": &pw.unlock, "pw_thread_loop_destroy": &pw.freeLoop,
		"pw_context_new": &pw.newContext, "pw_context_connect_fd": &pw.connect, "pw_context_destroy": &pw.freeContext,
		"pw_properties_new_string": &pw.parseProperties, "pw_stream_new": &pw.newStream, "pw_stream_add_listener": &pw.listen,
		"pw_stream_connect": &pw.connectStream, "pw_stream_update_params": &pw.updateParams, "pw_stream_set_active": &pw.setActive,
		"pw_stream_dequeue_buffer": &pw.dequeue, "pw_stream_queue_buffer": &pw.queue, "pw_stream_destroy": &pw.freeStream,
		"calloc": &pw.allocate, "free": &pw.free,
	} {
		purego.RegisterLibFunc(function, library, name)
	}
	pw.init(0, 0)
	return nil
})
