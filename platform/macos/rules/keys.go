package rules

import (
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf16"

	"deskbridge/platform"
)

// The bits of CGEventFlags, which NSEvent shares.
const (
	FlagShift    uint64 = 1 << 17
	FlagControl  uint64 = 1 << 18
	FlagOption   uint64 = 1 << 19
	FlagCommand  uint64 = 1 << 20
	flagKeypad   uint64 = 1 << 21
	flagFunction uint64 = 1 << 23

	Modifiers = FlagShift | FlagControl | FlagOption | FlagCommand
)

type key struct {
	code  uint16
	flags uint64
}

var modifierKeys = []key{{0x3b, FlagControl}, {0x3a, FlagOption}, {0x38, FlagShift}, {0x37, FlagCommand}}

// namedKeys are in the same place on every layout. The flags are those that a real keyboard adds.
var namedKeys = map[platform.Key]key{
	platform.KeyEnter: {0x24, 0}, platform.KeyTab: {0x30, 0}, platform.KeyBackspace: {0x33, 0}, platform.KeyEscape: {0x35, 0},
	platform.KeyDelete: {0x75, flagFunction}, platform.KeyHome: {0x73, flagFunction}, platform.KeyEnd: {0x77, flagFunction},
	platform.KeyPageUp: {0x74, flagFunction}, platform.KeyPageDown: {0x79, flagFunction},
	platform.KeyLeft: {0x7b, flagFunction | flagKeypad}, platform.KeyRight: {0x7c, flagFunction | flagKeypad},
	platform.KeyDown: {0x7d, flagFunction | flagKeypad}, platform.KeyUp: {0x7e, flagFunction | flagKeypad},
	"f1": {0x7a, flagFunction}, "f2": {0x78, flagFunction}, "f3": {0x63, flagFunction}, "f4": {0x76, flagFunction},
	"f5": {0x60, flagFunction}, "f6": {0x61, flagFunction}, "f7": {0x62, flagFunction}, "f8": {0x64, flagFunction},
	"f9": {0x65, flagFunction}, "f10": {0x6d, flagFunction}, "f11": {0x67, flagFunction}, "f12": {0x6f, flagFunction},
}

// screenshotKeys capture the whole screen with Command and Shift, whatever the layout prints on them.
var screenshotKeys = []uint16{0x14, 0x15, 0x16, 0x17}

// KeyName returns the named key that has a key code, or "".
func KeyName(code uint16) platform.Key {
	for name, k := range namedKeys {
		if k.code == code {
			return name
		}
	}
	return ""
}

// Stroke is one keyboard event.
type Stroke struct {
	Code  uint16
	Down  bool
	Flags uint64
	Text  []uint16 // If set, it stands in for what the key would type.
}

// Layout says which key gives a character. Some layouts rearrange their keys while Command is down.
type Layout struct {
	Plain, Shifted, Command map[rune]uint16
	Composes                bool // An input method would turn typed characters into others.
}

// NewLayout asks translate what each key outside the keypad gives with those modifiers.
func NewLayout(translate func(code uint16, flags uint64) []uint16) Layout {
	const lastMainKey, yenKey, underscoreKey = 0x32, 0x5d, 0x5e
	layer := func(flags uint64) map[rune]uint16 {
		codes := map[rune]uint16{}
		for code := range uint16(underscoreKey + 1) {
			if code > lastMainKey && code < yenKey {
				continue
			}
			if text := utf16.Decode(translate(code, flags)); len(text) == 1 && !unicode.IsControl(text[0]) {
				if _, taken := codes[text[0]]; !taken {
					codes[text[0]] = code
				}
			}
		}
		return codes
	}
	return Layout{Plain: layer(0), Shifted: layer(FlagShift), Command: layer(FlagCommand)}
}

// NeedsLayout reports whether Strokes will look at the layout.
func NeedsLayout(chord platform.Chord) bool { return !slices.Contains(platform.NamedKeys, chord.Key) }

// LeavesField reports whether a chord is one of the few that may be sent while input is secure.
func LeavesField(chord platform.Chord) bool {
	return slices.Contains([]platform.Key{platform.KeyTab, platform.KeyEnter, platform.KeyEscape}, chord.Key)
}

