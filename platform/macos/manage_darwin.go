package macos

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

var errUnmatched = errors.New("the program does not offer that window to Accessibility, or has another just like it")

// maxSiblings bounds the search for a sheet among a window's children.
const maxSiblings = 200

// findWindow returns the element of a window or sheet, and errUnmatched rather than guess.
func findWindow(app element, wanted rules.Outline, shown, focused bool) (element, error) {
	pick := func(candidates []element) element {
		outlines := make([]rules.Outline, len(candidates))
		for i, candidate := range candidates {
			outlines[i] = candidate.outline()
		}
		if found := rules.Matches(wanted, outlines); len(found) == 1 {
			return candidates[found[0]]
		}
		return 0
	}
	if focused {
		if window := pick([]element{keyWindow(app)}); window != 0 {
			return window, nil
		}
	}
	windows, status := windowsOf(app, !shown)
	if status == axNoAnswer || status == axDisabled {
		return 0, status.reading()
	}
	if window := pick(windows); window != 0 {
		return window, nil
	}
	var sheets []element
	for _, window := range windows {
		if window.outline().Bounds.Overlaps(wanted.Bounds) {
			children, _ := window.list("AXChildren", maxSiblings)
			sheets = append(sheets, slices.DeleteFunc(children, func(c element) bool { return c.get("AXRole").Text() != "AXSheet" })...)
		}
	}
	if sheet := pick(sheets); sheet != 0 {
		return sheet, nil
	}
	return 0, errUnmatched
}

// windowElement finds a window that may be managed.
func windowElement(id platform.WindowID) (rules.Surface, element, error) {
	s, err := findSurface(id)
	if err != nil {
		return s, 0, err
	}
	if s.IsPrompt() || s.IsOwn() {
		return s, 0, errors.New("only the person may use that window")
	}
	focused, _ := focus(visibleSurfaces())
	window, err := findWindow(application(s.PID), s.Outline(), s.Shown, focused == id)
	return s, window, err
}

// Activate goes through Accessibility: since macOS 14, AppKit lets only the app in front hand the focus on.
func (d *desktop) Activate(id platform.WindowID) error {
	defer cocoa.Pool()()
	s, window, err := windowElement(id)
	if err != nil && !errors.Is(err, errUnmatched) { // Unmatched, its app still comes forward, and the caller sees which window does.
		return err
	}
	app := application(s.PID)
	d.programs.watch(s.PID)
	if !s.Shown {
		app.set("AXHidden", cocoa.Bool(false))
		window.set("AXMinimized", cocoa.Bool(false))
	}
	if window.get("AXRole").Text() == "AXSheet" {
		window = window.follow("AXParent")
	}
	window.set("AXMain", cocoa.Bool(true)) // A panel declines, and is raised all the same.
	window.perform("AXRaise")
	return app.set("AXFrontmost", cocoa.Bool(true)).asking()
}

func manage(id platform.WindowID, change func(rules.Surface, element) error) error {
	defer cocoa.Pool()()
	s, window, err := windowElement(id)
	if err != nil {
		return err
	}
	return change(s, window)
}

func place(window element, from, to image.Rectangle) error {
	move := func() error { return window.set("AXPosition", pack(rules.PointOf(to.Min), axPoint)).asking() }
	if err := move(); err != nil || from.Size() == to.Size() {
		return err
	}
	// At its old size, the window may not have fitted where it was sent.
	return cmp.Or(window.set("AXSize", pack(rules.PointOf(to.Size()), axSize)).asking(), move())
}

func (*desktop) Place(id platform.WindowID, bounds image.Rectangle) error {
	return manage(id, func(s rules.Surface, window element) error { return place(window, s.Bounds, bounds) })
}

func (*desktop) Minimize(id platform.WindowID) error {
	return manage(id, func(_ rules.Surface, window element) error {
		return window.set("AXMinimized", cocoa.Bool(true)).asking()
	})
}

// Maximize does not press the green button, which would move the window to a Space of its own.
func (d *desktop) Maximize(id platform.WindowID) error {
	displays, err := d.Displays()
	if err != nil {
		return err
	}
	return manage(id, func(s rules.Surface, window element) error {
		return place(window, s.Bounds, rules.Maximized(rules.DisplayOf(s.Bounds, displays).Bounds, visibleSurfaces()))
	})
}

func (*desktop) CloseWindow(id platform.WindowID) error {
	return manage(id, func(_ rules.Surface, window element) error {
		button := window.follow("AXCloseButton")
		if button == 0 { // Like a program that declines, it stays open.
			return nil
		}
		return button.perform("AXPress").asking()
	})
}
