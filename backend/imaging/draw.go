package imaging

import (
	"image"
	"strconv"

	"deskbridge/platform"

	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Grey is every byte of a masked pixel.
const Grey = 0x80

type colour [platform.BytesPerPixel]byte

var (
	grey    = colour{Grey, Grey, Grey, Grey}
	white   = colour{0xff, 0xff, 0xff}
	magenta = colour{0x90, 0x00, 0xd0} // Few interfaces use it.
)

func fill(pixels platform.Pixels, area image.Rectangle, c colour) {
	part := pixels.Part(area)
	for y := range part.Height {
		for row := part.Row(y); len(row) > 0; row = row[len(c):] {
			*(*colour)(row) = c
		}
	}
}

// Mask paints an area, given in pixels, grey.
func Mask(pixels platform.Pixels, area image.Rectangle) { fill(pixels, area, grey) }

// DrawCross marks a point, with lines that are weight pixels thick.
func DrawCross(pixels platform.Pixels, at image.Point, weight int) {
	const arm = 10
	fill(pixels, image.Rect(-arm*weight, -weight, arm*weight, weight).Add(at), magenta)
	fill(pixels, image.Rect(-weight, -arm*weight, weight, arm*weight).Add(at), magenta)
}

// DrawMark draws a box with a number in its top-left corner, magnified weight times.
func DrawMark(pixels platform.Pixels, box image.Rectangle, number, weight int) {
	for _, side := range platform.Subtract([]image.Rectangle{box}, box.Inset(weight)) {
		fill(pixels, side, magenta)
	}
	face, digits := basicfont.Face7x13, strconv.Itoa(number)
	magnified := func(r image.Rectangle) image.Rectangle {
		return image.Rectangle{r.Min.Mul(weight), r.Max.Mul(weight)}.Add(box.Min)
	}
	fill(pixels, magnified(image.Rect(0, 0, len(digits)*face.Advance+3, face.Height)), magenta)
	for i, digit := range digits {
		place, shape, from, _, _ := face.Glyph(fixed.P(1+i*face.Advance, face.Ascent), digit)
		for y := range place.Dy() {
			for x := range place.Dx() {
				if _, _, _, alpha := shape.At(from.X+x, from.Y+y).RGBA(); alpha > 0 {
					fill(pixels, magnified(image.Rect(x, y, x+2, y+1).Add(place.Min)), white) // Two wide, for bold.
				}
			}
		}
	}
}
