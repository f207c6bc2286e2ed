//go:build linux

package x11

import (
	"errors"
	"unicode"

	"github.com/jezek/xgb/xproto"
)

// XKEYBOARD's requests.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
	xkbSetMap         = 9
)

// The range of keycodes in the X protocol.
const minKeycode, maxKeycode = 8, 255

// xkbRequest encodes a request about the core keyboard.
func (in *input) xkbRequest(minor byte, body ...byte) []byte {
	return request(in.xkb, minor, append([]byte{0x00, 0x01}, body...)...)
}

type keyboardState struct {
	heldModifiers, lockedModifiers, group byte
}

func (in *input) keyboardState() (keyboardState, error) {
	reply, err := in.socket.call(in.xkbRequest(xkbGetState))
	if err != nil {
		return keyboardState{}, err
	}
	return keyboardState{heldModifiers: reply[9] | reply[10], lockedModifiers: reply[11], group: reply[12]}, nil
}

// lock appends a request that sets the locked modifiers under mask.
func (in *input) lock(batch []byte, mask, locked byte) []byte {
	return append(batch, in.xkbRequest(xkbLatchLockState, mask, locked, 0, 0, 0, 0, 0, 0, 0, 0)...)
}

// readKeymap returns the layout and state under which our next key will be read.
func (in *input) readKeymap() (keymap, keyboardState, error) {
	// The core keyboard takes on the layout of whichever device was used last. A release that
	// matches no press makes that our device, and reaches no program.
	batch := in.event(nil, xproto.KeyRelease, minKeycode)
	const keyTypesAndSymbols = 1 | 2
	body := make([]byte, 22)
	body[0] = keyTypesAndSymbols
	reply, err := in.socket.call(append(batch, in.xkbRequest(xkbGetMap, body...)...))
	if err != nil {
		return keymap{}, keyboardState{}, err
	}
	layout, err := parseKeymap(reply)
	if err != nil {
		return keymap{}, keyboardState{}, err
	}
	state, err := in.keyboardState()
	return layout, state, err
}

type keysym uint32

// keysymOf returns the symbol that types a character.
func keysymOf(character rune) keysym {
	const unicodeOffset = 0x01000000
	if character <= unicode.MaxLatin1 {
		return keysym(character)
	}
	return keysym(unicodeOffset + character)
}

// keymap is the layout of the core keyboard.
type keymap struct {
	device byte
	keys   []key // Every keycode, rising.
}

type key struct {
	code      byte
	groupInfo byte // The count of groups, and what a group past it means.
	groups    []keyGroup
	record    []byte // As the server sent it.
}

type keyGroup struct {
	kind    keyType
	symbols []keysym // By level.
}

// keyType says which level each combination of the modifiers under mask selects.
type keyType struct {
	mask   byte
	levels map[byte]byte
}

// symbol returns what the key types in a layout group with the given modifiers, or zero.
func (k key) symbol(group, modifiers byte) keysym {
	count := byte(len(k.groups))
	const clamp, redirect = 0x40, 0x80
	switch {
	case count == 0:
		return 0
	case group < count:
	case k.groupInfo&clamp != 0:
		group = count - 1
	case k.groupInfo&redirect != 0:
		if group = k.groupInfo >> 4 & 3; group >= count {
			group = 0
		}
	default:
		group %= count
	}
	g := k.groups[group]
	if level := int(g.kind.levels[modifiers&g.kind.mask]); level < len(g.symbols) {
		return g.symbols[level]
	}
	return 0
}

var errKeymap = errors.New("the X server sent a keyboard map that cannot be read")

// parseKeymap reads the key types and symbols of an XkbGetMap reply.
func parseKeymap(reply []byte) (keymap, error) {
	const headerSize, recordSize, maxGroups = 40, 8, 4
	if len(reply) < headerSize || reply[20] == 0 {
		return keymap{}, errKeymap
	}
	types := make([]keyType, reply[15])
	keys := make([]key, reply[20])
	rest := reply[headerSize:]
	for i := range types {
		if len(rest) < recordSize {
			return keymap{}, errKeymap
		}
		entries := int(rest[5])
		size := recordSize + entries*recordSize
		if hasPreserve := rest[6] != 0; hasPreserve {
			size += entries * 4
		}
		if len(rest) < size {
			return keymap{}, errKeymap
		}
		types[i] = keyType{mask: rest[0], levels: map[byte]byte{}}
		for e := entries; e > 0; e-- { // Backwards, since the first active entry that matches counts.
			if entry := rest[e*recordSize:]; entry[0] != 0 {
				types[i].levels[entry[1]] = entry[2]
			}
		}
		rest = rest[size:]
	}
	for i := range keys {
		if len(rest) < recordSize {
			return keymap{}, errKeymap
		}
		groups, width, count := int(rest[4]&0x0f), int(rest[5]), int(little.Uint16(rest[6:]))
		if len(rest) < recordSize+4*count || groups > maxGroups || groups*width > count {
			return keymap{}, errKeymap
		}
		keys[i] = key{code: reply[17] + byte(i), groupInfo: rest[4], record: rest[:recordSize+4*count]}
		for g := range groups {
			if int(rest[g]) >= len(types) {
				return keymap{}, errKeymap
			}
			symbols := make([]keysym, width)
			for level := range symbols {
				symbols[level] = keysym(little.Uint32(rest[recordSize+4*(g*width+level):]))
			}
			keys[i].groups = append(keys[i].groups, keyGroup{kind: types[rest[g]], symbols: symbols})
		}
		rest = rest[recordSize+4*count:]
	}
	return keymap{device: reply[1], keys: keys}, nil
}

// bind appends a request that gives keycodes a plain and a shifted symbol; two zeros make one
// unused again. It is a single request, because some window managers spend tens of milliseconds on
// each change of layout. It names the master device, so that real keyboards keep their own layouts.
func (in *input) bind(batch []byte, layout keymap, symbols map[byte][2]keysym) []byte {
	const symbolsOnly, twoLevelType = 2, 1
	var records []byte
	for _, k := range layout.keys {
		switch pair, changed := symbols[k.code]; {
		case !changed:
			records = append(records, k.record...)
		case pair == [2]keysym{}:
			records = append(records, 0, 0, 0, 0, 0, 0, 0, 0)
		default:
			records = append(records, twoLevelType, 0, 0, 0, 1, 2, 2, 0) // One group of two symbols.
			records = little.AppendUint32(little.AppendUint32(records, uint32(pair[0])), uint32(pair[1]))
		}
	}
	first, count := layout.keys[0].code, len(layout.keys)
	header := make([]byte, 32)
	header[0], header[2] = layout.device, symbolsOnly
	header[6], header[7] = first, layout.keys[count-1].code
	header[10], header[11] = first, byte(count)
	little.PutUint16(header[12:], uint16((len(records)-8*count)/4))
	return append(batch, request(in.xkb, xkbSetMap, append(header, records...)...)...)
}
