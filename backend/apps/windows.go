package apps

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// appWindow is an ordinary window with its application.
type appWindow struct {
	platform.Window
	app    platform.App
	hidden bool
}

func (w appWindow) describe() action.Window {
	return action.Window{
		ID: strconv.FormatUint(w.Handle, 10), App: w.app.ID, Title: w.Title, Box: action.BoxOf(w.Bounds), Focused: w.Focused, Hidden: w.hidden,
	}
}

// appWindows lists the ordinary windows that have an application, from the front; hidden ones come last.
func appWindows(desktop platform.Session) ([]appWindow, error) {
	hidden, hiddenErr := desktop.HiddenWindows()
	shown, shownErr := desktop.Windows()
	all := slices.Concat(hidden, shown)
	var list []appWindow
	for i, window := range slices.Backward(all) {
		if app := whose(desktop, window, all); app.ID != "" && window.Kind == platform.Normal {
			list = append(list, appWindow{window, app, i < len(hidden)})
		}
	}
	return list, cmp.Or(hiddenErr, shownErr)
}

func (a *Apps) windowsOf(apps ...string) ([]appWindow, error) {
	list, err := appWindows(a.desktop)
	return slices.DeleteFunc(list, func(w appWindow) bool { return !slices.Contains(apps, w.app.ID) }), err
}

// Running lists the applications that have a window, shown or not.
func Running(desktop platform.Session) (running []platform.App, err error) {
	windows, err := appWindows(desktop)
	for _, window := range windows {
		if !slices.Contains(running, window.app) {
			running = append(running, window.app)
		}
	}
	return running, err
}

// Windows lists the windows of the caller's granted apps.
func (a *Apps) Windows(call action.Call, _ action.None) ([]action.Window, error) {
	if a.desktop.Locked() {
		return nil, errLocked
	}
	windows, err := a.windowsOf(call.Apps...)
	list := []action.Window{}
	for _, window := range windows {
		list = append(list, window.describe())
	}
	return list, err
}

// takeWindows waits for the person, and returns an app's windows from the front.
func (a *Apps) takeWindows(call action.Call, app string) ([]appWindow, error) {
	if app == action.PrimaryScreen {
		return nil, action.Errorf(action.Invalid, "The app %s is no program, and has no windows. Name a granted app.", action.PrimaryScreen)
	}
	if _, err := a.awaitStillness(call); err != nil { // Otherwise the keys that they are typing could go elsewhere.
		return nil, err
	}
	if a.desktop.Locked() {
		return nil, errLocked
	}
	windows, err := a.windowsOf(app)
	if slices.ContainsFunc(windows, func(w appWindow) bool { return w.Elevated }) {
		return nil, errElevated
	}
	return windows, err
}

func notRunning(app string) error {
	return action.Errorf(action.NotFound, "The app %q has no such window. List the windows, or launch the app.", app)
}

// manage asks for a change to a window, and returns the window once that is done, or has had its
// time. A window manager may grant less than was asked.
func (a *Apps) manage(call action.Call, named action.OneWindow, ask func(appWindow) error, done func(before, now appWindow) bool) (action.Window, error) {
	windows, err := a.takeWindows(call, named.App)
	index := slices.IndexFunc(windows, func(w appWindow) bool { return named.Window == "" || named.Window == w.describe().ID })
	if err != nil || index < 0 {
		return action.Window{}, cmp.Or(err, notRunning(named.App))
	}
	before := windows[index]
	if err := ask(before); err != nil {
		return action.Window{}, err
	}
	now := before
	for start := time.Now(); time.Since(start) < raiseLimit && call.Err() == nil; action.Sleep(call, raisePoll) {
		windows, _ = a.windowsOf(named.App)
		if index = slices.IndexFunc(windows, func(w appWindow) bool { return w.Handle == before.Handle }); index >= 0 {
			if now = windows[index]; done(before, now) {
				break
			}
		}
	}
	call.Afterwards(a.drainer(now.ID))
	return now.describe(), nil
}

