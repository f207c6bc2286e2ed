//go:build linux

package wayland

import (
	"unicode"

	"deskbridge/platform"
)

// The kernel's codes of keys that are the same on every layout.
var namedKeys = map[platform.Key]int{
	platform.KeyEscape: 1, platform.KeyBackspace: 14, platform.KeyTab: 15, platform.KeyEnter: 28, platform.KeyPrint: 99,
	platform.KeyHome: 102, platform.KeyUp: 103, platform.KeyPageUp: 104, platform.KeyLeft: 105, platform.KeyRight: 106,
	platform.KeyEnd: 107, platform.KeyDown: 108, platform.KeyPageDown: 109, platform.KeyInsert: 110, platform.KeyDelete: 111,
	platform.KeySuper: 125, platform.KeyMenu: 127,
	"f1": 59, "f2": 60, "f3": 61, "f4": 62, "f5": 63, "f6": 64, "f7": 65, "f8": 66, "f9": 67, "f10": 68, "f11": 87, "f12": 88,
}

// codeOffset is what a keymap adds to the kernel's codes.
const codeOffset = 8

// modifier is a key that is held, with its bit in a keymap's state and its keysym.
type modifier struct {
	code, bit int
	symbol    uint32
}

var (
	shift   = modifier{42, 1 << 0, 0xffe1}
	control = modifier{29, 1 << 2, 0xffe3}
	alt     = modifier{56, 1 << 3, 0xffe9}
	super   = modifier{125, 1 << 6, 0xffeb}
)

// stroke is a key of a layout, and which of its levels: 1 is with Shift, and 2 with AltGr.
type stroke struct{ code, level int }

// modifiersOf lists what is held for a chord on a key.
func modifiersOf(chord platform.Chord, key stroke) (held []modifier) {
	for i, wanted := range []bool{chord.Shortcut || chord.Control, chord.Alt, chord.Super, chord.Shift || key.level == 1} {
		if wanted {
			held = append(held, []modifier{control, alt, super, shift}[i])
		}
	}
	return held
}

// keysymOf returns the symbol that types a character.
func keysymOf(character rune) uint32 {
	const unicodeOffset = 0x01000000
	if character <= unicode.MaxLatin1 {
		return uint32(character)
	}
	return uint32(unicodeOffset + character)
}
