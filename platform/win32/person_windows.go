package win32

import (
	"errors"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"

	"golang.org/x/sys/windows"
)

// person hears all input through low-level hooks. The whole desktop waits for those, so they only
// take notes, which another goroutine passes on.
type person struct {
	mark   uint32
	thread *pump

	// These belong to the thread.
	hooks     []uintptr
	installed time.Time
	at        point

	heard atomic.Uint32 // The tick count of the last event, ours or not.

	mu      sync.Mutex
	pending platform.PersonEvent
	noted   chan struct{}

	syncing sync.Mutex
	synced  chan struct{}

	reporting sync.Mutex
	report    func(platform.PersonEvent)
}

var people perThread[*person]

var onKey = windows.NewCallback(func(code, kind uintptr, event *struct { // KBDLLHOOKSTRUCT
	key, scan, flags, time uint32
	extra                  uintptr
},
) uintptr {
	const released = 0x80
	if int32(code) == 0 {
		stop := event.key == keyEscape && event.flags&released == 0 && isDown(keyControl) && isDown(keyAlt) && isDown(keyShift)
		people.get().hear(event.extra, platform.PersonEvent{Time: time.Now(), StopKeys: stop})
	}
	return user32.call("CallNextHookEx", 0, code, kind, event)
})

var onPointer = windows.NewCallback(func(code, kind uintptr, event *struct { // MSLLHOOKSTRUCT
	at                point
	data, flags, time uint32
	extra             uintptr
},
) uintptr {
	const moved = 0x200
	if p := people.get(); int32(code) == 0 {
		mark := event.extra
		if kind == moved && event.at == p.at { // Programs send these to have the pointer's shape chosen again.
			mark = uintptr(p.mark)
		}
		p.at = event.at
		p.hear(mark, platform.PersonEvent{Time: time.Now(), AtCorner: kind == moved && reachesCorner(event.at.image())})
	}
	return user32.call("CallNextHookEx", 0, code, kind, event)
})

// reachesCorner takes a point that has not yet been kept inside the displays. The primary one starts at 0, 0.
func reachesCorner(at image.Point) bool {
	return image.Pt(max(at.X, 0), max(at.Y, 0)).In(platform.Corner(image.Rectangle{})) &&
		user32.call("MonitorFromPoint", packed(at), nearestMonitor) == user32.call("MonitorFromPoint", 0, primaryMonitor)
}

func ticks() uint32 { return uint32(kernel32.call("GetTickCount")) }

func (p *person) hear(mark uintptr, event platform.PersonEvent) {
	if p.heard.Store(ticks()); mark == uintptr(p.mark) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = platform.PersonEvent{Time: event.Time, AtCorner: event.AtCorner || p.pending.AtCorner, StopKeys: event.StopKeys || p.pending.StopKeys}
	select {
	case p.noted <- struct{}{}:
	default:
	}
}

func (p *person) passOn() {
	p.reporting.Lock()
	defer p.reporting.Unlock()
	p.mu.Lock()
	event := p.pending
	p.pending = platform.PersonEvent{}
	p.mu.Unlock()
	if !event.Time.IsZero() {
		p.report(event)
	}
}

func (p *person) install() error {
	const keyboard, mouse = 13, 14
	module := kernel32.call("GetModuleHandleW", 0)
	hooks := []uintptr{user32.call("SetWindowsHookExW", keyboard, onKey, module, 0), user32.call("SetWindowsHookExW", mouse, onPointer, module, 0)}
	if hooks[0] == 0 || hooks[1] == 0 {
		unhook(hooks)
		return errors.New("the pointer and keyboard cannot be watched")
	}
	unhook(p.hooks)
	p.hooks, p.installed = hooks, time.Now()
	return nil
}

func unhook(hooks []uintptr) {
	for _, hook := range hooks {
		user32.call("UnhookWindowsHookEx", hook)
	}
}

// renewal is how long hooks are trusted: Windows silently removes one that has been slow.
const renewal = 5 * time.Second

// catchUp asks the system when the last input was, since hooks miss what goes to an elevated window.
func (p *person) catchUp() {
	last := struct{ size, ticks uint32 }{size: 8} // LASTINPUTINFO
	if user32.is("GetLastInputInfo", &last) {
		if age, missed := unheard(p.heard.Load(), last.ticks, ticks()); missed {
			p.hear(0, platform.PersonEvent{Time: time.Now().Add(-age)})
		}
	}
	if time.Since(p.installed) > renewal {
		_ = p.install() // The old ones stay.
	}
	p.synced <- struct{}{}
}

// WatchPerson implements [platform.Input].
func (d *Desktop) WatchPerson(fn func(platform.PersonEvent)) error {
	p := &d.person
	user32.call("GetCursorPos", &p.at)
	p.heard.Store(ticks())
	p.mark, p.report, p.noted, p.synced = d.mark, fn, make(chan struct{}, 1), make(chan struct{}, 1)
	thread, err := startPump(func() (func(), error) {
		forget := people.set(p)
		return func() { unhook(p.hooks); forget(); close(p.noted) }, p.install()
	}, p.catchUp)
	if err != nil {
		return err
	}
	p.thread = thread
	d.atClose(thread.stop)
	go func() {
		for range p.noted {
			p.passOn()
		}
	}()
	return nil
}

// SyncPerson implements [platform.Input].
func (d *Desktop) SyncPerson() error {
	p, unwatched := &d.person, errors.New("the person's input is not being watched")
	p.syncing.Lock()
	defer p.syncing.Unlock()
	if p.thread == nil || p.thread.poke() != nil {
		return unwatched
	}
	select {
	case <-p.synced:
		p.passOn()
		return nil
	case <-p.thread.ended:
		return unwatched
	}
}