// Strokes plans a chord. The last of them leaves no modifier on.
func (l Layout) Strokes(chord platform.Chord) ([]Stroke, error) {
	if chord.Super { // As Command, it would get round the caller's checks on pasting.
		return nil, errors.New("a Mac has no Super key; ctrl stands for Command")
	}
	var flags uint64
	for flag, wanted := range map[uint64]bool{FlagCommand: chord.Shortcut, FlagShift: chord.Shift, FlagOption: chord.Alt, FlagControl: chord.Control} {
		if wanted {
			flags |= flag
		}
	}
	k, found := l.find(chord)
	if text := []rune(chord.Key); !found && flags == 0 && len(text) == 1 {
		strokes, _, err := l.Burst(text)
		return strokes, err
	} else if !found {
		return nil, fmt.Errorf("this Mac's keyboard layout has no key for %q in a shortcut", chord.Key)
	}
	var (
		downs, ups []Stroke
		held       uint64
	)
	for _, modifier := range modifierKeys {
		if (flags|k.flags)&modifier.flags != 0 {
			ups = slices.Insert(ups, 0, Stroke{Code: modifier.code, Flags: held})
			held |= modifier.flags
			downs = append(downs, Stroke{Code: modifier.code, Down: true, Flags: held})
		}
	}
	return slices.Concat(downs, []Stroke{{Code: k.code, Down: true, Flags: held | k.flags}, {Code: k.code, Flags: held}}, ups), nil
}

func (l Layout) find(chord platform.Chord) (key, bool) {
	text := []rune(chord.Key)
	if len(text) != 1 {
		k, found := namedKeys[chord.Key]
		return k, found
	}
	if chord.Shortcut {
		return l.findShortcut(text[0], chord.Shift)
	}
	if code, found := l.Plain[text[0]]; found {
		return key{code, 0}, true
	}
	if code, found := l.Command[text[0]]; found && chord.Control { // A layout without Latin letters has them there.
		return key{code, 0}, true
	}
	code, found := l.Shifted[text[0]]
	return key{code, FlagShift}, found
}

// findShortcut refuses a key that would make another shortcut than the one that the caller has judged.
func (l Layout) findShortcut(character rune, shift bool) (key, bool) {
	if _, latin := l.Command['v']; !latin { // Then some other letter pastes.
		return key{}, false
	}
	if code, found := l.Command[character]; found {
		return key{code, 0}, !shift || unicode.IsDigit(character) || !slices.Contains(screenshotKeys, code)
	}
	code, found := l.Shifted[character]
	return key{code, FlagShift}, found && characterAt(l.Plain, code) == characterAt(l.Command, code) && !slices.Contains(screenshotKeys, code)
}

func characterAt(layer map[rune]uint16, code uint16) rune {
	for character, at := range layer {
		if at == code {
			return character
		}
	}
	return 0
}

// maxBurst is how many characters are sent between two of the caller's checks.
const maxBurst = 16

// Burst plans the typing of the start of text, and says how many characters that is. Each has an
// event to itself, both halves of a surrogate pair together: some toolkits read only an event's first.
func (l Layout) Burst(text []rune) (strokes []Stroke, count int, err error) {
	if l.Composes {
		return nil, 0, errors.New("an input method is on, which would change the text; set the field's value, or ask the person to switch to a plain layout")
	}
	for _, character := range text[:min(len(text), maxBurst)] {
		const firstFunctionKey, lastFunctionKey = 0xf700, 0xf7ff // AppKit takes these for arrows and the like.
		if unicode.IsControl(character) || utf16.RuneLen(character) < 0 || character >= firstFunctionKey && character <= lastFunctionKey {
			break
		}
		units, code := utf16.AppendRune(nil, character), l.Plain[unicode.ToLower(character)]
		strokes = append(strokes, Stroke{Code: code, Down: true, Text: units}, Stroke{Code: code, Text: units})
		count++
	}
	if count == 0 {
		return nil, 0, errors.New("the text has a character that would act as a key; press that key instead")
	}
	return strokes, count, nil
}
