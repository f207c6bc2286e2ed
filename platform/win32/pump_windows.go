package win32

import (
	"runtime"
	"sync"

	"golang.org/x/sys/windows"
)

// pump is a thread with a message loop, inside which the system calls its hooks.
type pump struct {
	thread uint32
	ended  chan struct{}
	stop   func()
}

// message is a MSG.
type message struct {
	_    uintptr
	kind uint32
	_    [2]uintptr
	_    [4]uint32
}

// The messages.
const nullMessage, closeMessage, quitMessage, pokeMessage = 0, 0x10, 0x12, 0x8000

// startPump calls install on a new thread, and there calls poked after each poke.
func startPump(install func() (remove func(), err error), poked func()) (*pump, error) {
	p, started := &pump{ended: make(chan struct{})}, make(chan error)
	p.stop = sync.OnceFunc(func() {
		user32.call("PostThreadMessageW", p.thread, quitMessage, 0, 0)
		<-p.ended
	})
	go func() {
		runtime.LockOSThread() // Never unlocked, so that the thread and its queue end here.
		defer close(p.ended)
		var next message
		user32.call("PeekMessageW", &next, 0, 0, 0, 0) // This makes the queue.
		p.thread = windows.GetCurrentThreadId()
		remove, err := install()
		if started <- err; err != nil {
			return
		}
		defer remove()
		for user32.number("GetMessageW", &next, 0, 0, 0) > 0 {
			if next.kind == pokeMessage && poked != nil {
				poked()
			}
		}
	}()
	return p, <-started
}

func (p *pump) poke() error { return user32.do("PostThreadMessageW", p.thread, pokeMessage, 0, 0) }

// perThread gives a hook's callback, which is passed nothing of ours, the value of its thread.
type perThread[T any] struct{ values sync.Map }

func (p *perThread[T]) set(value T) (forget func()) {
	thread := windows.GetCurrentThreadId()
	p.values.Store(thread, value)
	return func() { p.values.Delete(thread) }
}

func (p *perThread[T]) get() T {
	stored, _ := p.values.Load(windows.GetCurrentThreadId())
	value, _ := stored.(T)
	return value
}
