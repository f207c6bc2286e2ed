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

// gesture is one pointer or key action in progress. Every event goes out through sendAt or
// sendKeys, which check again, with the windows held still, that it may.
type gesture struct {
	*Apps
	call   action.Call
	state  *state
	corner image.Rectangle

	began    time.Time
	receiver platform.WindowID // Where the last events went.
	sent     bool
	sentKeys bool
	progress string // How far it came, for an error after the first event.
}

// perform runs a gesture once the person is still, and returns when its effect is on screen.
func (a *Apps) perform(call action.Call, aim action.Aim, steps func(*gesture) error) (action.None, error) {
	g := &gesture{Apps: a, call: call, progress: "Part of the input was sent; observe before you go on."}
	var err error
	if g.state, err = a.states.find(call, aim); err != nil {
		return action.None{}, err
	}
	if err := g.awaitStillness(); err != nil {
		return action.None{}, err
	}
	window, primary, err := a.locate(aim.App)
	if err != nil {
		return action.None{}, err
	}
	if window != g.state.window {
		return action.None{}, a.states.discard(g.state, "the screen has changed size")
	}
	g.corner = platform.Corner(primary.Bounds)

	painted, stopWatching, err := a.desktop.WatchPaint()
	if err != nil {
		return action.None{}, err
	}
	defer stopWatching()
	switch err := g.run(steps); {
	case err == nil:
		g.settle(painted)
		return action.None{}, nil
	case g.sent:
		return action.None{}, action.Partly(err, g.progress)
	default:
		return action.None{}, err
	}
}

// lastDrain is how long a program gets to read lent keys before they are taken back.
const lastDrain = 250 * time.Millisecond

func (g *gesture) run(steps func(*gesture) error) (err error) {
	defer func() {
		if g.sentKeys {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(g.call), lastDrain)
			defer cancel()
			_ = g.desktop.Drain(ctx, g.receiver) // A hung program must not keep them.
		}
		err = cmp.Or(err, g.desktop.Release())
	}()
	return steps(g)
}

// stillness is how long the person must have left the pointer and keyboard alone.
const (
	stillness     = time.Second
	stillnessPoll = 20 * time.Millisecond
)

func (g *gesture) awaitStillness() error {
	for {
		g.began = time.Now()
		if err := g.desktop.SyncPerson(); err != nil {
			return err
		}
		_, held, err := g.desktop.Pointer()
		if err := cmp.Or(err, g.call.Permit()); err != nil {
			if action.AsError(err).Code == action.TimedOut {
				return action.Errorf(action.Interrupted, "The person kept using the pointer or keyboard, so nothing was sent. Try again later.")
			}
			return err
		}
		if !held && g.began.Sub(*g.personActed.Load()) >= stillness {
			return nil
		}
		g.wait(stillnessPoll)
	}
}

// wait sleeps, but not past the end of the call.
func (g *gesture) wait(duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-g.call.Done():
	}
}

var errOwnWindow = action.Errorf(action.Protected, "That input would reach Deskbridge's own window, which only the person may use.")

// guarded holds the windows still, makes the checks that all input shares, and then calls send.
func (g *gesture) guarded(send func(windows []platform.Window) error) error {
	return g.desktop.Hold(func() error {
		windows, err := g.desktop.Windows()
		if err := cmp.Or(err, g.desktop.SyncPerson(), g.call.Permit()); err != nil {
			return err
		}
		if g.personActed.Load().After(g.began) {
			return action.Errorf(action.Interrupted, "The person used the pointer or keyboard, and they come first.")
		}
		if slices.ContainsFunc(windows, func(w platform.Window) bool { return w.Popup && isOwn(w) }) {
			return errOwnWindow
		}
		return send(windows)
	})
}

// sendAt moves the pointer to the first point of a path, all of which must be open to the caller,
// and then calls send, if there is one.
func (g *gesture) sendAt(path []image.Point, send func() error) error {
	return g.guarded(func(windows []platform.Window) error {
		for _, point := range slices.Backward(path) {
			if point.In(g.corner) {
				return action.Errorf(action.Protected, "The top-left corner of the screen is the person's emergency stop. Aim a little further in.")
			}
			var err error
			if g.receiver, err = g.desktop.WindowAt(point); err != nil {
				return err
			}
			if slices.ContainsFunc(windows, func(w platform.Window) bool { return w.ID == g.receiver && isOwn(w) }) {
				return errOwnWindow
			}
		}
		g.sent = true
		if err := g.desktop.MovePointer(path[0]); err != nil || send == nil {
			return err
		}
		return send()
	})
}

// sendKeys calls send while the focus is in a window that is open to the caller: after the first
// keys, that same window.
func (g *gesture) sendKeys(send func() error) error {
	return g.guarded(func(windows []platform.Window) error {
		index := slices.IndexFunc(windows, func(w platform.Window) bool { return w.Focused })
		switch {
		case index >= 0 && isOwn(windows[index]):
			return action.Errorf(action.Protected, "Deskbridge's own window has the keyboard focus. Click the window that you want first.")
		case g.sent && (index < 0 || windows[index].ID != g.receiver):
			return action.Errorf(action.Interrupted, "The keyboard focus moved to another window.")
		case index < 0:
			return action.Errorf(action.Stale, "No window has the keyboard focus. Click the one that you want first.")
		}
		g.receiver, g.sent, g.sentKeys = windows[index].ID, true, true
		return send()
	})
}

// After input we wait for the program to handle it, then for its first repaint, then for quiet.
const (
	settleLimit     = 500 * time.Millisecond // For all of it.
	firstPaintLimit = 40 * time.Millisecond  // There may be none.
	framePeriod     = 18 * time.Millisecond  // A repaint that came too early to be sure of is followed within this.
	quiet           = 10 * time.Millisecond
)

func (g *gesture) settle(painted <-chan struct{}) {
	ctx, cancel := context.WithTimeout(g.call, settleLimit)
	defer cancel()
	if !g.sentKeys { // Otherwise run has just drained it.
		_ = g.desktop.Drain(ctx, g.receiver) // A busy program is shown as it is.
	}
	wait := firstPaintLimit
	select {
	case <-painted:
		wait = framePeriod
	default:
	}
	for {
		select {
		case <-painted:
			wait = quiet
		case <-time.After(wait):
			return
		case <-ctx.Done():
			return
		}
	}
}
