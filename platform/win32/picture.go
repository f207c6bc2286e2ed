package win32

import (
	"image"

	"deskbridge/platform"
)

// fromRGBA reorders a picture's bytes in place.
func fromRGBA(picture *image.RGBA) platform.Pixels {
	swapRedAndBlue(picture.Pix)
	return platform.Pixels{Data: picture.Pix, Width: picture.Rect.Dx(), Height: picture.Rect.Dy(), Stride: picture.Stride}
}

func swapRedAndBlue(data []byte) {
	for ; len(data) >= platform.BytesPerPixel; data = data[platform.BytesPerPixel:] {
		data[0], data[2] = data[2], data[0]
	}
}

// paste copies what lies within a window's Bounds from a picture of its Frame, onto a canvas that
// stands for an area. The picture is smaller than the Frame if Windows enlarges that program.
func paste(canvas platform.Pixels, area image.Rectangle, picture platform.Pixels, window platform.Window) {
	const size = platform.BytesPerPixel
	frame := window.Frame
	part := window.Bounds.Intersect(frame).Intersect(area)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		from := picture.Row((y - frame.Min.Y) * picture.Height / frame.Dy())
		to := canvas.Row(y - area.Min.Y)[(part.Min.X-area.Min.X)*size:][:part.Dx()*size]
		if picture.Width == frame.Dx() {
			copy(to, from[(part.Min.X-frame.Min.X)*size:])
			continue
		}
		for x := range part.Dx() {
			copy(to[x*size:][:size], from[(part.Min.X+x-frame.Min.X)*picture.Width/frame.Dx()*size:])
		}
	}
}
