package apps

import (
	"image"
	"os"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/platform"
)

// scene is where an app is on the desktop at one moment.
type scene struct {
	app      action.App
	area     image.Rectangle // What its picture and coordinates span.
	displays []platform.Display

	// Unset for the primary screen.
	window platform.Window   // The one in front: a dialog, if one is open.
	popups []platform.Window // Its open menus, from the bottom up.
}

func (s scene) wholeScreen() bool { return s.app.ID == action.PrimaryScreen }

// windowAt returns which of the app's windows is at a point, or zero.
func (s scene) windowAt(point image.Point) platform.WindowID {
	for _, window := range slices.Backward(s.windows()) {
		if point.In(window.Bounds) {
			return window.ID
		}
	}
	return 0
}

func (s scene) windows() []platform.Window { return append([]platform.Window{s.window}, s.popups...) }

// display returns the one that shows most of the app.
func (s scene) display() platform.Display {
	shown := func(d platform.Display) int { return d.Bounds.Intersect(s.area).Dx() * d.Bounds.Intersect(s.area).Dy() }
	return slices.MaxFunc(s.displays, func(a, b platform.Display) int { return shown(a) - shown(b) })
}

var errLocked = action.Errorf(action.Unavailable, "The screen is locked. Wait until the person has unlocked it.")

// locate finds an app.
func (a *Apps) locate(id string) (scene, error) {
	if a.desktop.Locked() {
		a.options.Locked()
		return scene{}, errLocked
	}
	displays, err := a.desktop.Displays()
	if err != nil {
		return scene{}, err
	}
	if id == action.PrimaryScreen {
		return scene{app: primaryScreen, area: displays[0].Bounds, displays: displays}, nil
	}
	stack, err := a.desktop.Windows()
	if err != nil {
		return scene{}, err
	}
	s := scene{displays: displays}
	for _, window := range stack {
		switch app := whose(a.desktop, window, stack); {
		case app.ID != id:
		case window.Kind == platform.Popup:
			if slices.ContainsFunc(displays, func(d platform.Display) bool { return d.Bounds.Overlaps(window.Bounds) }) {
				s.popups = append(s.popups, window)
			}
		case !s.window.Focused:
			s.app, s.window = action.App{ID: id, Name: app.Name, Running: true}, window
		}
	}
	if s.window.ID == 0 && a.unplaced() {
		return scene{}, action.Errorf(action.NotFound, "The app %q is closed, or offers no elements, without which this desktop does not show it. Launch it.", id)
	} else if s.window.ID == 0 {
		return scene{}, action.Errorf(action.NotFound, "The app %q has no window on screen: it is closed, minimised or on another workspace. Launch it to bring it up.", id)
	}
	for _, window := range s.windows() {
		s.area = s.area.Union(window.Bounds)
	}
	return s, nil
}

// isOwn reports whether a window is Deskbridge's: this process's, or that of another one.
func isOwn(window platform.Window) bool {
	return window.PID == os.Getpid() || strings.EqualFold(window.Class, consent.OwnApp)
}

// whose returns the application that a window belongs to. A dialog or menu belongs to its owner's
// only if the same process or the desktop's file chooser drew it: a password prompt that another
// program puts in front of an app is not that app's.
func whose(launcher platform.Launcher, window platform.Window, stack []platform.Window) platform.App {
	for range stack { // Owners could form a ring.
		index := slices.IndexFunc(stack, func(w platform.Window) bool { return w.ID == window.Owner })
		if index < 0 && window.Kind == platform.Popup {
			for i, other := range stack {
				if other.Kind == platform.Normal && other.PID == window.PID && (index < 0 || !stack[index].Focused) {
					index = i
				}
			}
		}
		isChooser := strings.HasPrefix(strings.ToLower(window.Class), "xdg-desktop-portal")
		if index < 0 || window.Kind == platform.Overlay || !isChooser && (window.PID == 0 || stack[index].PID != window.PID) {
			break
		}
		window = stack[index]
	}
	if isOwn(window) || window.Kind == platform.Overlay {
		return platform.App{}
	}
	return launcher.Identify(window)
}

// relocate finds the app of a state, whose window must be the same one and where it was.
func (a *Apps) relocate(seen *state) (scene, error) {
	switch now, err := a.locate(seen.app.ID); {
	case err != nil:
		return now, err
	case now.wholeScreen() && now.area != seen.area:
		return now, a.states.discard(seen, "the screen has changed size")
	case now.window.ID != seen.window.ID || now.window.PID != seen.window.PID:
		return now, a.states.discard(seen, "another window or a dialog of the app is in front")
	case now.window.Bounds != seen.window.Bounds:
		return now, a.states.discard(seen, "the window has moved or changed size")
	default:
		return now, nil
	}
}
