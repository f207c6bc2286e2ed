package macos

import (
	"runtime"
	"sync"

	"deskbridge/platform/macos/cocoa"

	"github.com/ebitengine/purego"
)

// loop is a run loop on a thread of its own.
type loop struct {
	ref, mode object
	bell      object // A source that makes it return to Go, and keeps it from being empty.
	flushes   chan chan struct{}
	quit      chan struct{}
	ended     chan struct{}

	mu     sync.Mutex
	closed bool
}

// sourceContext is CFRunLoopSourceContext.
type sourceContext struct {
	_       int        // version
	_       [8]uintptr // info, retain, release, copyDescription, equal, hash, schedule, cancel
	perform uintptr
}

// Callbacks are made once each: purego never frees one, and has 2000.
var doNothing = sync.OnceValue(func() uintptr { return purego.NewCallback(func(uintptr) {}) })

const (
	handledSource = 4    // kCFRunLoopRunHandledSource
	turnSeconds   = 1    // The longest that one turn waits.
	maxFlush      = 1000 // Turns, so that a flood of events cannot hold up a flush for ever.
)

func newLoop() *loop {
	l := &loop{mode: cocoa.Global("kCFRunLoopDefaultMode"), flushes: make(chan chan struct{}, 1), quit: make(chan struct{}), ended: make(chan struct{})}
	ready := make(chan struct{})
	go func() {
		runtime.LockOSThread() // For good: the thread ends with its loop.
		defer close(l.ended)
		l.ref, l.bell = sys.CFRunLoopGetCurrent().Retain(), sys.CFRunLoopSourceCreate(0, 0, &sourceContext{perform: doNothing()})
		sys.CFRunLoopAddSource(l.ref, l.bell, l.mode)
		close(ready)
		l.run()
	}()
	<-ready
	return l
}

func (l *loop) run() {
	for {
		select {
		case <-l.quit:
			return
		case done := <-l.flushes:
			for range maxFlush {
				if !l.turn(0) {
					break
				}
			}
			close(done)
		default:
			l.turn(turnSeconds)
		}
	}
}

func (l *loop) turn(seconds float64) (handled bool) {
	defer cocoa.Pool()()
	return sys.CFRunLoopRunInMode(l.mode, seconds, true) == handledSource
}

func (l *loop) ring() {
	sys.CFRunLoopSourceSignal(l.bell)
	sys.CFRunLoopWakeUp(l.ref)
}

// add and remove must not follow close.
func (l *loop) add(source object) {
	sys.CFRunLoopAddSource(l.ref, source, l.mode)
	l.ring()
}

func (l *loop) remove(source object) { sys.CFRunLoopRemoveSource(l.ref, source, l.mode) }

// flush returns once all that has reached the loop has been handled.
func (l *loop) flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return errClosed
	}
	done := make(chan struct{})
	l.flushes <- done
	l.ring()
	<-done
	return nil
}

func (l *loop) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	close(l.quit)
	l.ring()
	<-l.ended
	l.remove(l.bell)
	l.bell.Release()
	l.ref.Release()
}

// handles gives Go values numbers that C can keep, and pass to a callback.
type handles[T any] struct {
	mu     sync.Mutex
	last   uintptr
	values map[uintptr]*T
}

func (h *handles[T]) add(value *T) uintptr {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last++; h.values == nil {
		h.values = map[uintptr]*T{}
	}
	h.values[h.last] = value
	return h.last
}

func (h *handles[T]) get(handle uintptr) *T {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.values[handle]
}

func (h *handles[T]) remove(handle uintptr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.values, handle)
}
