//go:build linux

package wayland

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ebitengine/purego"
)

// layout is the person's keymap. It has a group for each language, and which one is in use is told
// only to the window that has the focus.
type layout struct {
	groups    []map[rune]typed
	modifiers map[uint32]int // The first key that has each keysym at the first level of the first group.
}

// typed is the first place of a character in a group, which is the one that mutter picks.
type typed struct {
	stroke
	symbol uint32
}

var xkb struct {
	newContext   func(flags int32) uintptr
	newKeymap    func(context uintptr, text string, format, flags int32) uintptr
	groups       func(keymap uintptr) uint32
	levels       func(keymap uintptr, code, group uint32) uint32
	symbols      func(keymap uintptr, code, group, level uint32, into **uint32) int32
	character    func(symbol uint32) rune
	free, forget func(uintptr)
}

var loadXKB = sync.OnceValue(func() error {
	library, err := purego.Dlopen("libxkbcommon.so.0", purego.RTLD_NOW)
	if err != nil {
		return errors.New("libxkbcommon is missing")
	}
	for name, function := range map[string]any{
		"xkb_context_new": &xkb.newContext, "xkb_keymap_new_from_string": &xkb.newKeymap, "xkb_keymap_num_layouts": &xkb.groups,
		"xkb_keymap_num_levels_for_key": &xkb.levels, "xkb_keymap_key_get_syms_by_level": &xkb.symbols, "xkb_keysym_to_utf32": &xkb.character,
		"xkb_keymap_unref": &xkb.free, "xkb_context_unref": &xkb.forget,
	} {
		purego.RegisterLibFunc(function, library, name)
	}
	return nil
})

// The keypad's keysyms, whose keys depend on Num Lock, and the highest code of an ordinary key.
const firstKeypadSymbol, lastKeypadSymbol, lastCode = 0xff80, 0xffbd, 127

func parseLayout(text string) (layout, error) {
	if err := loadXKB(); err != nil {
		return layout{}, err
	}
	const textFormat = 1
	context := xkb.newContext(0)
	defer xkb.forget(context)
	keymap := xkb.newKeymap(context, text, textFormat, 0)
	if keymap == 0 {
		return layout{}, errors.New("the keyboard layout cannot be read")
	}
	defer xkb.free(keymap)
	l := layout{modifiers: map[uint32]int{}}
	for group := range xkb.groups(keymap) {
		places := map[rune]typed{}
		for code := 1; code <= lastCode; code++ {
			for level := range xkb.levels(keymap, uint32(code+codeOffset), group) {
				var symbol *uint32
				if xkb.symbols(keymap, uint32(code+codeOffset), group, level, &symbol) != 1 || *symbol >= firstKeypadSymbol && *symbol <= lastKeypadSymbol {
					continue
				}
				if character := xkb.character(*symbol); character != 0 && places[character].code == 0 {
					places[character] = typed{stroke{code, int(level)}, *symbol}
				}
				if group == 0 && level == 0 && l.modifiers[*symbol] == 0 {
					l.modifiers[*symbol] = code
				}
			}
		}
		l.groups = append(l.groups, places)
	}
	return l, nil
}

// find returns how to type a character whichever group is in use: by its stroke if that is the same
// in all, or else by its symbol, if the desktop finds symbols in the group that is in use. Both are zero if there is no way.
func (l layout) find(character rune, bySymbol bool) (key stroke, symbol uint32) {
	const withAltGr = 2
	if len(l.groups) == 0 {
		return stroke{}, 0
	}
	first := l.groups[0][character]
	inAll := func(fits func(typed) bool) bool {
		return first.code != 0 && !slices.ContainsFunc(l.groups, func(group map[rune]typed) bool { return !fits(group[character]) })
	}
	switch {
	case first.level < withAltGr && inAll(func(t typed) bool { return t.stroke == first.stroke }):
		return first.stroke, 0
	case bySymbol && inAll(func(t typed) bool { return t.symbol == first.symbol && t.level <= withAltGr }):
		return stroke{}, first.symbol
	}
	return stroke{}, 0
}

// shortcutKey returns the key of a character for a shortcut, if the groups that have it agree. In
// one that lacks it, toolkits look in the others.
func (l layout) shortcutKey(character rune) (key stroke) {
	for _, group := range l.groups {
		if place := group[character].stroke; place.code != 0 && (place.level > 1 || key.code != 0 && key != place) {
			return stroke{}
		} else if place.code != 0 {
			key = place
		}
	}
	return key
}

// capsLockIsLit reads the keyboards' lights, which is all that tells a program without the focus.
func capsLockIsLit(folder string) bool {
	lights, _ := filepath.Glob(filepath.Join(folder, "*::capslock", "brightness")) // The pattern is well formed.
	return slices.ContainsFunc(lights, func(light string) bool {
		value, err := os.ReadFile(light)
		return err == nil && !bytes.HasPrefix(value, []byte("0"))
	})
}
