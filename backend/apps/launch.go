package apps

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// An application gets launchLimit to show a window.
const (
	launchLimit = 20 * time.Second
	launchPoll  = 40 * time.Millisecond
)

// Launch brings an app's window to the front, and starts the app first if it has none.
func (a *Apps) Launch(call action.Call, params action.Named) (action.None, error) {
	if params.App == action.PrimaryScreen {
		return action.None{}, action.Errorf(action.Invalid, "The app %s cannot be launched; it is always there.", action.PrimaryScreen)
	}
	windows, err := a.takeWindows(call, params.App)
	if err != nil {
		return action.None{}, err
	}
	limit := launchLimit
	if len(windows) > 0 && a.unplaced() { // It is as far in front as it can be put.
		return action.None{}, nil
	}
	if len(windows) > 0 {
		limit, err = raiseLimit, a.desktop.Activate(windows[0].ID)
	} else {
		err = a.desktop.Launch(params.App, a.options.Environment)
	}
	if err != nil {
		return action.None{}, action.Errorf(action.Unavailable, "The app %q could not be launched: %v.", params.App, err)
	}
	a.states.drop(func(s *state) bool { return s.app.ID == params.App })
	if err := a.awaitWindow(call, params.App, limit); err != nil {
		return action.None{}, action.Partly(err, "The app was started; observe it later.")
	}
	return action.None{}, nil
}

// awaitWindow returns once the app has a window that has been put in front, and is ready for input.
func (a *Apps) awaitWindow(call action.Call, app string, limit time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(call, limit, action.Errorf(action.TimedOut, "The app has shown no window yet."))
	defer cancel()
	var (
		raised platform.WindowID
		last   image.Rectangle
	)
	for ; ; action.Sleep(ctx, launchPoll) {
		s, err := a.locate(app)
		switch {
		case err == nil && ((s.window.Focused || a.unplaced()) && s.area == last || ctx.Err() != nil): // It may come in with an animation.
			_ = a.desktop.Drain(ctx, s.window.ID) // A busy program is shown as it is.
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil && raised != s.window.ID:
			raised = s.window.ID
			_ = a.desktop.Activate(raised) // It may close first, as a splash screen does.
		}
		last = s.area
	}
}

// closeLimit is how long an app gets to close its windows.
const closeLimit = 2 * time.Second

// Close asks for each window of an app to be closed, as its close button would.
func (a *Apps) Close(call action.Call, params action.Named) (action.Closure, error) {
	asked, err := a.takeWindows(call, params.App)
	if err != nil || len(asked) == 0 {
		return action.Closure{}, cmp.Or(err, notRunning(params.App))
	}
	for _, window := range asked {
		if err := a.desktop.CloseWindow(window.ID); refused(err) {
			return action.Closure{}, err
		} else if err != nil {
			return action.Closure{}, action.Partly(err, "Some of its windows may have closed.")
		}
	}
	isNew := func(w appWindow) bool {
		return !slices.ContainsFunc(asked, func(old appWindow) bool { return old.Handle == w.Handle })
	}
	for start := time.Now(); ; action.Sleep(call, launchPoll) {
		left, err := a.windowsOf(params.App)
		if err == nil && len(left) == 0 || slices.ContainsFunc(left, isNew) || time.Since(start) > closeLimit || call.Err() != nil {
			return action.Closure{Closed: err == nil && len(left) == 0}, nil
		}
	}
}
