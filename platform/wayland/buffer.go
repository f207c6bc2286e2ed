//go:build linux

package wayland

import (
	"encoding/binary"
	"fmt"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"

	"golang.org/x/sys/unix"
)

// shape is how pixels lie in shared memory.
type shape struct{ format, width, height, stride int }

// buffer is memory shared with the compositor.
type buffer struct {
	wire.Object
	shape shape
	data  []byte
}

// fit makes the buffer anew if it has another shape.
func (b *buffer) fit(shm wire.Object, s shape) error {
	const createPool, createBuffer, destroyPool = 0, 0, 1
	if b.data != nil && b.shape == s {
		return nil
	}
	b.free()
	file, err := memoryFile(s.stride * s.height)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := unix.Mmap(int(file.Fd()), 0, s.stride*s.height, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	pool := shm.Send(createPool, unheard, file, len(data))
	*b = buffer{pool.Send(createBuffer, unheard, 0, s.width, s.height, s.stride, s.format), s, data}
	pool.Send(destroyPool)
	return nil
}

func (b *buffer) free() {
	const destroy = 0
	if b.data != nil {
		b.Send(destroy)
		_ = unix.Munmap(b.data) // It fails only for memory that is not mapped.
	}
	*b = buffer{}
}

// packing is a pixel's size, and the bits at which the top eight of its blue, green and red start.
type packing struct{ size, blue, green, red int }

var nativePacking = packing{4, 0, 8, 16}

// packingOf takes a format of wl_shm: 0, 1, or the four letters of the kernel's name for it.
func packingOf(format int) (packing, error) {
	name := string(binary.LittleEndian.AppendUint32(nil, uint32(format)))
	switch {
	case format == 0 || format == 1:
		return nativePacking, nil
	case name == "XB24" || name == "AB24":
		return packing{4, 16, 8, 0}, nil
	case name == "XR30" || name == "AR30":
		return packing{4, 2, 12, 22}, nil
	case name == "XB30" || name == "AB30":
		return packing{4, 22, 12, 2}, nil
	case name == "RG24":
		return packing{3, 0, 8, 16}, nil
	case name == "BG24":
		return packing{3, 16, 8, 0}, nil
	}
	return packing{}, fmt.Errorf("the compositor gives pixels in the format %q, which cannot be read", name)
}

// upright returns the pixels as the person sees them on an output with that transform. It uses room if they need any change.
func (b *buffer) upright(transform int, bottomUp bool, room *[]byte) (platform.Pixels, error) {
	s := b.shape
	p, err := packingOf(s.format)
	if err != nil {
		return platform.Pixels{}, err
	}
	if p == nativePacking && transform == 0 && !bottomUp {
		return platform.Pixels{Data: b.data, Width: s.width, Height: s.height, Stride: s.stride}, nil
	}
	// The first pixel, and the steps to the right and down, are followed through each flip and turn.
	width, height, start, right, down := s.width, s.height, 0, p.size, s.stride
	if bottomUp {
		start, down = (height-1)*down, -down
	}
	for range transform % 4 {
		width, height, start, right, down = height, width, start+(height-1)*down, -down, right
	}
	if transform >= 4 {
		start, right = start+(width-1)*right, -right
	}
	pixels := platform.Pixels{Data: resize(room, width*height*platform.BytesPerPixel), Width: width, Height: height, Stride: width * platform.BytesPerPixel}
	for y := range height {
		row := pixels.Row(y)
		for at := start + y*down; len(row) > 0; at, row = at+right, row[platform.BytesPerPixel:] {
			from := b.data[at:][:p.size]
			value := uint32(from[0]) | uint32(from[1])<<8 | uint32(from[2])<<16 | uint32(from[p.size-1])<<24
			row[0], row[1], row[2] = byte(value>>p.blue), byte(value>>p.green), byte(value>>p.red)
		}
	}
	return pixels, nil
}

func resize(room *[]byte, size int) []byte {
	if len(*room) != size {
		*room = make([]byte, size)
	}
	return *room
}