// Focus brings a window to the front.
func (a *Apps) Focus(call action.Call, params action.OneWindow) (action.Window, error) {
	focused, err := a.manage(call, params, func(w appWindow) error {
		if taken, err := a.desktop.KeyboardTaken(); !w.Focused && (taken || err != nil) {
			return cmp.Or(err, errKeyboardTaken)
		}
		return a.desktop.Activate(w.ID)
	}, func(_, now appWindow) bool { return now.Focused })
	if err == nil && focused.Hidden {
		err = action.Errorf(action.Unavailable, "The window manager did not bring the window up.")
	}
	return focused, err
}

// FocusApp brings an app's front window to the front.
func (a *Apps) FocusApp(call action.Call, params action.Named) (action.Window, error) {
	return a.Focus(call, action.OneWindow{Target: params.Target})
}

func (a *Apps) place(call action.Call, named action.OneWindow, change func(image.Rectangle) image.Rectangle) (action.Window, error) {
	return a.manage(call, named, func(w appWindow) error {
		displays, err := a.desktop.Displays()
		if err == nil && !slices.ContainsFunc(displays, func(d platform.Display) bool { return d.Bounds.Overlaps(change(w.Bounds)) }) {
			err = action.Errorf(action.Invalid, "The window would be on no display. List the monitors for their places.")
		}
		if err != nil {
			return err
		}
		return a.desktop.Place(w.ID, change(w.Bounds))
	}, func(before, now appWindow) bool { return now.Bounds == change(before.Bounds) })
}

// MoveWindow moves a window.
func (a *Apps) MoveWindow(call action.Call, params action.MoveWindow) (action.Window, error) {
	return a.place(call, params.OneWindow, func(r image.Rectangle) image.Rectangle { return r.Add(image.Pt(params.X, params.Y).Sub(r.Min)) })
}

// ResizeWindow resizes a window.
func (a *Apps) ResizeWindow(call action.Call, params action.ResizeWindow) (action.Window, error) {
	return a.place(call, params.OneWindow, func(r image.Rectangle) image.Rectangle {
		return image.Rectangle{r.Min, r.Min.Add(image.Pt(params.Width, params.Height))}
	})
}

// Minimize hides a window.
func (a *Apps) Minimize(call action.Call, params action.OneWindow) (action.Window, error) {
	return a.manage(call, params, func(w appWindow) error { return a.desktop.Minimize(w.ID) }, func(_, now appWindow) bool { return now.hidden })
}

// Maximize fills a display with a window.
func (a *Apps) Maximize(call action.Call, params action.OneWindow) (action.Window, error) {
	return a.manage(call, params, func(w appWindow) error { return a.desktop.Maximize(w.ID) }, func(before, now appWindow) bool {
		return now.Bounds.Size() != before.Bounds.Size() // Its place also changes while it is being brought up.
	})
}

// KeepFocus returns a function that gives the focus back to the window that has it now. Answering a
// card moves it to the card's window or terminal, where the approved keys must not go.
func (a *Apps) KeepFocus() (restore func(action.Call)) {
	stack, _ := a.desktop.Windows()
	index := slices.IndexFunc(stack, func(w platform.Window) bool { return w.Focused && !isOwn(w) })
	return func(call action.Call) {
		_, err := a.awaitStillness(call)
		if a.unplaced() {
			a.doubtFocus(focusOf(stack).ID)
			return
		}
		if err != nil || index < 0 || a.desktop.Activate(stack[index].ID) != nil {
			return
		}
		for start := time.Now(); time.Since(start) < raiseLimit; action.Sleep(call, raisePoll) {
			if now, _ := a.desktop.Windows(); slices.ContainsFunc(now, func(w platform.Window) bool { return w.Focused && w.ID == stack[index].ID }) {
				return
			}
		}
	}
}
