//go:build !darwin || cgo

package window

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"math"
	"runtime"

	"golang.org/x/image/draw"
)

const traySize = 64

var dotColours = map[Tone]color.RGBA{Attention: {0xff, 0xb0, 0x20, 0xff}, Active: {0xe5, 0x39, 0x2f, 0xff}}

// trayIcon returns the icon in grey when no agent can reach the computer, and with a dot when one waits or is in control.
func trayIcon(tone Tone) []byte {
	source, _ := png.Decode(bytes.NewReader(appIcon)) // It is built in.
	icon := image.NewRGBA(image.Rect(0, 0, traySize, traySize))
	draw.CatmullRom.Scale(icon, icon.Rect, source, source.Bounds(), draw.Src, nil)
	const centre, radius, rim = 48.0, 12.5, 3.0
	for y := range traySize {
		for x := range traySize {
			switch dot, distance := dotColours[tone], math.Hypot(float64(x)+0.5-centre, float64(y)+0.5-centre); {
			case tone == Idle:
				pixel := icon.RGBAAt(x, y)
				grey := uint8((int(pixel.R) + int(pixel.G) + int(pixel.B)) / 3)
				icon.SetRGBA(x, y, color.RGBA{grey, grey, grey, pixel.A})
			case dot.A != 0 && distance <= radius:
				icon.SetRGBA(x, y, dot)
			case dot.A != 0 && distance <= radius+rim:
				icon.Set(x, y, color.White)
			}
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, icon) // A buffer takes all.
	if runtime.GOOS != "windows" {
		return file.Bytes()
	}
	// An ICO file with one entry, which holds the PNG.
	const headerSize = 22
	header := []byte{0, 0, 1, 0, 1, 0, traySize, traySize, 0, 0, 1, 0, 32, 0}
	header = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(header, uint32(file.Len())), headerSize)
	return append(header, file.Bytes()...)
}
