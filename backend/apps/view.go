package apps

import (
	"cmp"
	"image"
	"math"

	"deskbridge/backend/action"
)

// view is a caller's system of coordinates: an area of the desktop, seen at a size.
type view struct {
	area image.Rectangle
	size image.Point
}

func (v view) outside(x, y float64) error {
	return action.Errorf(action.Invalid, "The point %g, %g is outside the target, which is %d by %d in these coordinates.", x, y, v.size.X, v.size.Y)
}

// seenAs returns the view at the size at which the caller says that it saw it. One side gives the other.
func (v view) seenAs(aim action.Aim) view {
	if aim.ImageWidth > 0 || aim.ImageHeight > 0 {
		v.size = image.Pt(
			cmp.Or(aim.ImageWidth, max(1, aim.ImageHeight*v.size.X/v.size.Y)), cmp.Or(aim.ImageHeight, max(1, aim.ImageWidth*v.size.Y/v.size.X)))
	}
	return v
}

// point converts coordinates into the point of the desktop that is under the middle of their pixel.
func (v view) point(aim action.Aim, x, y float64) (image.Point, error) {
	if aim.Permille {
		scale := func(coordinate float64, size int) int {
			return int(math.RoundToEven(coordinate * float64(size-1) / action.Extent))
		}
		return v.area.Min.Add(image.Pt(scale(x, v.area.Dx()), scale(y, v.area.Dy()))), nil
	}
	if v = v.seenAs(aim); x >= float64(v.size.X) || y >= float64(v.size.Y) {
		return image.Point{}, v.outside(x, y)
	}
	scale := func(coordinate float64, to, from int) int {
		return int((math.Floor(coordinate) + 0.5) * float64(to) / float64(from))
	}
	return v.area.Min.Add(image.Pt(scale(x, v.area.Dx(), v.size.X), scale(y, v.area.Dy(), v.size.Y))), nil
}

// part converts an area into one of the desktop. It must start inside, and is cut at the edges.
func (v view) part(area action.Area) (image.Rectangle, error) {
	if area.X >= float64(v.size.X) || area.Y >= float64(v.size.Y) {
		return image.Rectangle{}, v.outside(area.X, area.Y)
	}
	span := func(start, length float64, to, from int) (low, high int) {
		end := float64(from)
		if length > 0 {
			end = min(end, start+length)
		}
		return int(start * float64(to) / float64(from)), int(math.Ceil(end * float64(to) / float64(from)))
	}
	left, right := span(area.X, area.Width, v.area.Dx(), v.size.X)
	top, bottom := span(area.Y, area.Height, v.area.Dy(), v.size.Y)
	return image.Rect(left, top, right, bottom).Add(v.area.Min), nil
}

// box converts an area of the desktop into these coordinates.
func (v view) box(area image.Rectangle) image.Rectangle {
	area = area.Sub(v.area.Min)
	return image.Rect(area.Min.X*v.size.X/v.area.Dx(), area.Min.Y*v.size.Y/v.area.Dy(), area.Max.X*v.size.X/v.area.Dx(), area.Max.Y*v.size.Y/v.area.Dy())
}

// toPixels returns the smallest area of pixels that holds an area of points.
func toPixels(area image.Rectangle, scale float64) image.Rectangle {
	down := func(v int) int { return int(math.Floor(float64(v) * scale)) }
	up := func(v int) int { return int(math.Ceil(float64(v) * scale)) }
	return image.Rect(down(area.Min.X), down(area.Min.Y), up(area.Max.X), up(area.Max.Y))
}
