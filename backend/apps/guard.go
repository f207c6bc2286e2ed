package apps

import (
	"cmp"
	"image"
	"slices"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// A window manager gets raiseLimit to focus a window, and restackLimit more to put it on top.
const (
	raiseLimit   = 500 * time.Millisecond
	restackLimit = 50 * time.Millisecond
	raisePoll    = 2 * time.Millisecond
)

var errKeyboardTaken = action.Errorf(action.Protected, "Another program, such as a menu or a password prompt, has taken the keyboard. Only the person can close it.")

// raise brings the app's window to the front, as far as the window manager lets it.
func (g *gesture) raise() error {
	if g.now.wholeScreen() || len(g.now.popups) > 0 && g.now.window.Focused { // An open menu is in front, and would close.
		return nil
	}
	if g.unplaced() {
		return g.desktop.Activate(g.now.window.ID) // It only tells whether the window has the focus.
	}
	if !g.now.window.Focused && len(g.now.popups) == 0 {
		// Asked now: once we had the focus, nothing would show that keys go elsewhere.
		if taken, err := g.desktop.KeyboardTaken(); taken || err != nil {
			return cmp.Or(err, errKeyboardTaken)
		}
	}
	for start, asked := time.Now(), false; ; action.Sleep(g.call, raisePoll) {
		stack, err := g.desktop.Windows()
		if err := cmp.Or(err, g.call.Permit()); err != nil {
			return err
		}
		index := slices.IndexFunc(stack, func(w platform.Window) bool { return w.ID == g.now.window.ID })
		covers := func(w platform.Window) bool { return w.Kind == platform.Normal && w.Frame.Overlaps(g.now.area) }
		switch waited := time.Since(start); {
		case index < 0 || waited > raiseLimit: // The checks before each event say what is wrong.
			return nil
		case stack[index].Focused && (waited > restackLimit || !slices.ContainsFunc(stack[index+1:], covers)):
			return nil
		case !asked:
			asked = true
			if err := g.desktop.Activate(g.now.window.ID); err != nil {
				return err
			}
		}
	}
}

var errOwnWindow = action.AsError(platform.ErrOwnWindow)

var errElevated = action.Errorf(action.Protected, "That window's program runs as administrator, so the system keeps input from it. Only the person can operate it.")

// guarded holds the windows still, makes the checks that all events share, and then calls send.
func (g *gesture) guarded(send func(stack []platform.Window) error) error {
	return g.desktop.Hold(func() error {
		stack, err := g.desktop.Windows()
		if err := cmp.Or(err, g.desktop.SyncPerson(), g.call.Permit()); err != nil {
			return err
		}
		if g.personActed.Load().After(g.began) {
			return action.Errorf(action.Interrupted, "The person used the pointer or keyboard, and they come first.")
		}
		if err := g.checkPopups(stack); err != nil {
			return err
		}
		sent := g.sent
		if err = send(stack); refused(err) {
			g.sent = sent
		}
		return err
	})
}

// checkPopups refuses input that a menu or a screen locker would take, wherever it is aimed.
func (g *gesture) checkPopups(stack []platform.Window) error {
	popups := slices.DeleteFunc(slices.Clone(stack), func(w platform.Window) bool { return w.Kind != platform.Popup })
	switch {
	case len(popups) == 0:
		return nil
	case slices.ContainsFunc(popups, isOwn):
		return errOwnWindow
	case g.desktop.Locked():
		return errLocked
	case g.now.wholeScreen() || whose(g.desktop, popups[len(popups)-1], stack).ID == g.now.app.ID:
		return nil
	}
	if taken, err := g.desktop.KeyboardTaken(); taken || err != nil {
		return cmp.Or(err, errKeyboardTaken)
	}
	return nil
}

// sendAt moves the pointer to the first point of a path, all of which must be open to the caller,
// and then calls send, if there is one.
func (g *gesture) sendAt(path []image.Point, send func() error) error {
	return g.guarded(func(stack []platform.Window) error {
		for _, point := range slices.Backward(path) {
			var err error
			if g.receiver, err = g.desktop.WindowAt(point); err != nil {
				return err
			}
			if err := g.checkPoint(point, stack); err != nil {
				return err
			}
		}
		g.sent = true
		if err := g.desktop.MovePointer(path[0]); err != nil || send == nil {
			return err
		}
		g.doubted.Store(nil)
		return send()
	})
}

func (g *gesture) checkPoint(point image.Point, stack []platform.Window) error {
	var hit platform.Window
	if index := slices.IndexFunc(stack, func(w platform.Window) bool { return w.ID == g.receiver }); index >= 0 {
		hit = stack[index]
	}
	switch {
	case point.In(platform.Corner(g.now.displays[0].Bounds)):
		return action.Errorf(action.Protected, "The top-left corner of the screen is the person's emergency stop. Aim a little further in.")
	case !slices.ContainsFunc(g.now.displays, func(d platform.Display) bool { return point.In(d.Bounds) }):
		return action.Errorf(action.Invalid, "That point of the window is on no display. Use an element, or ask the person to move the window.")
	case isOwn(hit):
		return errOwnWindow
	case hit.Elevated:
		return errElevated
	case g.now.wholeScreen():
		return nil
	case g.checkPointer() != nil:
		return g.checkPointer()
	case whose(g.desktop, hit, stack).ID != g.now.app.ID || !point.In(hit.Bounds):
		return action.Errorf(action.Protected, "That point is covered by another window, or is not on the app. Use an element, or ask the person to uncover it.")
	case !g.sent && (hit.ID != g.state.windowAt(point) || hit.ID == g.state.window.ID && hit.Bounds != g.state.window.Bounds):
		return g.states.discard(g.state, "a window or menu of the app has opened, closed or moved at that point")
	}
	return nil
}

// sendKeys calls send while the focus is in a window that is open to the caller: after the first
// keys, that same window.
func (g *gesture) sendKeys(send func() error) error {
	return g.guarded(func(stack []platform.Window) error {
		focus, doubted := focusOf(stack), g.doubted.Load()
		switch {
		case isOwn(focus):
			return action.Errorf(action.Protected, "Deskbridge's own window has the keyboard focus. Click the window that you want first.")
		case focus.Elevated:
			return errElevated
		case g.sentKeys && focus.ID != g.receiver:
			return action.Errorf(action.Interrupted, "The keyboard focus moved to another window.")
		case g.now.wholeScreen() && doubted != nil && *doubted == focus.ID:
			return errDoubtedFocus
		case focus.ID == 0 && (!g.now.wholeScreen() || !g.unplaced()): // There, not every window is listed.
			return action.Errorf(action.Stale, "No window has the keyboard focus. Click the one that you want first.")
		case !g.now.wholeScreen() && !slices.ContainsFunc(g.now.windows(), func(w platform.Window) bool { return w.ID == focus.ID }):
			return action.Errorf(action.Interrupted, "The app's window does not have the keyboard focus, and could not be given it.")
		case !g.now.wholeScreen() && focus.FocusUnsure:
			return platform.Refusal(g.desktop.Limits().Places)
		}
		g.receiver, g.sent, g.sentKeys = focus.ID, true, true
		return send()
	})
}
