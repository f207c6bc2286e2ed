package rules

import (
	"errors"
	"image"
	"slices"

	"deskbridge/platform"
)

// Surface is a window as the window server lists it. Lists of them run from the front to the back.
type Surface struct {
	Program
	ID     platform.WindowID
	Level  int
	Alpha  float64
	Title  string
	Bounds image.Rectangle
	Shown  bool
}

// Window levels.
const (
	modalLevel   = 8
	dockLevel    = 20
	menuBarLevel = 24
	menuLevel    = 101
	saverLevel   = 1000
	cursorLevel  = 2147483630
)

// Sizes, in points.
const (
	maxBarHeight    = 60 // Of the menu bar, beside a notch too.
	appleMenuReach  = 24 // From a display's edge to the Apple menu's.
	maxCornerRadius = 26
)

// Visible drops what neither shows nor takes a click, and the pointer, which can be listed as a window.
func Visible(surfaces []Surface) []Surface {
	return slices.DeleteFunc(slices.Clone(surfaces), func(s Surface) bool {
		return !s.Shown || s.Alpha <= 0 || s.Bounds.Empty() || s.Level < 0 || s.Level >= cursorLevel && s.Executable == windowServer
	})
}

func (s Surface) kind() platform.WindowKind {
	switch {
	case s.IsPrompt():
		return platform.Normal
	case s.Level == menuLevel && !s.isShell():
		return platform.Popup
	case s.Level >= dockLevel || s.isShell():
		return platform.Overlay
	}
	return platform.Normal
}

// isAppleMenu tells the menu that logs out and shuts down, though the app in front draws it.
func (s Surface) isAppleMenu(displays []platform.Display) bool {
	return s.Level == menuLevel && slices.ContainsFunc(displays, func(d platform.Display) bool {
		return s.Bounds.Min.Sub(d.Bounds.Min).In(image.Rect(0, 0, appleMenuReach, maxBarHeight))
	})
}

// Window describes a surface by itself.
func (s Surface) Window() platform.Window {
	w := platform.Window{
		ID: s.ID, Handle: uint64(s.ID), Kind: s.kind(), Title: s.Title,
		PID: s.PID, AppID: s.Bundle, Class: s.Executable, Frame: s.Bounds, Bounds: s.Bounds,
	}
	if s.IsOwn() { // The caller knows another Deskbridge by this, whatever its bundle calls the program.
		w.Class = ownExecutable
	}
	return w
}

// Stack describes visible surfaces from the bottom to the top. Only a window of the same process
// is ever named as an Owner.
func Stack(surfaces []Surface, focused platform.WindowID, displays []platform.Display) []platform.Window {
	// These menus take the keys, while the app in front still seems to have them.
	if slices.ContainsFunc(surfaces, func(s Surface) bool { return s.isAppleMenu(displays) || s.Level == menuLevel && s.isShell() }) {
		focused = 0
	}
	var stack []platform.Window
	for i, s := range slices.Backward(surfaces) {
		w := s.Window()
		w.Focused = s.ID == focused && !s.IsPrompt()
		if s.isAppleMenu(displays) {
			w.Kind = platform.Overlay
		}
		// Sheets, popovers and bubbles are windows of their own, untitled or slim, on a larger one.
		owner := slices.IndexFunc(surfaces[i+1:], func(o Surface) bool {
			return o.PID == s.PID && o.Level == 0 && o.Title != "" && o.Bounds.Overlaps(s.Bounds) && extent(o.Bounds) > extent(s.Bounds)
		})
		if w.Kind == platform.Normal && (s.Title == "" || s.Bounds.Dy() <= maxBarHeight) && owner >= 0 {
			if w.Owner = surfaces[i+1+owner].ID; !w.Focused && !s.IsOwn() {
				w.Kind = platform.Popup
			}
		}
		if w.Kind == platform.Normal && s.Level == 0 && s.Alpha >= 1 && s.Title != "" {
			w.Opaque = []image.Rectangle{s.Bounds.Inset(maxCornerRadius)}
		}
		stack = append(stack, w)
	}
	return stack
}

// ErrPrompt refuses input for a password or permission prompt, whatever was granted.
var ErrPrompt = errors.New("a system prompt is there, which only the person may answer")

// inCorner reports whether a point of a window may lie outside its rounded corners, where a click
// goes to what is below.
func (s Surface) inCorner(point image.Point) bool {
	radius := min(maxCornerRadius, s.Bounds.Dx()/2, s.Bounds.Dy()/2)
	core := s.Bounds.Inset(radius)
	dx, dy := max(core.Min.X-point.X, point.X+1-core.Max.X, 0), max(core.Min.Y-point.Y, point.Y+1-core.Max.Y, 0)
	return dx > 0 && dy > 0 && dx*dx+dy*dy > radius*radius
}

// Hit returns the window that a click would reach. The Dock and others keep clear windows over
// whole displays, and the list does not say which let clicks through. So an overlay is passed only
// when reached, which asks Accessibility whose element is at the point, names the program below.
// A window's very corner counts as no one's, unless the same program is below it.
func Hit(surfaces []Surface, point image.Point, reached func() (pid int)) (platform.WindowID, error) {
	var (
		cover   platform.WindowID
		corners []int // The processes whose corners may be what takes the click.
	)
	for _, s := range surfaces {
		switch {
		case !point.In(s.Bounds):
		case s.IsPrompt():
			return 0, ErrPrompt
		case s.IsOwn():
			return s.ID, nil
		case s.kind() == platform.Overlay && s.Bounds.Dy() > maxBarHeight:
			if cover == 0 {
				cover = s.ID
			}
		case s.kind() != platform.Overlay && s.inCorner(point):
			corners = append(corners, s.PID)
		case slices.ContainsFunc(corners, func(pid int) bool { return pid != s.PID }):
			return cover, nil
		case cover == 0 || s.kind() == platform.Overlay || reached() == s.PID:
			return s.ID, nil
		default:
			return cover, nil
		}
	}
	return cover, nil
}

// ShowsLock reports whether the lock screen or the screen saver covers a display.
func ShowsLock(surfaces []Surface, display image.Rectangle) bool {
	return slices.ContainsFunc(surfaces, func(s Surface) bool {
		return s.Level >= saverLevel && !display.Empty() && display.In(s.Bounds) && fits(s.Bundle, "com.apple.loginwindow", "com.apple.ScreenSaver.Engine")
	})
}

// TakesAllKeys reports whether a menu is open or a system prompt waits.
func TakesAllKeys(surfaces []Surface) bool {
	return slices.ContainsFunc(surfaces, func(s Surface) bool {
		return s.Level == menuLevel || s.IsPrompt() && s.Bounds.Dy() > maxBarHeight
	})
}

// Maximized returns all of a display that is below its menu bar.
func Maximized(display image.Rectangle, surfaces []Surface) image.Rectangle {
	area := display
	for _, s := range surfaces {
		if s.Level == menuBarLevel && s.Bounds.Min == display.Min && s.Bounds.Dy() <= maxBarHeight {
			area.Min.Y = max(area.Min.Y, s.Bounds.Max.Y)
		}
	}
	return area
}
