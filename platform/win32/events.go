package win32

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"deskbridge/platform"
)

// stroke is a key going down or up: a virtual key, or else one UTF-16 unit.
type stroke struct {
	key, unit uint16
	up        bool
}

// Virtual keys.
const keyShift, keyControl, keyAlt, keyEscape, keyWindows, keyF1 = 0x10, 0x11, 0x12, 0x1b, 0x5b, 0x70

var namedKeys = map[platform.Key]uint16{
	platform.KeyBackspace: 0x08, platform.KeyTab: 0x09, platform.KeyEnter: 0x0d, platform.KeyEscape: keyEscape,
	platform.KeyPageUp: 0x21, platform.KeyPageDown: 0x22, platform.KeyEnd: 0x23, platform.KeyHome: 0x24,
	platform.KeyLeft: 0x25, platform.KeyUp: 0x26, platform.KeyRight: 0x27, platform.KeyDown: 0x28,
	platform.KeyPrint: 0x2c, platform.KeyInsert: 0x2d, platform.KeyDelete: 0x2e, platform.KeySuper: keyWindows, platform.KeyMenu: 0x5d,
}

// flags returns those of its KEYBDINPUT. Without the extended one, an arrow is a key of the number pad.
func (s stroke) flags() (flags uint32) {
	const extended, up, isUnit = 1, 2, 4
	switch {
	case s.key == 0:
		flags = isUnit
	case s.key >= namedKeys[platform.KeyPageUp] && s.key <= namedKeys[platform.KeyDelete], s.key >= keyWindows && s.key <= namedKeys[platform.KeyMenu]:
		flags = extended
	}
	if s.up {
		flags |= up
	}
	return flags
}

// characterStrokes types a character whatever the layout; one above U+FFFF is a surrogate pair.
func characterStrokes(character rune) (strokes []stroke) {
	for _, unit := range utf16.AppendRune(nil, character) {
		strokes = append(strokes, stroke{unit: unit}, stroke{unit: unit, up: true})
	}
	return strokes
}

// chordStrokes presses a chord. The layout answers as VkKeyScanEx does: a virtual key in the low
// byte with bits for Shift, Control and Alt above it, or -1.
func chordStrokes(chord platform.Chord, layout func(rune) int16) ([]stroke, error) {
	key, characters := namedKeys[chord.Key], []rune(string(chord.Key))
	switch number, err := strconv.Atoi(strings.TrimPrefix(string(chord.Key), "f")); {
	case key != 0:
	case len(characters) > 1 && err == nil:
		key = uint16(keyF1 + number - 1)
	case len(characters) != 1:
		return nil, fmt.Errorf("there is no key %q", chord.Key)
	case strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", characters[0]): // Shortcuts go by these on any layout.
		key = uint16(unicode.ToUpper(characters[0]))
	case characters[0] <= 0xffff && layout(characters[0]) != -1:
		found := layout(characters[0])
		const withShift, withControl, withAlt = 0x100, 0x200, 0x400
		// The caller has judged the chord by its character, but Control with a Russian м pastes.
		if key = uint16(found & 0xff); chord.Shortcut && (key >= 'A' && key <= 'Z' || found&withAlt != 0) {
			return nil, fmt.Errorf("on this keyboard layout, %q would make another shortcut; name the key by its Latin letter", chord.Key)
		}
		chord.Shift, chord.Control, chord.Alt = chord.Shift || found&withShift != 0, chord.Control || found&withControl != 0, chord.Alt || found&withAlt != 0
	case chord == platform.Chord{Key: chord.Key}:
		return characterStrokes(characters[0]), nil
	default:
		return nil, fmt.Errorf("the keyboard layout has no key for %q", chord.Key)
	}
	var strokes []stroke
	for i, down := range []bool{chord.Shortcut || chord.Control, chord.Alt, chord.Shift, chord.Super, true} {
		if down {
			strokes = append(strokes, stroke{key: []uint16{keyControl, keyAlt, keyShift, keyWindows, key}[i]})
		}
	}
	for _, pressed := range slices.Backward(strokes) {
		strokes = append(strokes, stroke{key: pressed.key, up: true})
	}
	return strokes, nil
}

// buttonFlags returns the MOUSEINPUT flags that press and release a button. They name the physical one.
func buttonFlags(button platform.Button, swapped bool) (down, up uint32) {
	switch {
	case button == platform.Middle:
		return 0x20, 0x40
	case (button == platform.Right) != swapped:
		return 0x08, 0x10
	default:
		return 0x02, 0x04
	}
}

// normalised returns the middle of a pixel on SendInput's scale, on which the desktop is 65,536 each way.
func normalised(at image.Point, desktop image.Rectangle) image.Point {
	at = at.Sub(desktop.Min)
	return image.Pt((2*at.X+1)<<15/desktop.Dx(), (2*at.Y+1)<<15/desktop.Dy())
}

// targets is where input would go. Zero for the pointer means that it was not aimed.
type targets struct{ keys, pointer platform.WindowID }

// admitKeys and admitPointer compare the targets that the caller has checked, if any, with those of now.
func (t *targets) admitKeys(focused platform.WindowID) error {
	if t != nil && t.keys != focused {
		return errors.New("another window took the keyboard focus, so the keys were not sent")
	}
	return nil
}

func (t *targets) admitPointer(under platform.WindowID) error {
	if t != nil && t.pointer != 0 && t.pointer != under {
		return errors.New("another window came under the pointer, so nothing was sent to it")
	}
	return nil
}

// unheard reports whether the system's last input came after the last that our hooks heard, and
// how long ago. It takes tick counts, which are coarse and wrap around.
func unheard(heard, last, now uint32) (age time.Duration, missed bool) {
	const slack = 100
	return time.Duration(max(0, int32(now-last))) * time.Millisecond, int32(last-heard) > slack
}
