package apps

import (
	"cmp"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// focus is where a window's tree says that keys go. It is empty where there is no tree.
type focus struct {
	element    platform.Element
	inPage     bool
	nearSecure bool // The window has a secure field.
}

// checkFocus refuses keys for a secure field, where an app's elements can tell.
func (g *gesture) checkFocus() error {
	if g.now.wholeScreen() {
		return nil
	}
	g.receiver = g.now.window.ID
	if err := g.drain(); err != nil { // It has then seen that it has the focus.
		return err
	}
	tree, err := g.readTree(g.call, g.now, "")
	g.focus = focus{}
	for _, e := range tree.Elements {
		secure := e.Role == platform.RoleSecureField
		g.focus.nearSecure = g.focus.nearSecure || secure
		if e.Focused && secure {
			return errSecure
		} else if e.Focused {
			g.state.touched[e.ID], g.focus.element, g.focus.inPage = true, e, inPage(tree, e)
		}
	}
	if tree.Cut && g.focus.element.ID == "" {
		return errFocusUnread
	}
	return err
}

var errFocusUnread = action.Errorf(action.Protected, "The app's tree is too large to tell whether a secure field has the focus. Type into an element, or click one that is listed.")

func inPage(tree platform.Tree, e platform.Element) bool {
	for e.Role != platform.RoleWebArea && e.Parent >= 0 {
		e = tree.Elements[e.Parent]
	}
	return e.Role == platform.RoleWebArea
}

// keeps reports whether a tab or a line break is known to leave the focus where it is, or no move could be seen.
func (f focus) keeps(key rune) bool {
	if f.element.ID == "" {
		return !f.nearSecure
	}
	return f.element.Role == platform.RoleTextArea && (key == '\n' || !f.inPage)
}

// A tree gets focusLimit to show where a key has moved the focus.
const (
	focusLimit = 400 * time.Millisecond
	focusPoll  = 10 * time.Millisecond
)

var errFocusUnmoved = action.Errorf(action.Protected, "The app has not shown where a tab or line break left the focus, and it has a secure field. Observe, and send the rest by itself.")

// followFocus is checkFocus after a tab or a line break, which a program may have read and not yet acted on.
func (g *gesture) followFocus(key rune) error {
	before := g.focus
	for start := time.Now(); ; action.Sleep(g.call, focusPoll) {
		err := cmp.Or(g.call.Permit(), g.checkFocus())
		now, late := g.focus.element.ID, time.Since(start) > focusLimit
		switch {
		case err != nil || before.keeps(key) || now != "" && now != before.element.ID:
			return err
		case late && g.focus.nearSecure:
			return errFocusUnmoved
		case late:
			return nil
		}
	}
}
