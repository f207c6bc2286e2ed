package contract

import (
	"bytes"
	"errors"
	"image"
	"math"
	"slices"
	"strings"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/pad"
)

// isOrange allows for a display's colour profile.
func isOrange(pixel []byte) bool {
	return pixel[0] < 0x60 && pixel[1] > 0x60 && pixel[1] < 0xb0 && pixel[2] > 0xd0
}

// cover puts an orange window over a part of the pad, and returns a point of both.
func (s *stage) cover() (*shown, image.Point) {
	cover := s.show(pad.Options{Class: "deskbridge.Cover", Area: image.Rect(450, 350, 850, 650), Colour: "#ff8000"})
	both := s.boundsOf(cover).Intersect(s.boundsOf(s.pad))
	s.expect(!both.Empty(), "the test windows were not put where they asked to be")
	inside := both.Min.Add(both.Max).Div(2)
	becomes(s, "the screen shows the orange window", true, func() bool {
		pixels := get(s.Capture(image.Rectangle{inside, inside.Add(image.Pt(7, 5))}))
		return isOrange(pixels.Row(pixels.Height - 1)[(pixels.Width-1)*platform.BytesPerPixel:])
	})
	return cover, inside
}

func captureShowsWindows(s *stage) {
	cover, inside := s.cover()
	display := get(s.Displays())[0]
	whole := get(s.Capture(display.Bounds))
	s.expect(whole.Width == int(math.Round(float64(display.Bounds.Dx())*display.Scale)), "a display %d points wide, at scale %v, gave %d pixels", display.Bounds.Dx(), display.Scale, whole.Width)
	if s.fillsDisplay() { // Then the pad may be hidden, or listed in any order.
		front := s.find(cover, s.Windows)
		s.expect(front.Focused && !s.find(s.pad, s.Windows).Focused && s.Identify(front).ID != "", "the window in front is %+v", front)
		return
	}
	windows := slices.DeleteFunc(get(s.Windows()), func(w platform.Window) bool { return w.PID != s.pad.pid && w.PID != cover.pid || !inside.In(w.Frame) })
	s.expect(len(windows) == 2 && windows[0].PID == s.pad.pid && !windows[0].Focused && windows[1].Focused, "the stack, from the bottom, is %+v", windows)
	s.expect(get(s.WindowAt(inside)) == windows[1].ID, "the window in front is not the one at its point")
	s.expect(s.Identify(windows[0]).ID != "", "the test window belongs to no app")
}

func windowCaptureIsItsOwn(s *stage) {
	if why := s.Limits().SingleApps; why != "" {
		s.limited(why, s.CaptureWindow(s.ctx, s.find(s.pad, s.Windows), platform.Pixels{}, image.Rectangle{}))
	}
	_, inside := s.cover()
	window, scale := s.find(s.pad, s.Windows), get(s.Displays())[0].Scale
	area := window.Bounds
	canvas := platform.Pixels{Width: int(float64(area.Dx()) * scale), Height: int(float64(area.Dy()) * scale)}
	canvas.Stride = canvas.Width * platform.BytesPerPixel
	canvas.Data = bytes.Repeat([]byte{0x80}, canvas.Stride*canvas.Height)
	s.must(s.CaptureWindow(s.ctx, window, canvas, area))
	at := inside.Sub(area.Min)
	pixel := canvas.Row(int(float64(at.Y) * scale))[int(float64(at.X)*scale)*platform.BytesPerPixel:][:3]
	s.expect(slices.Min(pixel) > 0xe0, "under the cover, the white window has the colour %x", pixel)
	s.expect(!s.find(s.pad, s.Windows).Focused, "capturing moved the focus")
}

func windowsAreArranged(s *stage) {
	before := s.find(s.pad, s.Windows)
	place := image.Rect(160, 140, 660, 540).Add(get(s.Displays())[0].Bounds.Min)
	if why := s.Limits().Places; why != "" {
		s.limited(why, s.Place(before.ID, place), s.Minimize(before.ID), s.Maximize(before.ID), s.CloseWindow(before.ID))
	}
	s.arranged = true
	s.must(s.Place(before.ID, place))
	becomes(s, "the window's place", place, func() image.Rectangle {
		now := s.find(s.pad, s.Windows).Bounds
		if s.fillsDisplay() && now != place { // A busy pad may not have left the full screen yet.
			s.must(s.Place(before.ID, place))
		}
		return now
	})
	s.must(s.Minimize(before.ID))
	becomes(s, "the minimised window", before.Handle, func() uint64 { return s.find(s.pad, s.HiddenWindows).Handle })
	s.must(s.Maximize(s.focus(s.pad).ID))
	becomes(s, "the maximised window is larger", true, func() bool { return s.find(s.pad, s.Windows).Bounds.Dx() > place.Dx() })
	s.must(s.CloseWindow(s.find(s.pad, s.Windows).ID))
	becomes(s, "the closed window", 0, func() platform.WindowID { return s.find(s.pad, s.Windows).ID })
}

func changeIsSignalled(s *stage) {
	changed, stop, err := s.WatchPaint()
	s.must(err)
	defer stop()
	signalled := func(within time.Duration) bool {
		select {
		case <-changed:
			return true
		case <-time.After(within):
			return false
		}
	}
	for range 2 {
		becomes(s, "the screen rests", false, func() bool { return signalled(200 * time.Millisecond) })
		s.typeText("x")
		if !s.fillsDisplay() {
			s.expect(signalled(s.rig.Patience), "typing was not signalled")
			continue
		}
		becomes(s, "typing is signalled", true, func() bool { // A screen cast drops frames when the computer is busy.
			s.typeText("x")
			return signalled(200 * time.Millisecond)
		})
	}
}

func textIsRecognised(s *stage) {
	s.typeText("Invoice total 4217")
	becomes(s, "the recognised text has the typed one", true, func() bool {
		canvas := get(s.Capture(s.boundsOf(s.pad)))
		var text []string
		for _, word := range get(s.ReadText(s.ctx, canvas)) {
			s.expect(word.Bounds.Overlaps(image.Rect(0, 0, canvas.Width, canvas.Height)), "the word %q is at %v", word.Text, word.Bounds)
			text = append(text, word.Text)
		}
		return strings.Contains(strings.Join(text, " "), "Invoice total")
	})
}

func sessionIsClaimed(s *stage) {
	s.must(s.Claim("the first"))
	claimed, refused := errors.AsType[*platform.ClaimedError](s.open().Claim("the second"))
	s.expect(refused && claimed.Holder == "the first", "a second claim gave %v", claimed)
}
