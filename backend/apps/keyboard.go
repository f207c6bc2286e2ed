package apps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
		if err := g.checkText(params.Text); err != nil {
			return g.insertAtFocus(params.Text, err)
		}
		return g.typeText(params.Text, func(last rune) error {
			if isKey(last) { // A tab or a line break can move the focus.
				return g.followFocus(last)
			}
			return nil
		})
	})
}

// takeKeyboard readies the app for keys. While a secure field has the focus, it takes only keys
// that leave the field.
func (g *gesture) takeKeyboard(leaves bool) error {
	if err := g.yield(); err != nil {
		return err
	}
	if err := g.raise(); err != nil || leaves {
		return err
	}
	return g.checkFocus()
}

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// Enter without Shift would send a chat message.
	typedKeys = map[rune]platform.Chord{'\n': {Shift: true, Key: platform.KeyEnter}, '\t': {Key: platform.KeyTab}}
)

func isKey(r rune) bool { return typedKeys[r].Key != "" }

// typeText types no faster than the program takes it, and asks check before each further burst.
func (g *gesture) typeText(whole string, check func(last rune) error) error {
	text := []rune(lineBreaks.Replace(whole))
	for typed := 0; typed < len(text); {
		if typed > 0 {
			if err := check(text[typed-1]); err != nil {
				return err
			}
		}
		err := g.sendKeys(func() (err error) {
			count, line := 1, text[typed:]
			if end := slices.IndexFunc(line, isKey); end == 0 {
				err = g.desktop.Press(typedKeys[line[0]])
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

// Hotkey presses a chord. Without the clipboard grant, it pastes only what the caller itself copied.
func (a *Apps) Hotkey(call action.Call, params action.Hotkey) (action.None, error) {
	chord, _ := params.Keys.Chord()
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
			if err := a.checkPaste(call, chord, before); err != nil {
				g.sent = false
				return err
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
