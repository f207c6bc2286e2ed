package browser

import (
	"cmp"
	"strings"

	"deskbridge/platform"
)

// keyNames has Playwright's names for the keys that it does not just capitalise.
var keyNames = map[platform.Key]string{
	platform.KeyLeft: "ArrowLeft", platform.KeyRight: "ArrowRight", platform.KeyUp: "ArrowUp", platform.KeyDown: "ArrowDown",
	platform.KeyPageUp: "PageUp", platform.KeyPageDown: "PageDown", platform.KeyMenu: "ContextMenu", platform.KeyPrint: "PrintScreen",
	platform.KeySuper: "Meta", " ": "Space",
}

func keyOf(chord platform.Chord) string {
	name := string(chord.Key)
	if letters := []rune(name); len(letters) > 1 || chord.Shift {
		name = strings.ToUpper(string(letters[0])) + string(letters[1:])
	}
	return strings.Join(append(modifiersOf(chord), cmp.Or(keyNames[chord.Key], name)), "+")
}

func modifiersOf(chord platform.Chord) []string {
	names := []string{"ControlOrMeta", "Control", "Meta", "Alt", "Shift"}
	modifiers := []string{}
	for i, held := range []bool{chord.Shortcut, chord.Control, chord.Super, chord.Alt, chord.Shift} {
		if held {
			modifiers = append(modifiers, names[i])
		}
	}
	return modifiers
}

// pastes reports whether a chord would give the page what is on the system's clipboard.
func pastes(chord platform.Chord) bool {
	return chord.Key == "v" && (chord.Shortcut || chord.Control || chord.Super) || chord.Key == platform.KeyInsert && chord.Shift
}
