//go:build linux

package e2e

import (
	"context"
	"image"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/platformtest"
	"deskbridge/platform/x11"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stopping is a busy bridge that sends input, and a person who watches the X server.
type stopping struct {
	*script
	pad    *platformtest.Pad
	person *x11.Desktop
	last   atomic.Pointer[time.Time] // Of the events that the person did not send.
	window *page                     // Nil for the bridge in a terminal.
	tray   *panel
}

// stopPlace is where the person can stop. Its aim returns the act itself, with nothing left to look up.
type stopPlace struct {
	name     string
	inWindow bool
	aim      func(*stopping) (stop func())
}

var stopPlaces = []stopPlace{
	{"ctrl+c", false, func(s *stopping) func() { return func() { s.bridge.press("\x03") } }},
	{"command", false, func(s *stopping) func() { return func() { s.succeed("stop") } }},
	{"route", false, func(s *stopping) func() {
		return func() { s.send(s.t.Context(), "POST", "/api/v1/remote/stop", "{}") }
	}},
	{"shortcut", false, func(s *stopping) func() {
		return func() {
			require.NoError(s.t, s.person.Press(platform.Chord{Control: true, Alt: true, Shift: true, Key: platform.KeyEscape}))
		}
	}},
	{"corner", false, func(s *stopping) func() { return func() { require.NoError(s.t, s.person.MovePointer(image.Point{})) } }},
	// The pointer on its way to the button would interrupt the input first, and hide a slow button.
	{"button", true, func(s *stopping) func() { return s.window.presser("Stop") }},
	{"tray", true, func(s *stopping) func() { return s.tray.chooser("Stop") }},
}

func newStopping(t testing.TB, inWindow bool) *stopping {
	c := newComputer(t)
	s := &stopping{script: &script{computer: c}, pad: c.session.OpenPad()}
	c.succeed("server", "local")
	c.succeed(append([]string{"access", "--for", "local", "--allow-app", screen}, padGrant...)...)
	var err error
	s.person, err = x11.Open(c.session.Display)
	require.NoError(t, err)
	t.Cleanup(s.person.Close)
	require.NoError(t, s.person.WatchPerson(func(event platform.PersonEvent) { s.last.Store(&event.Time) }))
	if inWindow {
		s.tray = c.showTray()
		s.window = c.openWindow()
		s.window.presser("Start")()
	}
	return s
}

// load keeps four clients taking pictures, and one silent on the socket that deskbridge stop uses.
func (s *stopping) load() (end func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for served := true; served; {
				served = s.send(ctx, "POST", "/api/v1/commands", encode(object{"name": "screen.capture", "args": object{"app": screen}})).Get("ok").Bool()
			}
		})
	}
	silent, err := net.Dial("unix", filepath.Join(s.storage, "bridge.sock"))
	require.NoError(s.t, err)
	return func() {
		cancel()
		clients.Wait()
		_ = silent.Close()
	}
}

var (
	toPad         = object{"app": platformtest.PadClass}
	endlessDrags  = slices.Repeat([]object{step("mouse.drag", with(longDrag, toPad))}, 60)
	endlessTyping = slices.Repeat([]object{step("keyboard.type", with(toPad, object{"text": strings.Repeat("stop ", 2000)}))}, 6)
)

// stop ends a run that has been sending input for a while. It returns how long after that the last event came.
func (s *stopping) stop(place stopPlace, input []object, after time.Duration) time.Duration {
	if s.window == nil {
		s.bridge = s.run("--allow-control", "--log-level", "ERROR")
	} else {
		s.window.presser("Grant Control")()
		s.window.find("Revoke Control")
	}
	s.discover()
	stop := place.aim(s)
	endLoad := s.load()
	s.last.Store(nil)
	running := s.later(control, steps(input...))
	platformtest.Eventually(s.t, "input", func() bool { return s.last.Load() != nil })
	time.Sleep(after)
	stopped := time.Now()
	stop()
	reply := <-running
	require.NoError(s.t, s.person.SyncPerson())
	took := max(0, s.last.Load().Sub(stopped))
	endLoad()

	assert.Regexp(s.t, `"(stopped|server_stopped|emergency_stop)"`, reply.Get("data.steps.#.error.code").Raw, place.name)
	platformtest.Eventually(s.t, "no button or key to be down", func() bool {
		_, held, err := s.person.Pointer()
		return err == nil && !held
	})
	switch {
	case s.window != nil:
		s.window.presser("Resume")()
	case place.name == "corner": // It ends control, and leaves the bridge running.
		s.succeed("stop")
		fallthrough
	default:
		assert.Equal(s.t, 0, s.bridge.wait())
	}
	return took
}

func TestEachPlaceToStopEndsInputUnderLoad(t *testing.T) {
	for _, inWindow := range []bool{false, true} {
		t.Run(map[bool]string{false: "terminal", true: "window"}[inWindow], func(t *testing.T) {
			t.Parallel()
			s := newStopping(t, inWindow)
			for _, place := range stopPlaces {
				if place.inWindow == inWindow {
					s.stop(place, endlessDrags, 50*time.Millisecond)
				}
			}
		})
	}
}

// BenchmarkStop times from the person's act to the last event that the X server gets from the bridge.
func BenchmarkStop(b *testing.B) {
	for _, place := range stopPlaces {
		for _, kind := range []string{"drag", "typing"} {
			b.Run(place.name+"/"+kind, func(b *testing.B) {
				s := newStopping(b, place.inWindow)
				var samples []time.Duration
				for b.Loop() {
					after := time.Duration(100+7*len(samples)) * time.Millisecond // So that it meets each phase of the input.
					samples = append(samples, s.stop(place, map[string][]object{"drag": endlessDrags, "typing": endlessTyping}[kind], after))
				}
				slices.Sort(samples)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(samples[len(samples)/2].Seconds()*1000, "median-ms")
				b.ReportMetric(samples[len(samples)-1].Seconds()*1000, "worst-ms")
			})
		}
	}
}

// presser returns what presses a button of the page as a screen reader does, with no pointer.
func (p *page) presser(name string) (press func()) {
	p.t.Helper()
	p.find(name)
	widgets := p.widgets()
	node := widgets[slices.IndexFunc(widgets, usableAs(name))].node
	return func() {
		require.NoError(p.t, p.bus.Object(node.Owner, node.Path).Call("org.a11y.atspi.Action.DoAction", 0, int32(0)).Err)
	}
}
