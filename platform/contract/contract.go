// Package contract checks what callers rely on from any driver, against a window of its own. It
// runs in the tests, and on the person's computer as deskbridge doctor --self-test. Start with [Checks].
//
// Input is sent only once the pad is seen to have the focus, or to be under the pointer. What a driver's
// Limits rule out is checked to be refused.
package contract

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"reflect"
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/pad"
)

// Rig is where a check runs.
type Rig struct {
	// Open connects a new instance of the driver.
	Open func() (platform.Session, error)
	// Pad returns a command that calls pad.Main with the arguments.
	Pad func(arguments []string) *exec.Cmd
	// Patience is how long to wait for something that should happen at once.
	Patience time.Duration
}

// Check is one promise of a driver.
type Check struct {
	Topic, Name string
	// UsesClipboard says that it replaces what the clipboard holds.
	UsesClipboard bool

	run func(*stage)
}

// Checks lists them. The one that visits the corner is last, since a desktop may open something there.
func Checks() []Check {
	return []Check{
		{"capture", "capture shows each window where it is listed", false, captureShowsWindows},
		{"window", "a window's capture has its own pixels", false, windowCaptureIsItsOwn},
		{"arrange", "windows are arranged and closed", false, windowsAreArranged},
		{"pointer", "pointer events land on the point", false, pointerEventsLand},
		{"typing", "typed text arrives exactly", false, textArrives},
		{"chords", "chords arrive and leave nothing down", false, chordsArrive},
		{"changes", "a change is signalled", false, changeIsSignalled},
		{"clipboard", "the clipboard is copied to, read and written", true, clipboardWorks},
		{"elements", "elements are read and operated", false, elementsWork},
		{"ocr", "text is recognised", false, textIsRecognised},
		{"claim", "one Deskbridge holds the session", false, sessionIsClaimed},
		{"person", "only others' input is the person's", false, personIsToldApart},
	}
}

// broken ends a check.
type broken struct{ error }

// Run returns nil if the driver keeps the promise, and an error that wraps platform.ErrMissing if
// this system lacks what the check is about.
func (c Check) Run(ctx context.Context, rig Rig) (err error) {
	s := &stage{rig: rig, ctx: ctx}
	defer func() {
		for _, clean := range slices.Backward(s.cleaners) {
			clean()
		}
		fault := recover()
		if failure, ok := fault.(broken); ok {
			err = failure.error
		} else if fault != nil {
			err = fmt.Errorf("the driver crashed: %v", fault)
		}
	}()
	s.prepare()
	c.run(s)
	return nil
}

// stage is a driver with a pad in front of it.
type stage struct {
	platform.Session
	rig      Rig
	ctx      context.Context //nolint:containedctx // A stage lives for one check.
	cleaners []func()
	pad      *shown
	arranged bool // The pad has been given another place.

	mu     sync.Mutex
	person []platform.PersonEvent
}

// shown is a pad on screen.
type shown struct {
	*pad.Log
	pid int
}

func (s *stage) must(err error) {
	if err = errors.Join(err, s.ctx.Err()); err != nil {
		panic(broken{err})
	}
}

func (s *stage) expect(holds bool, format string, arguments ...any) {
	if !holds {
		s.must(fmt.Errorf(format, arguments...))
	}
}

func get[T any](value T, err error) T {
	if err != nil {
		panic(broken{err})
	}
	return value
}

func becomes[T any](s *stage, what string, want T, read func() T) {
	got := read()
	for deadline := time.Now().Add(s.rig.Patience); !reflect.DeepEqual(got, want) && time.Now().Before(deadline); got = read() {
		s.must(nil)
		time.Sleep(10 * time.Millisecond)
	}
	s.expect(reflect.DeepEqual(got, want), "%s: got %#v, and wanted %#v", what, got, want)
}

func (s *stage) open() platform.Session {
	session := get(s.rig.Open())
	s.cleaners = append(s.cleaners, session.Close)
	return session
}

func (s *stage) prepare() {
	s.Session = s.open()
	s.expect(!s.Locked(), "the screen counts as locked")
	s.must(s.WatchPerson(func(event platform.PersonEvent) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.person = append(s.person, event)
	}))
	s.Announce()
	s.pad = s.show(pad.Options{Class: "deskbridge.Pad", Area: image.Rect(100, 100, 700, 600)})
}

