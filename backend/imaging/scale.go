package imaging

import (
	"encoding/binary"
	"image"
	"slices"

	"deskbridge/platform"
)

// scaler shrinks by averaging the area that each new pixel covers, which keeps small text legible.
// The image libraries for Go take four to ten times as long for the same quality.
type scaler struct {
	from, to      image.Point
	columns, rows []span
}

// span lists the source pixels, along one axis, that make up one new pixel.
type span struct {
	first   int
	weights []uint64 // They add up to weightTotal.
}

func (s span) end() int { return s.first + len(s.weights) }

// A pixel is worked on as four 16-bit lanes of a uint64, so a channel times a weight must fit 16 bits.
const (
	weightTotal = 256
	laneMask    = 0x00ff00ff00ff00ff
	laneHalf    = 0x0080008000800080
)

func newScaler(from, to image.Point) *scaler {
	return &scaler{from: from, to: to, columns: spans(from.X, to.X), rows: spans(from.Y, to.Y)}
}

func spans(from, to int) []span {
	list := make([]span, to)
	for i := range list {
		start, end := i*from, (i+1)*from // In units of 1/to of a source pixel.
		list[i].first = start / to
		given := 0
		for pixel := start / to; pixel*to < end; pixel++ {
			// Rounding the running total, not each share, keeps the sum exact.
			total := ((min((pixel+1)*to, end)-start)*weightTotal + from/2) / from
			list[i].weights = append(list[i].weights, uint64(total-given))
			given = total
		}
	}
	return list
}

type scaleBuffers struct {
	mixed  []uint64 // One row after the vertical pass, a pixel in each element.
	pixels []byte
}

// scale returns rows top to bottom of the new picture. They are valid until the buffers are reused.
func (s *scaler) scale(source platform.Pixels, top, bottom int, buffers *scaleBuffers) platform.Pixels {
	if s.from == s.to {
		source.Data, source.Height = source.Data[top*source.Stride:], bottom-top
		return source
	}
	result := platform.Pixels{Width: s.to.X, Height: bottom - top, Stride: s.to.X * platform.BytesPerPixel}
	buffers.mixed = slices.Grow(buffers.mixed[:0], s.from.X)[:s.from.X]
	buffers.pixels = slices.Grow(buffers.pixels[:0], result.Height*result.Stride)[:result.Height*result.Stride]
	result.Data = buffers.pixels
	for y, rows := range s.rows[top:bottom] {
		clear(buffers.mixed)
		for i, weight := range rows.weights {
			addRow(buffers.mixed, source.Row(rows.first+i), weight)
		}
		mixColumns(result.Row(y), buffers.mixed, s.columns)
	}
	return result
}

func addRow(sums []uint64, row []byte, weight uint64) {
	for x := range sums {
		pixel := uint64(binary.LittleEndian.Uint32(row[x*platform.BytesPerPixel:]))
		sums[x] += (pixel | pixel<<24) & laneMask * weight
	}
}

func mixColumns(row []byte, sums []uint64, columns []span) {
	for x, column := range columns {
		sum := uint64(laneHalf)
		for i, weight := range column.weights {
			sum += (sums[column.first+i] + laneHalf) >> 8 & laneMask * weight
		}
		sum = sum >> 8 & laneMask
		binary.LittleEndian.PutUint32(row[x*platform.BytesPerPixel:], uint32(sum|sum>>24))
	}
}
