package platform

import (
	"context"
	"image"
)

// Screen reads the displays.
type Screen interface {
	// Displays lists the displays, the primary one first. The list is never empty.
	Displays() ([]Display, error)

	// Capture returns what the area shows now. The caller may overwrite the pixels. They are valid
	// until the next Capture, so calls must not overlap.
	Capture(area image.Rectangle) (Pixels, error)

	// CaptureWindow copies a window's own pixels, covered or not, onto a canvas that stands for an
	// area of the desktop. What its program has not painted before ctx ends is left as it was. It
	// moves no focus.
	CaptureWindow(ctx context.Context, window Window, canvas Pixels, area image.Rectangle) error

	// WatchPaint signals on the channel when anything on screen is repainted, or on a system that
	// cannot tell when the app in front reports a change, until stop is called.
	// Repaints that happen while a signal waits are merged into it.
	WatchPaint() (painted <-chan struct{}, stop func(), err error)
}

// Display is one monitor.
type Display struct {
	ID     string
	Name   string // As the system calls it, such as "HDMI-1".
	Bounds image.Rectangle
	Scale  float64 // Pixels per logical point.
	Zoom   float64 // Where points are pixels, the scaling that the person has chosen; otherwise zero.
}

// BytesPerPixel is the size of one pixel: blue, green, red and an unused byte.
const BytesPerPixel = 4

// Pixels is a picture in the byte order that all three systems capture in.
type Pixels struct {
	Data          []byte
	Width, Height int
	Stride        int // Bytes from one row to the next.
}

// Row returns the pixels of row y.
func (p Pixels) Row(y int) []byte {
	return p.Data[y*p.Stride:][:p.Width*BytesPerPixel]
}

// Part returns what is inside an area, on the same memory.
func (p Pixels) Part(area image.Rectangle) Pixels {
	if area = area.Intersect(image.Rect(0, 0, p.Width, p.Height)); area.Empty() {
		return Pixels{}
	}
	start, end := area.Min.Y*p.Stride+area.Min.X*BytesPerPixel, (area.Max.Y-1)*p.Stride+area.Max.X*BytesPerPixel
	return Pixels{Data: p.Data[start:end], Width: area.Dx(), Height: area.Dy(), Stride: p.Stride}
}

// Subtract returns what is left of some areas outside another.
func Subtract(parts []image.Rectangle, cover image.Rectangle) []image.Rectangle {
	var rest []image.Rectangle
	for _, part := range parts {
		hole := part.Intersect(cover)
		if hole.Empty() {
			rest = append(rest, part)
			continue
		}
		for _, side := range []image.Rectangle{
			image.Rect(part.Min.X, part.Min.Y, part.Max.X, hole.Min.Y), image.Rect(part.Min.X, hole.Max.Y, part.Max.X, part.Max.Y),
			image.Rect(part.Min.X, hole.Min.Y, hole.Min.X, hole.Max.Y), image.Rect(hole.Max.X, hole.Min.Y, part.Max.X, hole.Max.Y),
		} {
			if !side.Empty() {
				rest = append(rest, side)
			}
		}
	}
	return rest
}