// fillsDisplay reports whether pads fill the primary display: where one cannot choose its place, only that makes it known.
func (s *stage) fillsDisplay() bool { return s.Limits().SingleApps != "" }

// limited ends a check of something that a limit rules out, once the calls have been refused.
func (s *stage) limited(why string, results ...error) {
	for _, err := range results {
		s.expect(errors.As(err, new(platform.Refusal)), "what the driver rules out gave %v, and no refusal", err)
	}
	s.must(platform.Refusal(why))
}

// show opens a pad, at an area of the primary display, and gives it the focus.
func (s *stage) show(options pad.Options) *shown {
	if s.fillsDisplay() {
		options.Area = image.Rectangle{}
	}
	options.Area = options.Area.Add(get(s.Displays())[0].Bounds.Min)
	command := s.rig.Pad(options.Arguments())
	log := pad.Listen(get(command.StdoutPipe()))
	s.must(command.Start())
	s.cleaners = append(s.cleaners, func() { _, _ = command.Process.Kill(), command.Wait() })
	p := &shown{log, command.Process.Pid}
	becomes(s, "the test window is listed", true, func() bool { return s.find(p, s.Windows).ID != 0 })
	s.focus(p)
	return p
}

// find returns a pad's window in a list, or an empty one.
func (s *stage) find(p *shown, list func() ([]platform.Window, error)) platform.Window {
	for _, window := range get(list()) {
		if window.PID == p.pid && window.Kind == platform.Normal {
			return window
		}
	}
	return platform.Window{}
}

// focus returns a pad's window, once it has the focus and has stopped moving.
func (s *stage) focus(p *shown) (window platform.Window) {
	var asked time.Time
	becomes(s, "the test window has the focus", true, func() bool {
		// Where windows cannot be arranged, it has the focus for being new. One that is still being minimised can lose it again.
		if s.Limits().Places == "" && !window.Focused && time.Since(asked) > 2*time.Second {
			if id := max(s.find(p, s.Windows).ID, s.find(p, s.HiddenWindows).ID); id != 0 {
				s.must(s.Activate(id))
				asked = time.Now()
			}
		}
		before := window
		time.Sleep(50 * time.Millisecond)
		window = s.find(p, s.Windows)
		return window.Focused && window.Bounds == before.Bounds && (!s.fillsDisplay() || s.arranged || window.Bounds.Size() == get(s.Displays())[0].Bounds.Size())
	})
	return window
}

func (s *stage) boundsOf(p *shown) image.Rectangle {
	if s.fillsDisplay() {
		return get(s.Displays())[0].Bounds
	}
	return s.find(p, s.Windows).Bounds
}

// inPad returns a point of the pad's Body, some way from its middle.
func (s *stage) inPad(dx, dy int) image.Point {
	bounds := s.boundsOf(s.pad)
	return bounds.Min.Add(bounds.Max).Div(2).Add(image.Pt(dx, dy))
}

// at moves a driver's pointer to a point of the pad, and then calls send.
func (s *stage) at(driver platform.Desktop, point image.Point, send func() error) {
	if s.fillsDisplay() {
		becomes(s, "the test window has the pointer", point.String(), func() string {
			s.must(driver.MovePointer(point)) // Again, while the window is still coming in.
			return s.pad.Hover()
		})
		if send != nil {
			s.must(send())
		}
		return
	}
	window := s.find(s.pad, s.Windows)
	s.must(driver.Hold(func() error {
		if under, err := driver.WindowAt(point); err != nil || under != window.ID {
			return errors.Join(err, errors.New("another window covers the test window"))
		}
		if err := driver.MovePointer(point); err != nil || send == nil {
			return err
		}
		return send()
	}))
}

// keys calls send while the pad has the focus, and waits until it has taken the keys.
func (s *stage) keys(send func() error) {
	window := s.find(s.pad, s.Windows)
	s.expect(window.Focused, "the test window has lost the focus")
	s.must(send())
	ctx, cancel := context.WithTimeout(s.ctx, s.rig.Patience)
	defer cancel()
	s.must(s.Drain(ctx, window.ID))
}

func (s *stage) press(chord platform.Chord) { s.keys(func() error { return s.Press(chord) }) }

func (s *stage) typeText(text string) {
	for rest := []rune(text); len(rest) > 0; {
		s.keys(func() error {
			count, err := s.Type(rest)
			rest = rest[count:]
			return err
		})
	}
	s.must(s.Release())
}
