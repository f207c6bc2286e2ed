package action

import (
	"encoding/json"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskbridge/platform"
)

// Hotkey presses a key with modifiers.
type Hotkey struct {
	Aim
	Keys Keys `json:"keys" min:"1" max:"5" doc:"Modifiers and then one key, as a list or as \"ctrl+s\""`
}

// Keys are the names of modifiers and then of one key.
type Keys []string

// UnmarshalJSON takes a list, or names joined with plus signs.
func (k *Keys) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) != nil {
		return json.Unmarshal(data, (*[]string)(k))
	}
	*k = SplitKeys(joined)
	return nil
}

// SplitKeys reads "ctrl+shift+z", and "ctrl++".
func SplitKeys(joined string) Keys {
	if rest, ok := strings.CutSuffix(joined, "+"); ok && (rest == "" || strings.HasSuffix(rest, "+")) {
		joined = rest + "plus"
	}
	return strings.Split(joined, "+")
}

var keyAliases = map[string]string{
	"esc": "escape", "return": "enter", "del": "delete", "pgup": "pageup", "pgdn": "pagedown", "plus": "+", "minus": "-", "": " ", "space": " ",
	"arrowleft": "left", "arrowright": "right", "arrowup": "up", "arrowdown": "down", "page_up": "pageup", "page_down": "pagedown",
	"command": "ctrl", "cmd": "ctrl", "option": "alt", "win": "super", "meta": "super",
}

// Chord returns the keys as a chord.
func (k Keys) Chord() (chord platform.Chord, err error) {
	modifiers := map[string]*bool{"ctrl": &chord.Shortcut, "shift": &chord.Shift, "alt": &chord.Alt, "super": &chord.Super}
	if modifiers["control"] = &chord.Shortcut; runtime.GOOS == "darwin" { // There, ctrl stands for Command.
		modifiers["control"] = &chord.Control
	}
	for i, given := range k {
		name := strings.ToLower(strings.TrimSpace(given))
		if alias, ok := keyAliases[name]; ok && given != "" {
			name = alias
		}
		letter, size := utf8.DecodeRuneInString(name)
		switch held := modifiers[name]; {
		case i < len(k)-1 && (held == nil || *held):
			return chord, Errorf(Invalid, "Before the last key come only ctrl, shift, alt and super, each once; %.20q is not one more of them.", given)
		case i < len(k)-1:
			*held = true
		case slices.Contains(platform.NamedKeys, platform.Key(name)), size == len(name) && size > 0 && unicode.IsPrint(letter):
			chord.Key = platform.Key(name)
		default:
			return chord, Errorf(Invalid, "%.20q is not a key. Use one character, space, or one of %v.", given, platform.NamedKeys)
		}
	}
	// Programs read such a shortcut by the key's place, where it could be paste or quit.
	if letter, _ := utf8.DecodeRuneInString(string(chord.Key)); (chord.Shortcut || chord.Control) && letter > unicode.MaxASCII {
		return chord, Errorf(Invalid, "A shortcut takes an ASCII character, whatever the keyboard's layout; %q is none.", chord.Key)
	}
	return chord, nil
}

func (h Hotkey) validate() error {
	_, err := h.Keys.Chord()
	return err
}

var functionKey = regexp.MustCompile(`^f\d+$`)

func (h Hotkey) raise(need *Need) {
	if chord, _ := h.Keys.Chord(); reachesBeyond(chord, runtime.GOOS) {
		need.Risk = High
	}
}

// reachesBeyond goes by what the common desktops bind. Some window managers take Alt with any key.
func reachesBeyond(chord platform.Chord, system string) bool {
	quitsOrSwitches := slices.Contains([]platform.Key{"q", "w", " ", platform.KeyEscape}, chord.Key) || functionKey.MatchString(string(chord.Key))
	if system == "darwin" { // Switching, hiding, minimising and screenshots.
		quitsOrSwitches = quitsOrSwitches || slices.Contains([]platform.Key{platform.KeyTab, "h", "m", "#", "$", "%"}, chord.Key) ||
			chord.Shift && slices.Contains([]platform.Key{"3", "4", "5", "6"}, chord.Key)
	}
	return chord.Alt || chord.Super || chord.Control || chord.Key == platform.KeySuper || chord.Key == platform.KeyPrint || chord.Shortcut && quitsOrSwitches
}
