// Package rules holds what the macOS driver decides, apart from the system calls that supply the
// facts, so that it is tested on any system. [Stack] sorts out windows, [Layout.Strokes] plans a
// chord, and [Walk] reads a tree.
package rules

import (
	"image"
	"math"
	"slices"

	"deskbridge/platform"
)

// Point is laid out like CGPoint and CGSize.
type Point struct{ X, Y float64 }

// Rect is laid out like CGRect.
type Rect struct{ X, Y, Width, Height float64 }

// farthest bounds the coordinates that a program may claim.
const farthest = 1 << 24

func whole(value float64) int {
	if math.IsNaN(value) {
		return 0
	}
	return int(math.Round(max(-farthest, min(value, farthest))))
}

// PointOf converts a point.
func PointOf(p image.Point) Point { return Point{float64(p.X), float64(p.Y)} }

// Whole returns the logical point that p lies in.
func (p Point) Whole() image.Point { return image.Pt(whole(math.Floor(p.X)), whole(math.Floor(p.Y))) }

// RectOf converts an area.
func RectOf(r image.Rectangle) Rect {
	return Rect{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

// Whole rounds r's edges.
func (r Rect) Whole() image.Rectangle {
	return image.Rect(whole(r.X), whole(r.Y), whole(r.X+max(0, r.Width)), whole(r.Y+max(0, r.Height)))
}

// Flipped converts between counting down from the top of something that high, and up from its bottom.
func (r Rect) Flipped(height float64) Rect {
	r.Y = height - r.Y - r.Height
	return r
}

// Scaled stretches r from the origin.
func (r Rect) Scaled(x, y float64) Rect { return Rect{r.X * x, r.Y * y, r.Width * x, r.Height * y} }

// OnCanvas returns where Core Graphics must draw a part of the desktop, on a canvas that stands for an area.
func OnCanvas(part, area image.Rectangle, canvas platform.Pixels) Rect {
	width, height := float64(canvas.Width), float64(canvas.Height)
	return RectOf(part.Sub(area.Min)).Scaled(width/float64(area.Dx()), height/float64(area.Dy())).Flipped(height)
}

// DisplayOf returns the display that shows most of an area, or else the first.
func DisplayOf(area image.Rectangle, displays []platform.Display) platform.Display {
	return slices.MaxFunc(displays, func(a, b platform.Display) int {
		return extent(a.Bounds.Intersect(area)) - extent(b.Bounds.Intersect(area))
	})
}

func extent(r image.Rectangle) int { return r.Dx() * r.Dy() }

// frameSlack is how far Accessibility and the window server may disagree about an edge, in points.
const frameSlack = 2

// SameFrame reports whether two frames are one window's, rounding aside.
func SameFrame(a, b image.Rectangle) bool {
	return !a.Empty() && !b.Empty() && a.In(b.Inset(-frameSlack)) && b.In(a.Inset(-frameSlack))
}
