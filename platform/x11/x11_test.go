//go:build linux

package x11

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"deskbridge/platform"
	"deskbridge/platform/contract"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func stage(t *testing.T) *platformtest.Stage {
	session := platformtest.NewSession(t)
	desktop, err := Open(session.Display)
	require.NoError(t, err)
	return platformtest.NewStage(t, session, desktop)
}

func TestTypingIsExactOnAnyLayoutAndLeavesItAsItWas(t *testing.T) {
	const probeKey, capsLock, numLock = 24, 66, 77
	for name, test := range map[string]struct {
		layout  []string
		presses []byte // What the person pressed before.
		probe   string // What the top row's first letter key types, before and after.
	}{
		"German":              {layout: []string{"de"}, probe: "q"},
		"French":              {layout: []string{"fr"}, probe: "a"},
		"Dvorak":              {layout: []string{"us", "-variant", "dvorak"}, probe: "'"},
		"dead keys":           {layout: []string{"us", "-variant", "intl"}, probe: "q"},
		"Russian alone":       {layout: []string{"ru"}, probe: "й"},
		"second group active": {layout: []string{"us,ru", "-option", "grp:caps_toggle"}, presses: []byte{capsLock}, probe: "й"},
		"Caps and Num Lock":   {layout: []string{"fr"}, presses: []byte{capsLock, numLock}, probe: "A"},
	} {
		t.Run(name, func(t *testing.T) {
			s := stage(t)
			s.Run("setxkbmap", test.layout...)
			in := &s.Desktop.(*Desktop).input
			press := func(keycode byte) {
				require.NoError(t, in.send(in.event(in.event(nil, 2, keycode), 3, keycode)))
			}
			for _, keycode := range test.presses {
				press(keycode)
			}
			press(probeKey)
			before := s.Run("xmodmap", "-pke")

			s.Type(contract.MixedText)
			press(probeKey)
			platformtest.Becomes(t, test.probe+contract.MixedText+test.probe, s.Pad.Body)

			require.NoError(t, s.Desktop.Press(platform.Chord{Shortcut: true, Key: "a"}))
			require.NoError(t, s.Desktop.Drain(t.Context(), s.Focused().ID))
			s.Type("z")
			platformtest.Becomes(t, "z", s.Pad.Body)
			assert.Equal(t, before, s.Run("xmodmap", "-pke"))
		})
	}
}

