package apps

import (
	"context"
	"image"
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
func (a *Apps) Launch(call action.Call, params action.Target) (action.None, error) {
	if params.App == action.PrimaryScreen {
		return action.None{}, action.Errorf(action.Invalid, "The app %s cannot be launched; it is always there.", action.PrimaryScreen)
	}
	if _, err := a.awaitStillness(call); err != nil { // The new window would take the keys that they are typing.
		return action.None{}, err
	}
	if a.desktop.Locked() {
		return action.None{}, errLocked
	}
	var front platform.Window
	err := eachWindow(a.desktop, func(app platform.App, window platform.Window) {
		if app.ID == params.App {
			front = window
		}
	})
	if err != nil {
		return action.None{}, err
	}
	limit := launchLimit
	if front.ID != 0 {
		limit, err = raiseLimit, a.desktop.Activate(front.ID)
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
		case err == nil && (s.window.Focused && s.area == last || ctx.Err() != nil): // It may come in with an animation.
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
