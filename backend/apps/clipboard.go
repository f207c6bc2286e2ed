package apps

import (
	"context"
	"errors"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// maxClipping is the most that one read of the clipboard returns, in bytes.
const maxClipping = 128 << 10

// ReadClipboard returns the text on the clipboard.
func (a *Apps) ReadClipboard(call action.Call, _ action.None) (action.Clipping, error) {
	if a.desktop.Locked() {
		return action.Clipping{}, errLocked
	}
	ctx, cancel := context.WithTimeout(call, answerLimit)
	defer cancel()
	text, err := a.desktop.ReadClipboard(ctx, maxClipping)
	if errors.Is(err, platform.ErrConcealed) {
		err = action.Errorf(action.Protected, "The clipboard holds a secret from a password manager.")
	}
	return action.Clipping{Text: strings.ToValidUTF8(string(text[:min(len(text), maxClipping)]), ""), Truncated: len(text) > maxClipping}, err
}

// WriteClipboard puts text on the clipboard.
func (a *Apps) WriteClipboard(_ action.Call, params action.Copy) (action.None, error) {
	return action.None{}, a.desktop.WriteClipboard(params.Text)
}

// copied names the caller whose copy the clipboard holds, for as long as it has that serial.
type copied struct {
	owner  string
	serial uint64
}

func pastes(chord platform.Chord) bool {
	return chord.Shortcut && chord.Key == "v" || chord.Shift && chord.Key == platform.KeyInsert
}

// checkPaste lets a caller without the clipboard grant paste only what it copied itself. Some
// programs paste the selection on Shift+Insert, which is never known to be the caller's.
func (a *Apps) checkPaste(call action.Call, chord platform.Chord, serial uint64) error {
	if pastes(chord) && !call.Clipboard && (a.copied != copied{call.Owner, serial} || chord.Key == platform.KeyInsert) {
		return action.Errorf(action.NotGranted, "The clipboard holds something that you did not copy, so it cannot be pasted. Type the text instead.")
	}
	return nil
}