func TestAskingWhoHasTheKeyboardDisturbsNoFocus(t *testing.T) {
	s := stage(t)
	other, err := xgb.NewConnDisplay(s.Display)
	require.NoError(t, err)
	defer other.Close()
	root := xproto.Setup(other).DefaultScreen(other).Root
	require.NoError(t, xproto.ChangeWindowAttributesChecked(other, xproto.Window(s.Focused().ID), xproto.CwEventMask, []uint32{xproto.EventMaskFocusChange}).Check())
	taken, err := s.Desktop.KeyboardTaken()
	require.NoError(t, err)
	assert.False(t, taken)
	other.Sync()
	event, _ := other.PollForEvent()
	assert.Nil(t, event)

	_, err = xproto.GrabKeyboard(other, false, root, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
	require.NoError(t, err)
	event, _ = other.PollForEvent()
	assert.IsType(t, xproto.FocusOutEvent{}, event)
	taken, err = s.Desktop.KeyboardTaken()
	require.NoError(t, err)
	assert.True(t, taken)
}

func TestInputGoesOnInAHoldThatBeganDuringAQuestion(t *testing.T) {
	d, err := Open(platformtest.NewServer(t))
	require.NoError(t, err)
	var moves atomic.Int32
	const wanted = 3000
	var working sync.WaitGroup
	for range 2 {
		working.Go(func() {
			for err := error(nil); err == nil && moves.Load() < wanted; {
				_, _, err = d.Pointer()
			}
		})
	}
	working.Go(func() {
		for moves.Load() < wanted && d.Hold(func() error { return d.MovePointer(image.Pt(100, 100)) }) == nil {
			moves.Add(1)
		}
	})
	platformtest.Becomes(t, wanted, moves.Load)
	working.Wait()
	d.Close()
}

func TestHoldIsTakenAnewWhenTheServerSetsInputAside(t *testing.T) {
	d, err := Open(platformtest.NewServer(t))
	require.NoError(t, err)
	const noOperation, wanted = 127, 20
	var moves atomic.Int32
	go func() {
		for err := error(nil); err == nil && moves.Load() < wanted; moves.Add(1) {
			// The server is still reading these when the grab comes.
			_, err = d.input.socket.conn.Write(bytes.Repeat(request(noOperation, 0), 2_000_000))
			assert.NoError(t, cmp.Or(err, d.Hold(func() error { return d.MovePointer(image.Pt(100, 100)) })))
		}
	}()
	platformtest.Becomes(t, wanted, moves.Load)
	d.Close()
}

func TestLeftHandedMouseStillSelects(t *testing.T) {
	s := stage(t)
	require.NoError(t, s.Desktop.MovePointer(image.Pt(500, 400)))
	s.Run("xmodmap", "-e", "pointer = 3 2 1")
	require.NoError(t, s.Desktop.Click(platform.Left))
	platformtest.Becomes(t, []string{"press 1 at 500,400", "release 1 at 500,400"}, s.Pad.Events)
}

func TestPrimaryDisplayNeedNotBeAtTheOrigin(t *testing.T) {
	s := stage(t)
	s.Run("xrandr", "--setmonitor", "left", "960/254x1080/285+0+0", "screen")
	s.Run("xrandr", "--setmonitor", "*right", "960/254x1000/285+960+80", "none")
	displays, err := s.Desktop.Displays()
	require.NoError(t, err)
	require.Len(t, displays, 2)
	assert.Equal(t, image.Rect(960, 80, 1920, 1080), displays[0].Bounds)

	s.Person("mousemove", "0", "0")
	assert.False(t, s.TakePersonEvents()[0].AtCorner)
	s.Person("mousemove", "960", "80")
	assert.True(t, s.TakePersonEvents()[0].AtCorner)
}

func TestClaimUndoesWhatAKilledDriverLeft(t *testing.T) {
	s := stage(t)
	d := s.Desktop.(*Desktop)
	s.Type("a")
	before := s.Run("xmodmap", "-pke")
	require.NoError(t, d.MovePointer(image.Pt(500, 400)))
	require.NoError(t, d.PressButton(platform.Left))
	_, err := d.Type([]rune("世界"))
	require.NoError(t, err)
	require.NotEqual(t, before, s.Run("xmodmap", "-pke"))
	d.input.button, d.input.lentKeys = 0, nil

	require.NoError(t, d.Claim("the next one"))
	platformtest.Becomes(t, []string{"press 1 at 500,400", "release 1 at 500,400"}, s.Pad.Events)
	assert.Equal(t, before, s.Run("xmodmap", "-pke"))
	assert.EqualError(t, d.Claim("another"), "this graphical session is held by the next one; stop that one first")
}

func TestServerThatDemandsACookie(t *testing.T) {
	authority := filepath.Join(t.TempDir(), "authority")
	entry := "\xff\xff\x00\x00\x00\x00\x00\x12" + cookieScheme + "\x00\x10" + strings.Repeat("k", 16)
	require.NoError(t, os.WriteFile(authority, []byte(entry), 0o600))
	display := platformtest.NewServer(t, "-auth", authority)

	t.Setenv("XAUTHORITY", os.DevNull)
	_, err := Open(display)
	require.ErrorIs(t, err, platform.ErrNoDesktop)

	t.Setenv("XAUTHORITY", authority)
	desktop, err := Open(display)
	require.NoError(t, err)
	defer desktop.Close()
	require.NoError(t, desktop.MovePointer(image.Pt(5, 6)))
	at, _, err := desktop.Pointer()
	require.NoError(t, err)
	assert.Equal(t, image.Pt(5, 6), at)
}

func FuzzParseKeymap(f *testing.F) {
	reply := make([]byte, 40)
	reply[15], reply[17], reply[20] = 1, 8, 1
	f.Add(append(reply, 1, 0, 0, 0, 2, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 0, 'a', 0, 0, 0, 'A', 0, 0, 0))
	f.Fuzz(func(t *testing.T, reply []byte) {
		layout, err := parseKeymap(reply)
		if err != nil {
			return
		}
		require.Len(t, layout.keys, int(reply[20]))
		for _, k := range layout.keys {
			for group := range byte(4) {
				k.symbol(group, 1)
			}
		}
	})
}

func FuzzFindCookie(f *testing.F) {
	f.Add([]byte("\xff\xff\x00\x00\x00\x011\x00\x12" + cookieScheme + "\x00\x02ab"))
	f.Fuzz(func(t *testing.T, authority []byte) {
		assert.Contains(t, string(authority), string(findCookie(authority, 1)))
	})
}

func TestWindowCaptureHoldsNothingThatItsProgramDidNotPaint(t *testing.T) {
	const white, untouched = 0xff, 0x80
	for name, test := range map[string]struct {
		compositor, hung, uncovered bool
		want                        byte
	}{
		"covered":                      {want: white},
		"covered, with a compositor":   {compositor: true, want: white},
		"hung under the cover":         {hung: true, want: untouched},
		"hung, and the cover has gone": {hung: true, uncovered: true, want: untouched},
	} {
		t.Run(name, func(t *testing.T) {
			s := stage(t)
			d, pad := s.Desktop.(*Desktop), s.Focused()
			if test.compositor {
				platformtest.Start(t, s.Command("xcompmgr"))
				platformtest.Eventually(t, "the compositor", func() bool {
					owner, err := xproto.GetSelectionOwner(d.conn, d.atoms.compositor).Reply()
					return err == nil && owner.Owner != 0
				})
			}
			spot := image.Rect(600, 500, 601, 501)
			cover := s.OpenWindow("test.Cover", spot.Inset(-150), "black")
			platformtest.Eventually(t, "the cover", func() bool {
				pixels, err := d.Capture(spot)
				return err == nil && pixels.Data[0] == 0
			})
			limit := platformtest.Patience
			if test.hung {
				require.NoError(t, s.Pad.Process.Signal(syscall.SIGSTOP))
				limit = 300 * time.Millisecond
			}
			if test.uncovered {
				s.Person("windowunmap", "--sync", cover.Window)
			}
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			canvas := platform.Pixels{Data: []byte{untouched, 0, 0, 0}, Width: 1, Height: 1, Stride: 4}
			require.NoError(t, d.CaptureWindow(ctx, pad, canvas, spot))
			assert.Equal(t, test.want, canvas.Data[0])
		})
	}
}
