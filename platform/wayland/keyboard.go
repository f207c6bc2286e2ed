//go:build linux

package wayland

import (
	"fmt"
	"slices"
	"strings"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"
)

// keyboard is a virtual keyboard. It has a layout and locks of its own, so the person's do not matter,
// and a new layout reaches a program in order with the keys.
type keyboard struct {
	wire.Object
	lent    []rune // What characterKeys type in place of the US layout.
	hasKeys bool
}

// usKeys has where the US layout has each ASCII character. characterKeys are the keys with
// characters: the only ones that are lent, since programs know keys such as Escape by their codes.
var usKeys, characterKeys = func() (map[rune]stroke, []int) {
	strokes, codes := map[rune]stroke{' ': {code: 57}}, []int{}
	for first, levels := range map[int][2]string{
		2: {"1234567890-=", "!@#$%^&*()_+"}, 16: {"qwertyuiop[]", "QWERTYUIOP{}"}, 30: {"asdfghjkl;'`", `ASDFGHJKL:"~`}, 43: {`\zxcvbnm,./`, "|ZXCVBNM<>?"},
	} {
		for i := range levels[0] {
			strokes[rune(levels[0][i])], strokes[rune(levels[1][i])] = stroke{first + i, 0}, stroke{first + i, 1}
			codes = append(codes, first+i)
		}
	}
	slices.Sort(codes)
	return strokes, codes
}()

// The virtual keyboard's requests.
const keyboardKeymap, keyboardKey, keyboardModifiers = 0, 1, 2

// lend puts characters on characterKeys, in their order.
func (k *keyboard) lend(characters []rune) error {
	if k.hasKeys && slices.Equal(characters, k.lent) {
		return nil
	}
	var symbols strings.Builder
	for i, character := range characters {
		fmt.Fprintf(&symbols, `replace key <%s> { type = "ONE_LEVEL", [ 0x%x ] }; `, keyName(characterKeys[i]), keysymOf(character))
	}
	keymap := fmt.Sprintf(`xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" }; xkb_compat { include "complete" }; `+
		`xkb_symbols { include "pc+us" %s}; };`+"\x00", symbols.String())
	file, err := memoryFile(0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteString(keymap); err != nil {
		return err
	}
	const textFormat = 1
	k.Send(keyboardKeymap, textFormat, file, len(keymap))
	k.lent, k.hasKeys = slices.Clone(characters), true
	return nil
}

// keyName returns XKB's name for one of characterKeys.
func keyName(code int) string {
	switch {
	case code == 41:
		return "TLDE"
	case code == 43:
		return "BKSL"
	case code > 43:
		return fmt.Sprintf("AB%02d", code-43)
	case code >= 30:
		return fmt.Sprintf("AC%02d", code-29)
	case code >= 16:
		return fmt.Sprintf("AD%02d", code-15)
	default:
		return fmt.Sprintf("AE%02d", code-1)
	}
}

// strike queues a key. The compositor leaves it to us to say what the held keys mean.
func (k *keyboard) strike(chord platform.Chord, key stroke) {
	held, bits := modifiersOf(chord, key), 0
	toggle := func(m modifier, down bool) {
		bits ^= m.bit
		k.Send(keyboardKey, now(), m.code, states[down])
		k.Send(keyboardModifiers, bits, 0, 0, 0)
	}
	for _, m := range held {
		toggle(m, true)
	}
	k.Send(keyboardKey, now(), key.code, states[true])
	k.Send(keyboardKey, now(), key.code, states[false])
	for _, m := range slices.Backward(held) {
		toggle(m, false)
	}
}

// place returns strokes for the start of text. ASCII keeps its usual keys, for programs that go by them.
func (k *keyboard) place(text []rune) ([]stroke, error) {
	text = text[:min(len(text), len(characterKeys))]
	isPlain := !slices.ContainsFunc(text, func(character rune) bool { return usKeys[character].code == 0 })
	strokes := make([]stroke, len(text))
	for i, character := range text {
		if strokes[i] = (stroke{code: characterKeys[i]}); isPlain {
			strokes[i] = usKeys[character]
		}
	}
	if isPlain {
		text = nil
	}
	return strokes, k.lend(text)
}

func (k *keyboard) typeText(text []rune) (int, error) {
	strokes, err := k.place(text)
	if err != nil {
		return 0, err
	}
	for _, key := range strokes {
		k.strike(platform.Chord{}, key)
	}
	return len(strokes), nil
}

func (k *keyboard) press(chord platform.Chord) error {
	code, named := namedKeys[chord.Key]
	var character []rune
	if !named {
		character = []rune(chord.Key)
	}
	strokes, err := k.place(character)
	if err == nil {
		k.strike(chord, append(strokes, stroke{code: code})[0])
	}
	return err
}
