package apps

import (
	"context"
	"errors"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// What a desktop's limits rule out, and the ways round them.

// unplaced reports whether the desktop keeps to itself where windows are, and lets none be raised.
func (a *Apps) unplaced() bool { return a.desktop.Limits().Places != "" }

// checkPointer refuses the pointer to an app's caller where it cannot be kept to that app.
func (g *gesture) checkPointer() error {
	if why := g.desktop.Limits().SingleApps; why != "" && !g.now.wholeScreen() {
		return platform.Refusal(why)
	}
	return nil
}

func refused(err error) bool { return errors.As(err, new(platform.Refusal)) }

// checkText refuses text that could not be typed to its end.
func (g *gesture) checkText(text string) error {
	return g.desktop.CheckText(slices.DeleteFunc([]rune(lineBreaks.Replace(text)), isKey))
}

// insertAtFocus gives text that the keyboard lacks to the field that has the focus. It returns why if there is no such field.
func (g *gesture) insertAtFocus(text string, why error) error {
	stack, err := g.desktop.Windows()
	focus := focusOf(stack)
	if err != nil || focus.ID == 0 || isOwn(focus) || g.desktop.Limits().Sharing != "" {
		return why
	}
	tree, err := g.desktop.ReadTree(g.call, focus, nil, "")
	text = lineBreaks.Replace(text)
	field := slices.IndexFunc(tree.Elements, func(e platform.Element) bool {
		return e.Focused && e.Enabled && e.Settable && e.Role.TakesText() && (e.Role == platform.RoleTextArea || !strings.Contains(text, "\n"))
	})
	if err != nil || field < 0 || strings.Contains(text, "\t") {
		return why
	}
	// It stands for keys, so it goes only where they might.
	if err := g.sendKeys(func() error { return nil }); err != nil {
		return err
	}
	if g.sent = false; g.receiver != focus.ID {
		return why
	}
	err = g.tell(func(ctx context.Context) error { return g.desktop.InsertText(ctx, tree.Elements[field].ID, text) })
	if errors.Is(err, platform.ErrNeedsKeys) {
		return why
	}
	return err
}

// focusOf returns the window that has the focus, or an empty one.
func focusOf(stack []platform.Window) platform.Window {
	if index := slices.IndexFunc(stack, func(w platform.Window) bool { return w.Focused }); index >= 0 {
		return stack[index]
	}
	return platform.Window{}
}

// doubtFocus keeps keys from the window that has the focus now, unless that is known to be the one that had it.
func (a *Apps) doubtFocus(had platform.WindowID) {
	stack, _ := a.desktop.Windows()
	if has := focusOf(stack).ID; has != had || has == 0 {
		a.doubted.Store(&has)
	}
}

var errDoubtedFocus = action.Errorf(action.Stale, "Answering the card may have moved the keyboard focus, and this desktop does not let it be put back. Click the window that you want first.")
