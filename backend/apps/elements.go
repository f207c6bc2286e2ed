package apps

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"deskbridge/backend/action"
	"deskbridge/platform"

	"golang.org/x/sync/errgroup"
)

// answerLimit is how long a program gets for each thing that is asked of one element.
const answerLimit = 3 * time.Second

// inspect returns an element as it is now, if it is still the one that the caller saw.
func (g *gesture) inspect(seen action.Element) (platform.Element, error) {
	ctx, cancel := context.WithTimeout(g.call, answerLimit)
	defer cancel()
	now, err := g.desktop.Inspect(ctx, g.now.window, seen.ID)
	switch {
	case errors.Is(err, platform.ErrGone):
		return now, g.states.discard(g.state, "the element is gone or out of view")
	case err != nil:
		return now, cmp.Or(context.Cause(g.call), errHung)
	case now.Role != seen.Role || now.Name != seen.Name && now.Role != platform.RoleWindow: // A title changes with any edit.
		return now, g.states.discard(g.state, "the element, or one that holds it, has changed")
	}
	return now, nil
}

// inspectWithHolders asks about all of them at once, since each takes several round trips.
func (g *gesture) inspectWithHolders(seen action.Element) (platform.Element, error) {
	var holders errgroup.Group
	for above := seen.Parent; above > 0; above = g.state.elements[above].Parent {
		holders.Go(func() error {
			_, err := g.inspect(g.state.elements[above])
			return err
		})
	}
	now, err := g.inspect(seen)
	return now, cmp.Or(holders.Wait(), err)
}

// onElement runs a gesture on an element that is unchanged, like those that hold it, and enabled.
func (a *Apps) onElement(call action.Call, aim action.Aim, named action.Pick, steps func(*gesture, platform.Element) error) (action.None, error) {
	from, seen, err := a.pick(call, aim, named)
	if err != nil {
		return action.None{}, err
	}
	return a.performOn(call, from, func(g *gesture) error {
		// A person who works in another app is not disturbed, unless a menu opens and takes their keys.
		inMenuBar := seen.Parent >= 0 && g.state.elements[seen.Parent].Role == platform.RoleMenuBar
		if g.now.window.Focused || inMenuBar || seen.Role == platform.RoleMenu || seen.Role == platform.RoleComboBox {
			if err := g.yield(); err != nil {
				return err
			}
		}
		switch now, err := g.inspectWithHolders(seen); {
		case err != nil:
			return err
		case now.Value != seen.Value && !g.state.touched[seen.ID]:
			return g.states.discard(g.state, "the element's value has changed")
		case now.Role == platform.RoleSecureField:
			return errSecure
		case !now.Enabled:
			return action.Errorf(action.Invalid, "The element is disabled.")
		default:
			g.state.touched[seen.ID], g.receiver = true, g.now.window.ID
			return steps(g, now)
		}
	})
}

var errSecure = action.Errorf(action.Protected, "That is a secure field, which only the person may fill in.")

