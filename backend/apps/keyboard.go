package apps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deskbridge/backend/action"
)

// hangLimit is how long a program may take over one burst of typing.
const hangLimit = 5 * time.Second

// Type types text into the focused window, no faster than its program takes it.
func (a *Apps) Type(call action.Call, params action.Type) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		text := []rune(params.Text)
		for typed := 0; typed < len(text); {
			err := g.sendKeys(func() error {
				count, err := a.desktop.Type(text[typed:])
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
	})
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
