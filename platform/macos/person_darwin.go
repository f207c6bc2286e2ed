package macos

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego"
)

// person tells the person's input from ours, which carries a tag. Its tap only listens, so that a
// Deskbridge that stalls can never hold up their pointer or keyboard.
type person struct {
	tag    int64
	loop   *loop
	handle uintptr
	report atomic.Pointer[func(platform.PersonEvent)]

	acts     atomic.Uint64 // Counts their events.
	lastSeen atomic.Int64  // When anyone last acted, in nanoseconds since began.
	echoes   chan struct{} // One for each event of ours that has come by.

	mu  sync.Mutex
	tap object
}

// Values of CGEventTapLocation, CGEventTapOptions, CGEventField and CGEventSourceStateID.
const (
	atDevices, atSession = 0, 1
	listenOnly           = 1

	fieldClicks, fieldDeltaX, fieldDeltaY, fieldKeyCode, fieldTag = 1, 4, 5, 9, 42

	sessionState, deviceState = 0, 1
)

// maxEchoes is more than one call sends.
const maxEchoes = 1024

var (
	began       = time.Now()
	persons     handles[person]
	tapCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_ uintptr, kind uint32, event object, handle uintptr) object {
			if p := persons.get(handle); p != nil {
				p.see(kind, event)
			}
			return event
		})
	})
	errUnwatched = errors.New("macOS does not report the person's input; in System Settings > Privacy & Security, allow Input Monitoring for the program that has Accessibility, then reopen it")
)

func watchPerson() (*person, error) {
	var random [8]byte
	rand.Read(random[:])
	p := &person{tag: int64(binary.LittleEndian.Uint64(random[:]) | 1), loop: newLoop(), echoes: make(chan struct{}, maxEchoes)}
	p.handle = persons.add(p)
	const first = 0 // kCGHeadInsertEventTap
	var source object
	if p.tap = sys.CGEventTapCreate(atSession, first, listenOnly, rules.InputEvents, tapCallback(), p.handle); p.tap != 0 && tapsSeeKeys() {
		source = sys.CFMachPortCreateRunLoopSource(0, p.tap, 0).Own()
	}
	if source == 0 {
		p.close()
		return nil, errUnwatched
	}
	p.loop.add(source)
	return p, nil
}

// tapInformation is CGEventTapInformation.
type tapInformation struct {
	_       [4]uint32 // Its id, location and options, and padding.
	mask    uint64
	process int32
	_       [5]uint32 // The tapped process, whether it is enabled, and three latencies.
}

// tapsSeeKeys is needed because the system takes keys out of a tap's mask rather than refuse the tap.
func tapsSeeKeys() bool {
	const maxTaps = 512
	taps, count := make([]tapInformation, maxTaps), uint32(0)
	return sys.CGGetEventTapList(maxTaps, taps, &count) == 0 && slices.ContainsFunc(taps, func(t tapInformation) bool {
		return int(t.process) == os.Getpid() && t.mask&rules.InputEvents == rules.InputEvents
	})
}

func (p *person) see(kind uint32, event object) {
	const disabledByTimeout = 0xfffffffe // The one type above it is kCGEventTapDisabledByUserInput.
	switch {
	case kind >= disabledByTimeout:
		_ = p.revive() // SyncPerson reports a tap that stays off.
	case sys.CGEventGetIntegerValueField(event, fieldTag) == p.tag:
		select {
		case p.echoes <- struct{}{}:
		default:
		}
	default:
		code := uint16(sys.CGEventGetIntegerValueField(event, fieldKeyCode))
		p.tell(rules.PersonEvent(kind, sys.CGEventGetLocation(event), code, sys.CGEventGetFlags(event), time.Now()))
	}
}

func (p *person) tell(event platform.PersonEvent) {
	p.acts.Add(1)
	p.lastSeen.Store(int64(time.Since(began)))
	if report := p.report.Load(); report != nil {
		(*report)(event)
	}
}

// revive turns the tap on again if the system has turned it off. What was missed counts as the person's.
func (p *person) revive() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tap == 0 {
		return errClosed
	}
	if sys.CGEventTapIsEnabled(p.tap) {
		return nil
	}
	sys.CGEventTapEnable(p.tap, true)
	if p.tell(platform.PersonEvent{Time: time.Now()}); !sys.CGEventTapIsEnabled(p.tap) {
		return errUnwatched
	}
	return nil
}

// echoLimit is how long events get to come by. A system shortcut, or a key during secure input, never does.
const echoLimit = 100 * time.Millisecond

// post sends events, and waits until the system has taken them.
func (p *person) post(events []object) {
	for len(p.echoes) > 0 {
		<-p.echoes
	}
	for _, event := range events {
		sys.CGEventPost(atDevices, event)
	}
	p.lastSeen.Store(int64(time.Since(began)))
	limit := time.After(echoLimit)
	for range events {
		select {
		case <-p.echoes:
		case <-limit:
			return
		}
	}
}

func (d *desktop) WatchPerson(fn func(platform.PersonEvent)) error {
	d.person.report.Store(&fn)
	return d.SyncPerson()
}

// SyncPerson sends no event of its own as a marker: that would keep an idle screen from locking.
func (d *desktop) SyncPerson() error {
	defer cocoa.Pool()()
	p := d.person
	if err := errors.Join(p.revive(), p.loop.flush()); err != nil {
		return err
	}
	if secureInput() { // Taps get no keys then, but the time of the last one is still told.
		idle := sys.CGEventSourceSecondsSinceLastEventType(deviceState, rules.KeyDown)
		if idle < (time.Since(began) - time.Duration(p.lastSeen.Load()) - echoLimit).Seconds() {
			p.tell(platform.PersonEvent{Time: time.Now()})
		}
	}
	return nil
}

var secureInputMu sync.Mutex // The call is not thread safe.

// secureInput reports whether a password field, or a terminal set to do so, is hiding keys from taps.
func secureInput() bool {
	secureInputMu.Lock()
	defer secureInputMu.Unlock()
	return sys.IsSecureEventInputEnabled()
}

func (p *person) close() {
	p.loop.close()
	persons.remove(p.handle)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tap != 0 {
		sys.CFMachPortInvalidate(p.tap)
		p.tap.Release()
		p.tap = 0
	}
}
