//go:build linux

package x11

import (
	"errors"
	"maps"
	"slices"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
)

// burstSize is the most characters sent at once. A program handles that many within a few
// milliseconds, which bounds how long text still appears after a stop.
const burstSize = 64

const (
	symbolShift   keysym = 0xffe1
	symbolControl keysym = 0xffe3
	symbolAlt     keysym = 0xffe9
	symbolSuper   keysym = 0xffeb
)

var namedKeys = map[platform.Key]keysym{
	platform.KeyBackspace: 0xff08, platform.KeyTab: 0xff09, platform.KeyEnter: 0xff0d, platform.KeyEscape: 0xff1b,
	platform.KeyHome: 0xff50, platform.KeyLeft: 0xff51, platform.KeyUp: 0xff52, platform.KeyRight: 0xff53,
	platform.KeyDown: 0xff54, platform.KeyPageUp: 0xff55, platform.KeyPageDown: 0xff56, platform.KeyEnd: 0xff57,
	platform.KeyDelete: 0xffff, platform.KeyInsert: 0xff63, platform.KeyMenu: 0xff67, platform.KeyPrint: 0xff61, platform.KeySuper: symbolSuper,
	"f1": 0xffbe, "f2": 0xffbf, "f3": 0xffc0, "f4": 0xffc1, "f5": 0xffc2, "f6": 0xffc3,
	"f7": 0xffc4, "f8": 0xffc5, "f9": 0xffc6, "f10": 0xffc7, "f11": 0xffc8, "f12": 0xffc9,
}

// stroke is one key with the modifiers to hold around it.
type stroke struct {
	code                       byte
	shift, control, alt, super bool
}

// typist turns symbols into strokes on the current layout. A symbol that the layout lacks gets one
// of the two levels of an unused keycode.
type typist struct {
	layout  keymap
	state   keyboardState
	strokes map[keysym]stroke
	spare   []stroke           // Levels that no stroke so far needs, the empty ones first.
	lent    map[byte][2]keysym // What each spare keycode types.
	changed bool               // The server must be told of lent.
}

// numLock is the one lock that can stay on while we type: it changes only the keypad.
const numLock = xproto.ModMask2

func (in *input) newTypist() (*typist, error) {
	layout, state, err := in.readKeymap()
	if err != nil {
		return nil, err
	}
	t := &typist{layout: layout, state: state, strokes: map[keysym]stroke{}, lent: map[byte][2]keysym{}}
	var taken []stroke
	for _, k := range layout.keys {
		var symbols [2]keysym
		// Keycode 8 stands for "no key" to programs that convert to the kernel's codes.
		isSpare := k.code != minKeycode && (len(k.groups) == 0 || slices.Contains(in.lentKeys, k.code))
		for level, shift := range []byte{0, xproto.ModMaskShift} {
			s := stroke{code: k.code, shift: shift != 0}
			symbols[level] = k.symbol(state.group, state.lockedModifiers&numLock|shift)
			if _, known := t.strokes[symbols[level]]; !known && symbols[level] != 0 {
				t.strokes[symbols[level]] = s
			}
			if isSpare && symbols[level] == 0 {
				t.spare = append(t.spare, s)
			} else if isSpare {
				taken = append(taken, s)
			}
		}
		if isSpare {
			t.lent[k.code] = symbols
		}
	}
	t.spare = append(t.spare, taken...)
	return t, nil
}

// strokeFor returns false when the symbol needs a spare level and none is left.
func (t *typist) strokeFor(symbol keysym) (stroke, bool) {
	s, known := t.strokes[symbol]
	if !known {
		if len(t.spare) == 0 {
			return stroke{}, false
		}
		s = t.spare[0]
		pair, level := t.lent[s.code], 0
		if s.shift {
			level = 1
		}
		delete(t.strokes, pair[level])
		pair[level] = symbol
		t.lent[s.code], t.strokes[symbol], t.changed = pair, s, true
	}
	t.spare = slices.DeleteFunc(t.spare, func(other stroke) bool { return other == s })
	return s, true
}

