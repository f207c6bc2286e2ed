//go:build linux

package pipewire

import (
	"encoding/binary"
	"image"
	"slices"
)

// pod is PipeWire's form of a value: its size, its type, and a body that is padded to eight bytes.
type pod []byte

var native = binary.NativeEndian

// The types of pods, and of objects.
const (
	typeID, typeInt, typeRectangle, typeFraction, typeObject, typeChoice = 3, 4, 10, 11, 15, 19

	objectFormat, objectBuffers, objectMeta = 0x40003, 0x40004, 0x40005
)

// The parameters of a stream.
const paramFormats, paramFormat, paramBuffers, paramMeta = 3, 4, 5, 6

// The properties of a format.
const (
	keyMediaType, keyMediaSubtype                    = 1, 2
	keyPixelFormat, keySize, keyRate, keyHighestRate = 0x20001, 0x20003, 0x20004, 0x20005
)

const choiceRange, choiceOneOf, choiceFlags = 1, 3, 4

func words(values ...uint32) (data []byte) {
	for _, value := range values {
		data = native.AppendUint32(data, value)
	}
	return data
}

func newPod(kind uint32, body []byte) pod {
	return slices.Concat(words(uint32(len(body)), kind), body, make([]byte, -len(body)&7))
}

// choice offers values of one type, the preferred one first.
func choice(how, kind uint32, values ...uint32) pod {
	size := uint32(4)
	if kind == typeRectangle || kind == typeFraction {
		size = 8
	}
	return newPod(typeChoice, append(words(how, 0, size, kind), words(values...)...))
}

func property(key uint32, value pod) []byte { return append(words(key, 0), value...) }

func object(kind, parameter uint32, properties ...[]byte) pod {
	return newPod(typeObject, append(words(kind, parameter), slices.Concat(properties...)...))
}

const maxSide, maxRate = 16384, 1000

// wantedFormat asks for video in the byte order of platform.Pixels, with a frame only when something changes.
func wantedFormat() pod {
	const video, raw, bgrx, bgra = 2, 1, 8, 12
	return object(objectFormat, paramFormats,
		property(keyMediaType, newPod(typeID, words(video))), property(keyMediaSubtype, newPod(typeID, words(raw))),
		property(keyPixelFormat, choice(choiceOneOf, typeID, bgrx, bgrx, bgra)),
		property(keySize, choice(choiceRange, typeRectangle, 1920, 1080, 1, 1, maxSide, maxSide)),
		property(keyRate, choice(choiceRange, typeFraction, 0, 1, 0, 1, maxRate, 1)),
		property(keyHighestRate, choice(choiceRange, typeFraction, 60, 1, 0, 1, maxRate, 1)))
}

// What comes beside a frame: its time, and the pointer's place.
const metaHeader, metaCursor, headerSize = 1, 5, 32

// wantedBuffers asks for plain memory, and for the pointer. A compositor sends that with its image, so it needs the room.
func wantedBuffers() []pod {
	const (
		keyCount, keyMemory, keyMetaType, keyMetaSize = 1, 6, 1, 2
		plainMemory                                   = 1<<1 | 1<<2
		cursorHeaders, largestCursor                  = 48, 1024 * 1024 * 4
	)
	return []pod{
		object(objectBuffers, paramBuffers, property(keyCount, choice(choiceRange, typeInt, 4, 2, 4)), property(keyMemory, choice(choiceFlags, typeInt, plainMemory))),
		object(objectMeta, paramMeta, property(keyMetaType, newPod(typeID, words(metaHeader))), property(keyMetaSize, newPod(typeInt, words(headerSize)))),
		object(objectMeta, paramMeta, property(keyMetaType, newPod(typeID, words(metaCursor))),
			property(keyMetaSize, choice(choiceRange, typeInt, cursorHeaders+64*64*4, cursorHeaders, cursorHeaders+largestCursor))),
	}
}

// sizeIn returns the size of the frames of an agreed format, or zero.
func sizeIn(format pod) image.Point {
	const header = 16 // Of an object, a property and a choice alike.
	for rest := format[min(len(format), header):]; len(rest) >= header; {
		key, size, kind := native.Uint32(rest), int(native.Uint32(rest[8:])), native.Uint32(rest[12:])
		if rest = rest[header:]; size < 0 || size > len(rest) {
			break
		}
		value := rest[:size]
		if kind == typeChoice && len(value) >= header { // Of one.
			kind, value = native.Uint32(value[12:]), value[header:]
		}
		if key == keySize && kind == typeRectangle && len(value) >= 8 && max(native.Uint32(value), native.Uint32(value[4:])) <= maxSide {
			return image.Pt(int(native.Uint32(value)), int(native.Uint32(value[4:])))
		}
		rest = rest[min(len(rest), (size+7)&^7):]
	}
	return image.Point{}
}