// tell has the program change an element. It passes platform.ErrNeedsKeys through.
func (g *gesture) tell(change func(context.Context) error) error {
	if err := g.call.Permit(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(g.call, answerLimit)
	defer cancel()
	err := change(ctx)
	switch {
	case errors.Is(err, platform.ErrNeedsKeys):
		return err
	case errors.Is(err, platform.ErrDeclined):
		return action.Errorf(action.Unavailable, "Nothing was changed: %v.", err)
	}
	if g.sent = true; err != nil && ctx.Err() != nil {
		return cmp.Or(context.Cause(g.call), errHung)
	}
	return err
}

// Perform does one of an element's actions, without taking the focus.
func (a *Apps) Perform(call action.Call, params action.Perform) (action.None, error) {
	return a.onElement(call, params.Aim, params.Pick, func(g *gesture, e platform.Element) error {
		if !slices.Contains(e.Actions, params.Action) {
			return action.Errorf(action.Invalid, "The element does not offer that action. Use one that it lists, or click its place.")
		}
		if e.Role == platform.RoleMenu && a.unplaced() { // The desktop would close it at once, since no click opened it.
			return platform.Refusal(a.desktop.Limits().Places)
		}
		return g.tell(func(ctx context.Context) error { return a.desktop.Perform(ctx, e.ID, params.Action) })
	})
}

// Press presses an element.
func (a *Apps) Press(call action.Call, params action.Press) (action.None, error) {
	return a.Perform(call, action.Perform{Press: params, Action: platform.ActionPress})
}

// SetValue replaces an element's text or number.
func (a *Apps) SetValue(call action.Call, params action.SetValue) (action.None, error) {
	return a.onElement(call, params.Aim, params.Pick, func(g *gesture, e platform.Element) error {
		if !e.Settable {
			return action.Errorf(action.Invalid, "The element's value cannot be set.")
		}
		err := g.tell(func(ctx context.Context) error { return a.desktop.SetValue(ctx, e.ID, params.Value) })
		if g.readBack = err == nil; errors.Is(err, platform.ErrNeedsKeys) {
			return g.typeInto(e, params.Value, platform.Chord{Shortcut: true, Key: "a"}, platform.Chord{Key: platform.KeyBackspace})
		}
		return err
	})
}

// insert types at an element's caret.
func (a *Apps) insert(call action.Call, params action.Type) (action.None, error) {
	return a.onElement(call, params.Aim, params.Pick, func(g *gesture, e platform.Element) error {
		if !e.Settable || !e.Role.TakesText() {
			return action.Errorf(action.Invalid, "The element is not a field that takes text.")
		}
		err := g.tell(func(ctx context.Context) error { return a.desktop.InsertText(ctx, e.ID, params.Text) })
		if g.readBack = err == nil; errors.Is(err, platform.ErrNeedsKeys) {
			return g.typeInto(e, params.Text)
		}
		return err
	})
}

// typeInto fills a field that takes text only from the keyboard, after pressing the chords in it.
func (g *gesture) typeInto(e platform.Element, text string, first ...platform.Chord) error {
	text = lineBreaks.Replace(text)
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && (r != '\n' || e.Role != platform.RoleTextArea) }) {
		return action.Errorf(action.Invalid, "This field is filled through the keyboard, so it takes no tabs, and line breaks only if it has several lines.")
	}
	if err := g.checkText(text); err != nil {
		return err
	}
	if err := g.yield(); err != nil {
		return err
	}
	if err := g.raise(); err != nil {
		return err
	}
	if err := g.tell(func(ctx context.Context) error { return g.desktop.FocusElement(ctx, e.ID) }); err != nil {
		return err
	}
	for _, chord := range first {
		if err := g.press(chord); err != nil {
			return err
		}
	}
	return g.typeText(text, func(rune) error {
		// A page can move the focus as it is typed in, even to a secure field.
		if now, err := g.inspect(action.Element{Element: e}); err != nil || now.Focused {
			return err
		}
		return action.Errorf(action.Interrupted, "The keyboard focus left the field.")
	})
}

// ScrollElement turns the wheel over the middle of what is in view of an element.
func (a *Apps) ScrollElement(call action.Call, params action.ScrollElement) (action.None, error) {
	return a.onElement(call, params.Aim, params.Pick, func(g *gesture, e platform.Element) error {
		if err := g.checkPointer(); err != nil {
			return err
		}
		inView := e.Bounds.Intersect(g.now.area)
		if inView.Empty() {
			return action.Errorf(action.Invalid, "The element has no place on screen to scroll at.")
		}
		if err := g.yield(); err != nil {
			return err
		}
		if err := g.raise(); err != nil {
			return err
		}
		return g.scroll(inView.Min.Add(inView.Max).Div(2), params.Wheel)
	})
}
