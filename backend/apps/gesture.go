package apps

import (
	"cmp"
	"context"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// gesture is one input action in progress, on a state that still matches its app's window.
type gesture struct {
	*Apps
	call  action.Call
	state *state
	now   scene

	began    time.Time         // When the person was found still.
	receiver platform.WindowID // Where the last events went.
	focus    focus             // As of the last check.
	sent     bool              // Something may have had an effect.
	sentKeys bool
	readBack bool   // The program has shown that it has the change.
	progress string // How far it came, for an error after that.
}

// perform runs a gesture. Nothing of the app is observed until its effect can be seen.
func (a *Apps) perform(call action.Call, aim action.Aim, steps func(*gesture) error) (action.None, error) {
	seen, err := a.stateOf(call, aim)
	if err != nil {
		return action.None{}, err
	}
	return a.performOn(call, seen, steps)
}

func (a *Apps) performOn(call action.Call, seen *state, steps func(*gesture) error) (_ action.None, err error) {
	g := &gesture{Apps: a, call: call, state: seen, progress: "It may have been done in part; observe before you go on."}
	if g.now, err = a.relocate(seen); err != nil {
		return action.None{}, err
	}
	if g.now.window.Elevated {
		return action.None{}, errElevated
	}
	painted, stopWatching, err := a.desktop.WatchPaint()
	if err != nil {
		return action.None{}, err
	}
	treeSettled := func(context.Context) {}
	if len(g.state.elements) > 0 {
		treeSettled = a.desktop.WatchTree(g.state.elements[0].ID)
	}
	if err := g.run(steps); err != nil {
		if stopWatching(); g.sent {
			err = action.Partly(err, g.progress)
		}
		return action.None{}, err
	}
	switch {
	case g.sentKeys: // Then run has just drained it.
	case g.readBack:
		call.Afterwards(a.drainer(g.receiver))
	default:
		a.drainer(g.receiver)(call)
	}
	call.Afterwards(func(ctx context.Context) {
		defer stopWatching()
		settle(ctx, painted, treeSettled)
	})
	return action.None{}, nil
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

// awaitStillness returns when the person was last found to have been still for long enough.
func (a *Apps) awaitStillness(call action.Call) (time.Time, error) {
	for {
		now := time.Now()
		if err := a.desktop.SyncPerson(); err != nil {
			return now, err
		}
		_, held, err := a.desktop.Pointer()
		if err := cmp.Or(err, call.Permit()); err != nil {
			if action.AsError(err).Code == action.TimedOut {
				err = action.Errorf(action.Interrupted, "The person kept using the pointer or keyboard, so nothing was sent. Try again later.")
			}
			return now, err
		}
		if !held && now.Sub(*a.personActed.Load()) >= stillness {
			return now, nil
		}
		action.Sleep(call, stillnessPoll)
	}
}

// yield waits for the person, and then looks again at the window, which they may have moved.
func (g *gesture) yield() (err error) {
	asked := time.Now()
	if g.began, err = g.awaitStillness(g.call); err != nil || g.began.Sub(asked) < stillnessPoll {
		return err
	}
	g.now, err = g.relocate(g.state)
	return err
}

// After input we wait for the program to handle it, then for its first repaint, then for quiet.
const (
	settleLimit     = 500 * time.Millisecond // For each of those parts.
	firstPaintLimit = 40 * time.Millisecond  // There may be none.
	framePeriod     = 18 * time.Millisecond  // A repaint that came too early to be sure of is followed within this.
	quiet           = 10 * time.Millisecond
)

// drainer returns a function that gives a window's program a moment to handle what it was sent.
func (a *Apps) drainer(window platform.WindowID) func(context.Context) {
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, settleLimit)
		defer cancel()
		_ = a.desktop.Drain(ctx, window) // A busy program is shown as it is.
	}
}

func settle(ctx context.Context, painted <-chan struct{}, treeSettled func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	defer treeSettled(ctx)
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
