package platformtest

import (
	"errors"
	"image"
	"slices"
	"sync"
	"testing"
	"time"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Stage is a driver under test, with a pad in front of it.
type Stage struct {
	*Session
	Desktop platform.Desktop
	Pad     *Pad

	mu     sync.Mutex
	person []platform.PersonEvent
}

// NewStage opens a pad in the session and starts to watch the person through the driver.
func NewStage(t testing.TB, session *Session, desktop platform.Desktop) *Stage {
	t.Helper()
	t.Cleanup(desktop.Close)
	s := &Stage{Session: session, Desktop: desktop, Pad: session.OpenPad()}
	require.NoError(t, desktop.WatchPerson(func(event platform.PersonEvent) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.person = append(s.person, event)
	}))
	return s
}

// TakePersonEvents returns what the driver has put down to the person since the last call.
func (s *Stage) TakePersonEvents() []platform.PersonEvent {
	require.NoError(s.t, s.Desktop.SyncPerson())
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.person
	s.person = nil
	return events
}

// Focused returns the window that has the focus.
func (s *Stage) Focused() platform.Window {
	windows, err := s.Desktop.Windows()
	require.NoError(s.t, err)
	index := slices.IndexFunc(windows, func(w platform.Window) bool { return w.Focused })
	require.GreaterOrEqual(s.t, index, 0, "no window has the focus")
	return windows[index]
}

// Type types all of the text, as the driver's contract prescribes.
func (s *Stage) Type(text string) {
	window := s.Focused().ID
	for rest := []rune(text); len(rest) > 0; {
		count, err := s.Desktop.Type(rest)
		require.NoError(s.t, err)
		require.NoError(s.t, s.Desktop.Drain(s.t.Context(), window))
		rest = rest[count:]
	}
	require.NoError(s.t, s.Desktop.Release())
}

// MixedText has the characters that typing most often gets wrong.
const MixedText = `plain <"ASCII"> & ~_|{}^'` + "`" + ` Éé ßñ 世界，。Привет ΣωΩ שלום e` + "\u0301 🌍👍🏽"

// Contract checks what callers rely on from any driver. open prepares a fresh stage.
func Contract(t *testing.T, open func(*testing.T) *Stage) {
	for name, check := range map[string]func(*testing.T, *Stage){
		"capture shows each window where it is listed": captureShowsWindows,
		"pointer events land on the point":             pointerEventsLand,
		"typed text arrives exactly":                   textArrives,
		"chords arrive and leave nothing down":         chordsArrive,
		"only others' input is the person's":           personIsToldApart,
		"a repaint is signalled":                       repaintIsSignalled,
		"a copy changes the clipboard serial":          copyChangesSerial,
	} {
		t.Run(name, func(t *testing.T) { check(t, open(t)) })
	}
}

func captureShowsWindows(t *testing.T, s *Stage) {
	cover := s.OpenWindow("test.Cover", image.Rect(900, 500, 1300, 800), "#ff8000")
	inside := image.Pt(1000, 700)
	displays, err := s.Desktop.Displays()
	require.NoError(t, err)
	assert.Equal(t, image.Rect(0, 0, ScreenWidth, ScreenHeight), displays[0].Bounds)

	Becomes(t, [3]byte{0x00, 0x80, 0xff}, func() [3]byte {
		pixels, err := s.Desktop.Capture(image.Rectangle{Min: inside, Max: inside.Add(image.Pt(7, 5))})
		require.NoError(t, err)
		return [3]byte(pixels.Row(4)[6*platform.BytesPerPixel:])
	})
	windows, err := s.Desktop.Windows()
	require.NoError(t, err)
	windows = slices.DeleteFunc(windows, func(w platform.Window) bool { return !inside.In(w.Frame) })
	require.Len(t, windows, 2)
	assert.Equal(t, []any{PadClass, s.Pad.Process.Pid, false}, []any{windows[0].Class, windows[0].PID, windows[0].Focused})
	assert.Equal(t, []any{"test.Cover", cover.Process.Pid, true}, []any{windows[1].Class, windows[1].PID, windows[1].Focused})
	assert.True(t, slices.ContainsFunc(windows[1].Opaque, inside.In))
	top, err := s.Desktop.WindowAt(inside)
	require.NoError(t, err)
	assert.Equal(t, windows[1].ID, top)
}