var errNoSpareKey = errors.New("the keyboard layout has no such key, and no unused key to lend")

// Type implements [platform.Input].
func (d *Desktop) Type(text []rune) (int, error) {
	d.input.mu.Lock()
	defer d.input.mu.Unlock()
	t, err := d.input.newTypist()
	if err != nil {
		return 0, err
	}
	var strokes []stroke
	for _, character := range text[:min(len(text), burstSize)] {
		s, ok := t.strokeFor(keysymOf(character))
		if !ok {
			break
		}
		strokes = append(strokes, s)
	}
	if len(strokes) == 0 {
		return 0, errNoSpareKey
	}
	if err := d.strike(t, strokes); err != nil {
		return 0, err
	}
	return len(strokes), nil
}

// Press implements [platform.Input].
func (d *Desktop) Press(chord platform.Chord) error {
	d.input.mu.Lock()
	defer d.input.mu.Unlock()
	t, err := d.input.newTypist()
	if err != nil {
		return err
	}
	symbol, named := namedKeys[chord.Key]
	if !named {
		symbol = keysymOf([]rune(chord.Key)[0])
	}
	s, ok := t.strokeFor(symbol)
	if !ok {
		return errNoSpareKey
	}
	s.shift, s.control, s.alt, s.super = s.shift || chord.Shift, chord.Shortcut || chord.Control, chord.Alt, chord.Super
	return d.strike(t, []stroke{s})
}

// strike sends the strokes in one write that leaves no key down and the locks as they were.
func (d *Desktop) strike(t *typist, strokes []stroke) error {
	in := &d.input
	var batch []byte
	if t.changed {
		first := len(in.lentKeys) == 0
		if in.lentKeys = slices.Collect(maps.Keys(t.lent)); first {
			in.will.add(in.socket, d.unbindLentKeys(t.layout))
		}
		batch = in.bind(d.noteLentKeys(batch, in.lentKeys), t.layout, t.lent)
	}
	locks := t.state.lockedModifiers &^ numLock
	if locks != 0 {
		batch = in.lock(batch, locks, 0)
	}
	for _, s := range strokes {
		var codes []byte
		for i, held := range [...]bool{s.control, s.alt, s.super, s.shift} {
			if held {
				codes = append(codes, t.strokes[[...]keysym{symbolControl, symbolAlt, symbolSuper, symbolShift}[i]].code)
			}
		}
		if slices.Contains(codes, 0) {
			return errors.New("the keyboard layout has no such modifier key on the left")
		}
		codes = append(codes, s.code)
		for _, code := range codes {
			batch = in.event(batch, xproto.KeyPress, code)
		}
		for _, code := range slices.Backward(codes) {
			batch = in.event(batch, xproto.KeyRelease, code)
		}
	}
	if locks != 0 {
		batch = in.lock(batch, locks, locks)
	}
	return in.socket.send(batch)
}

// returnLentKeys makes the lent keycodes unused again.
func (d *Desktop) returnLentKeys() error {
	in := &d.input
	if len(in.lentKeys) == 0 {
		return nil
	}
	layout, _, err := in.readKeymap()
	if err != nil {
		return err
	}
	batch := d.unbindLentKeys(layout)
	in.lentKeys = nil
	return in.socket.send(batch)
}

func (d *Desktop) unbindLentKeys(layout keymap) []byte {
	unused := map[byte][2]keysym{}
	for _, keycode := range d.input.lentKeys {
		unused[keycode] = [2]keysym{}
	}
	return d.noteLentKeys(d.input.bind(nil, layout, unused), nil)
}

// noteLentKeys appends a request that records the lent keycodes for recoverInput.
func (d *Desktop) noteLentKeys(batch, keycodes []byte) []byte {
	const changeProperty, bitsPerItem = 18, 8
	var body []byte
	for _, word := range []uint32{uint32(d.root), uint32(d.atoms.lentKeys), xproto.AtomString, bitsPerItem, uint32(len(keycodes))} {
		body = little.AppendUint32(body, word)
	}
	return append(batch, request(changeProperty, xproto.PropModeReplace, append(body, keycodes...)...)...)
}
