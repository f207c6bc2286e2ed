package action

import (
	"slices"
	"strings"
	"unicode"

	"deskbridge/platform"
)

// Aim ties input to the state that its caller last saw.
type Aim struct {
	Target
	Frame string `json:"frame"`
}

// Extent is the coordinate of a window's last column or row; its first is 0.
const Extent = 1000

// Move puts the pointer on a point.
type Move struct {
	Aim
	X int `json:"x" min:"0" max:"1000"`
	Y int `json:"y" min:"0" max:"1000"`
}

// Click clicks on a point.
type Click struct {
	Move
	Button      platform.Button `json:"button" enum:"left,middle,right"`
	DoubleClick bool            `json:"doubleClick,omitempty"`
}

// Drag holds the left button from one point to another.
type Drag struct {
	Move
	EndX       int `json:"endX" min:"0" max:"1000"`
	EndY       int `json:"endY" min:"0" max:"1000"`
	DurationMs int `json:"durationMs" min:"100" max:"2000"`
}

// Scroll turns the wheel over a point.
type Scroll struct {
	Move
	Wheel
}

// Wheel is a turn of the wheel. Positive steps go right and down.
type Wheel struct {
	StepsX int `json:"stepsX,omitempty" min:"-30" max:"30"`
	StepsY int `json:"stepsY,omitempty" min:"-30" max:"30"`
}

// Type types text into an element, or else into whatever has the focus.
type Type struct {
	Aim
	Pick
	Text string `json:"text" max:"2000"`
}

func (t Type) validate() error { return checkText(t.Text, t.Named()) }

func checkText(text string, forElement bool) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && (!forElement || !strings.ContainsRune("\r\n\t", r)) }) {
		return Errorf(Invalid, "Text cannot hold control characters, and line breaks and tabs only when it goes to an element. Send Enter or Tab as a key press.")
	}
	return nil
}

// Hotkey presses a key with modifiers, which come first.
type Hotkey struct {
	Aim
	Keys []string `json:"keys" min:"1" max:"3"`
}

var (
	movingKeys = []platform.Key{
		platform.KeyLeft, platform.KeyRight, platform.KeyUp, platform.KeyDown, platform.KeyHome, platform.KeyEnd,
		platform.KeyPageUp, platform.KeyPageDown, platform.KeyTab,
	}
	editingKeys  = []platform.Key{platform.KeyBackspace, platform.KeyDelete, platform.KeyEnter, platform.KeyEscape}
	shortcutKeys = []platform.Key{"a", "c", "x", "v", "z", "f"}
	keyAliases   = map[string]string{"esc": "escape", "return": "enter", "command": "ctrl"}
)

// Chord returns the keys as a chord, and whether that is known to stay inside the app.
func (h Hotkey) Chord() (chord platform.Chord, inApp bool) {
	for i, name := range h.Keys {
		name = strings.ToLower(strings.TrimSpace(name))
		if alias, ok := keyAliases[name]; ok {
			name = alias
		}
		switch {
		case i == len(h.Keys)-1:
			chord.Key = platform.Key(name)
		case name == "ctrl" && !chord.Shortcut:
			chord.Shortcut = true
		case name == "shift" && !chord.Shift:
			chord.Shift = true
		default:
			return platform.Chord{}, false
		}
	}
	switch {
	case chord.Shortcut && chord.Shift:
		return chord, chord.Key == "z"
	case chord.Shortcut:
		return chord, slices.Contains(shortcutKeys, chord.Key)
	default:
		return chord, slices.Contains(movingKeys, chord.Key) || !chord.Shift && slices.Contains(editingKeys, chord.Key)
	}
}

func (h Hotkey) raise(need *Need) {
	if _, inApp := h.Chord(); !inApp {
		need.Risk = High
		need.Hint = "These keys could reach beyond the app. Use an arrow, home, end, pageup, pagedown or tab, alone or with shift; " +
			"backspace, delete, enter or escape; ctrl with a, c, x, v, z or f; or ctrl, shift, z."
	}
}