func pointerEventsLand(t *testing.T, s *Stage) {
	d := s.Desktop
	at := func(x, y int, send func() error) {
		require.NoError(t, d.Hold(func() error { return errors.Join(d.MovePointer(image.Pt(x, y)), send()) }))
	}
	at(500, 400, func() error { return d.Click(platform.Left) })
	at(500, 400, func() error { return d.Scroll(-1, 2) })
	at(550, 400, func() error { return d.PressButton(platform.Left) })
	at(600, 450, func() error { return nil })
	Eventually(t, "the drag", func() bool {
		now, held, err := d.Pointer()
		return err == nil && held && now == image.Pt(600, 450)
	})
	require.NoError(t, d.Release())
	Becomes(t, []string{
		"press 1 at 500,400", "release 1 at 500,400", "scroll down", "scroll down", "scroll left",
		"press 1 at 550,400", "release 1 at 600,450",
	}, s.Pad.Events)
}

func textArrives(t *testing.T, s *Stage) {
	text := []rune(MixedText)
	for character := '一'; character < '一'+300; character++ {
		text = append(text, character)
	}
	s.Type(string(text))
	Becomes(t, string(text), s.Pad.Body)
}

func chordsArrive(t *testing.T, s *Stage) {
	for _, chord := range []platform.Chord{{Shortcut: true, Shift: true, Key: "z"}, {Shift: true, Key: platform.KeyLeft}, {Key: platform.KeyEnd}} {
		require.NoError(t, s.Desktop.Press(chord))
	}
	s.Type("a")
	Becomes(t, []string{"ctrl+shift+Z", "shift+Left", "End", "a"}, s.Pad.Keys)
}

func personIsToldApart(t *testing.T, s *Stage) {
	require.NoError(t, s.Desktop.MovePointer(image.Pt(0, 0)))
	require.NoError(t, s.Desktop.MovePointer(image.Pt(500, 400)))
	require.NoError(t, s.Desktop.Click(platform.Left))
	require.NoError(t, s.Desktop.Scroll(0, 3))
	s.Type(MixedText)
	assert.Empty(t, s.TakePersonEvents())

	atCorner := func(event platform.PersonEvent) bool { return event.AtCorner }
	for _, deed := range [][]string{{"key", "x"}, {"click", "1"}, {"mousemove", "700", "500"}, {"mousemove_relative", "3", "3"}} {
		s.Person(deed...)
		events := s.TakePersonEvents()
		assert.NotEmpty(t, events, deed)
		assert.False(t, slices.ContainsFunc(events, atCorner), deed)
	}
	s.Person("mousemove", "0", "0", "mousemove", "700", "500")
	assert.True(t, slices.ContainsFunc(s.TakePersonEvents(), atCorner))
}

func repaintIsSignalled(t *testing.T, s *Stage) {
	painted, stop, err := s.Desktop.WatchPaint()
	require.NoError(t, err)
	defer stop()
	for range 2 {
		Eventually(t, "the screen to rest", func() bool { return !signalsWithin(painted, 200*time.Millisecond) })
		s.Type("x")
		assert.True(t, signalsWithin(painted, Patience))
	}
}

func copyChangesSerial(t *testing.T, s *Stage) {
	serial := func() uint64 {
		require.NoError(t, s.Desktop.Drain(t.Context(), s.Focused().ID))
		serial, err := s.Desktop.ClipboardSerial()
		require.NoError(t, err)
		return serial
	}
	before := serial()
	s.Type("copy me")
	require.NoError(t, s.Desktop.Press(platform.Chord{Shortcut: true, Key: "a"}))
	assert.Equal(t, before, serial(), "selecting is not copying")
	require.NoError(t, s.Desktop.Press(platform.Chord{Shortcut: true, Key: "c"}))
	assert.NotEqual(t, before, serial())
}
