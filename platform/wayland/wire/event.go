//go:build linux

package wire

import (
	"encoding/binary"
	"errors"
	"os"
	"strings"
)

var native = binary.NativeEndian

// headerSize is that of an object's id, an opcode and a length.
const headerSize = 8

// Event is one message from the compositor. Its arguments are read in order; one that is missing reads as zero.
type Event struct {
	Opcode int
	object uint32
	rest   []byte
	files  *[]*os.File
}

var errBrokenMessage = errors.New("the compositor sent a message that cannot be read")

// cutEvent takes the first message off data. It returns nil while that is not whole.
func cutEvent(data []byte) (event *Event, rest []byte, err error) {
	if len(data) < headerSize {
		return nil, data, nil
	}
	word := native.Uint32(data[4:])
	switch size := int(word >> 16); {
	case size < headerSize:
		return nil, nil, errBrokenMessage
	case size > len(data):
		return nil, data, nil
	default:
		return &Event{Opcode: int(word & 0xffff), object: native.Uint32(data), rest: data[headerSize:size]}, data[size:], nil
	}
}

// Uint reads an unsigned number, or an object's id.
func (e *Event) Uint() uint32 {
	if len(e.rest) < 4 {
		return 0
	}
	value := native.Uint32(e.rest)
	e.rest = e.rest[4:]
	return value
}

// Int reads a signed number.
func (e *Event) Int() int { return int(int32(e.Uint())) }

// Text reads a string.
func (e *Event) Text() string {
	size := int(min(e.Uint(), uint32(len(e.rest))))
	text := string(e.rest[:min(size, len(e.rest))])
	e.rest = e.rest[min(padded(size), len(e.rest)):]
	return strings.TrimSuffix(text, "\x00")
}

// File reads a file descriptor, or nil. A handler must take each one that its events carry.
func (e *Event) File() *os.File {
	if len(*e.files) == 0 {
		return nil
	}
	file := (*e.files)[0]
	*e.files = (*e.files)[1:]
	return file
}

func padded(size int) int { return (size + 3) &^ 3 }
