package imaging

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"sync"

	"deskbridge/platform"
)

// compressFunc writes a baseline JPEG with 4:2:0 colour and the standard Huffman tables, so that
// stripes of one width and quality share a header.
type compressFunc func(pixels platform.Pixels, quality int) ([]byte, error)

var turbo = sync.OnceValue(loadTurbo)

func compressor() compressFunc {
	if compress := turbo(); compress != nil {
		return compress
	}
	return compressInGo
}

// Accelerated reports whether libjpeg-turbo was found. Without it, compression is several times slower.
func Accelerated() bool { return turbo() != nil }

func compressInGo(pixels platform.Pixels, quality int) ([]byte, error) {
	picture := image.NewRGBA(image.Rect(0, 0, pixels.Width, pixels.Height))
	for y := range pixels.Height {
		from, to := pixels.Row(y), picture.Pix[y*picture.Stride:]
		for x := 0; x < len(from); x += platform.BytesPerPixel {
			to[x], to[x+1], to[x+2], to[x+3] = from[x+2], from[x+1], from[x], 0xff
		}
	}
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: quality})
	return encoded.Bytes(), err
}

// JPEG markers; each follows a byte of 0xff.
const (
	markerFrame           = 0xc0
	markerRestart         = 0xd0 // The first of eight, used in turn.
	markerEnd             = 0xd9
	markerScan            = 0xda
	markerRestartInterval = 0xdd
)

// join makes one JPEG of stripes. It takes the first one's header with the whole height, and puts a
// restart marker between their scans.
func join(stripes []stripe, size image.Point) ([]byte, error) {
	const blockSide = 16
	first := stripes[0].jpeg
	var frame, scan, data int
	for at := 2; data == 0; {
		if at+4 > len(first) {
			return nil, errors.New("the JPEG encoder wrote no baseline scan")
		}
		end := at + 2 + int(binary.BigEndian.Uint16(first[at+2:]))
		switch marker := first[at+1]; {
		case marker == markerFrame:
			frame = at
		case marker == markerScan && frame != 0:
			scan, data = at, end
		}
		at = end
	}
	length := data
	for _, s := range stripes {
		length += len(s.jpeg) - data
	}
	joined := append(make([]byte, 0, length+6), first[:scan]...)
	binary.BigEndian.PutUint16(joined[frame+5:], uint16(size.Y))
	blocksPerStripe := (size.X + blockSide - 1) / blockSide * (stripeHeight / blockSide)
	joined = binary.BigEndian.AppendUint16(append(joined, 0xff, markerRestartInterval, 0, 4), uint16(blocksPerStripe))
	joined = append(joined, first[scan:data]...)
	for i, s := range stripes {
		joined = append(joined, s.jpeg[data:]...)
		joined[len(joined)-1] = markerRestart + byte(i%8) // In place of the stripe's own end marker.
	}
	joined[len(joined)-1] = markerEnd
	return joined, nil
}
