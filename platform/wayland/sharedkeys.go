//go:build linux

package wayland

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode"

	"deskbridge/platform"
	"deskbridge/platform/portal"
	"deskbridge/platform/wayland/wire"
)

// typist types through the portal, which has only the keys of the person's layout.
type typist struct {
	desktop  *Desktop
	bySymbol bool   // The desktop is known to find a symbol in the group that is in use.
	lights   string // The kernel's folder of them.

	follow sync.Once
	mu     sync.Mutex
	layout layout
	fault  error
}

// current returns the layout, which a compositor tells every program of.
func (t *typist) current() (layout, error) {
	t.follow.Do(func() {
		const capabilities, hasKeyboard, getKeyboard = 0, 2, 1
		var (
			seat wire.Object
			had  bool
		)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.fault = errors.New("the desktop has no keyboard")
		seat = t.desktop.conn.Bind(t.desktop.conn.Globals("wl_seat")[0], 1, func(e *wire.Event) {
			t.mu.Lock()
			defer t.mu.Unlock()
			if has := e.Uint()&hasKeyboard != 0; e.Opcode == capabilities && has != had {
				if had = has; has {
					seat.Send(getKeyboard, wire.Handler(t.noteKeymap))
				}
			}
		})
	})
	err := cmp.Or(t.desktop.conn.Sync(), t.desktop.conn.Sync()) // For the seat, and then for its keyboard.
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.layout, cmp.Or(err, t.fault)
}

func (t *typist) noteKeymap(e *wire.Event) {
	const keymap, maxKeymap = 0, 4 << 20
	if e.Opcode != keymap {
		return
	}
	_, file, text := e.Uint(), e.File(), make([]byte, min(e.Uint(), maxKeymap))
	defer file.Close()
	size, _ := file.ReadAt(text, 0) // What is cut short does not parse.
	t.mu.Lock()
	defer t.mu.Unlock()
	t.layout, t.fault = parseLayout(string(text[:size]))
}

func (t *typist) checkText(text []rune) error {
	l, err := t.current()
	if err != nil {
		return err
	}
	for _, character := range text {
		if key, symbol := l.find(character, t.bySymbol); key.code == 0 && symbol == 0 {
			return platform.Refusal(fmt.Sprintf("This desktop takes only characters that all of its keyboard layouts have, and %q is not one.", character))
		}
	}
	if slices.ContainsFunc(text, unicode.IsLetter) && capsLockIsLit(t.lights) {
		return platform.Refusal("Caps Lock is on, and on this desktop only the person can switch it off.")
	}
	return nil
}

// sharedBurst is the most characters sent at once. Each takes the portal two calls or more.
const sharedBurst = 16

func (t *typist) typeText(remote *portal.Remote, text []rune) (int, error) {
	text = text[:min(len(text), sharedBurst)]
	l, err := t.current()
	if err := cmp.Or(err, t.checkText(text)); err != nil {
		return 0, err
	}
	for count, character := range text {
		key, symbol := l.find(character, t.bySymbol)
		if err := strike(remote, l, platform.Chord{}, key, symbol); err != nil {
			return count, err
		}
	}
	return len(text), nil
}

func (t *typist) press(remote *portal.Remote, chord platform.Chord) error {
	l, err := t.current()
	if err != nil {
		return err
	}
	if code, named := namedKeys[chord.Key]; named {
		return strike(remote, l, chord, stroke{code: code}, 0)
	}
	character := []rune(chord.Key)
	key, symbol := l.find(character[0], t.bySymbol)
	if isShortcut := chord.Shortcut || chord.Control || chord.Alt || chord.Super; isShortcut && key.code == 0 && symbol == 0 {
		key = l.shortcutKey(character[0])
	} else if !isShortcut {
		err = t.checkText(character)
	}
	if err != nil || key.code == 0 && symbol == 0 {
		return cmp.Or(err, t.checkText(character))
	}
	return strike(remote, l, chord, key, symbol)
}

// strike presses a key, or else a symbol, and lets go of every modifier whatever fails.
func strike(remote *portal.Remote, l layout, chord platform.Chord, key stroke, symbol uint32) (err error) {
	for _, m := range modifiersOf(chord, key) {
		code := l.modifiers[m.symbol] // The person may have moved it.
		if code == 0 {
			return errors.New("the keyboard layout has no such modifier key on the left")
		}
		defer func() { err = cmp.Or(err, remote.Key(code, false)) }()
		if err := remote.Key(code, true); err != nil {
			return err
		}
	}
	if key.code == 0 {
		return remote.Symbol(symbol)
	}
	return cmp.Or(remote.Key(key.code, true), remote.Key(key.code, false))
}
