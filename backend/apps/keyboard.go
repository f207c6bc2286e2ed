package apps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// hangLimit is how long a program may take over one burst of typing.
const hangLimit = 5 * time.Second

// Type types text into an element, or else into whatever has the focus.
func (a *Apps) Type(call action.Call, params action.Type) (action.None, error) {
	if params.Named() {
		return a.insert(call, params)
	}
	return a.perform(call, params.Aim, func(g *gesture) error {
		if err := g.takeKeyboard(false); err != nil {
			return err
		}
		return g.typeText(params.Text, func() error { return nil })
	})
}

// takeKeyboard readies the app for keys. While a secure field has the focus, it takes only keys
// that leave the field.
func (g *gesture) takeKeyboard(leaves bool) error {
	if err := g.yield(); err != nil {
		return err
	}
	if err := g.raise(); err != nil || g.now.wholeScreen() || leaves {
		return err
	}
	g.receiver = g.now.window.ID
	if err := g.drain(); err != nil { // It has then seen that it has the focus.
		return err
	}
	tree, err := g.readTree(g.call, g.now, "")
	for _, e := range tree.Elements {
		if e.Focused && e.Role == platform.RoleSecureField {
			return errSecure
		} else if e.Focused {
			g.state.touched[e.ID] = true
		}
	}
	return err
}

// typeText types no faster than the program takes it, and asks check before each further burst.
func (g *gesture) typeText(whole string, check func() error) error {
	text := []rune(whole)
	for typed := 0; typed < len(text); {
		if typed > 0 {
			if err := check(); err != nil {
				return err
			}
		}
		err := g.sendKeys(func() (err error) {
			count, line := 1, text[typed:]
			if end := slices.Index(line, '\n'); end == 0 { // Enter alone would send a chat message.
				err = g.desktop.Press(platform.Chord{Shift: true, Key: platform.KeyEnter})
			} else if count, err = g.desktop.Type(line[:cmp.Or(max(end, 0), len(line))]); err != nil {
				return err
			}
			typed += count
			g.progress = fmt.Sprintf("The first %d of %d characters were sent.", typed, len(text))
			return err
		})
		if err != nil {
			return err
		}
		if err := g.drain(); err != nil {
			return err
		}
	}
	return nil
}

func (g *gesture) press(chord platform.Chord) error {
	if err := g.sendKeys(func() error { return g.desktop.Press(chord) }); err != nil {
		return err
	}
	return g.drain()
}

var errHung = action.Errorf(action.TimedOut, "The program is not responding.")

func (g *gesture) drain() error {
	ctx, cancel := context.WithTimeoutCause(g.call, hangLimit, errHung)
	defer cancel()
	err := g.desktop.Drain(ctx, g.receiver)
	if errors.Is(err, ctx.Err()) {
		return context.Cause(ctx)
	}
	return err
}

// copied names the caller whose copy the clipboard holds, for as long as it has that serial.
type copied struct {
	owner  string
	serial uint64
}

// Hotkey presses a chord. Without the clipboard grant, it pastes only what the caller itself copied.
func (a *Apps) Hotkey(call action.Call, params action.Hotkey) (action.None, error) {
	chord, _ := params.Chord()
	var (
		before uint64
		began  time.Time
	)
	_, err := a.perform(call, params.Aim, func(g *gesture) error {
		if err := g.takeKeyboard(slices.Contains([]platform.Key{platform.KeyTab, platform.KeyEnter, platform.KeyEscape}, chord.Key)); err != nil {
			return err
		}
		began = g.began
		return g.sendKeys(func() (err error) {
			if before, err = a.desktop.ClipboardSerial(); err != nil {
				return err
			}
			if chord.Shortcut && chord.Key == "v" && !call.Clipboard && a.copied != (copied{call.Owner, before}) {
				g.sent = false
				return action.Errorf(action.NotGranted, "The clipboard holds something that you did not copy, so it cannot be pasted. Type the text instead.")
			}
			return a.desktop.Press(chord)
		})
	})
	if err == nil && chord.Shortcut && (chord.Key == "c" || chord.Key == "x") {
		after, err := a.desktop.ClipboardSerial()
		if err == nil && after != before && a.desktop.SyncPerson() == nil && !a.personActed.Load().After(began) {
			a.copied = copied{call.Owner, after}
		}
	}
	return action.None{}, err
}
