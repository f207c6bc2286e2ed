//go:build linux

package wayland

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"deskbridge/platform"
)

// Displays implements [platform.Screen]. The primary one is the shared one, or else the leftmost.
func (d *Desktop) Displays() ([]platform.Display, error) {
	screens, err := d.access.screens()
	displays := make([]platform.Display, len(screens))
	for i, o := range screens {
		displays[i] = platform.Display{ID: o.name, Name: o.name, Bounds: o.bounds(), Scale: o.scale()}
	}
	return displays, err
}

// Capture implements [platform.Screen] for an area of one display, with Deskbridge's windows blank.
func (d *Desktop) Capture(area image.Rectangle) (pixels platform.Pixels, err error) {
	screens, err := d.access.screens()
	if err != nil {
		return pixels, err
	}
	index := slices.IndexFunc(screens, func(o output) bool { return area.In(o.bounds()) })
	if index < 0 {
		return pixels, fmt.Errorf("%v is not within one display", area)
	}
	from := screens[index]
	err = d.shield.Veil(func() (err error) {
		pixels, err = d.access.capture(from)
		return err
	})
	if err != nil {
		return platform.Pixels{}, err
	}
	if size := image.Pt(pixels.Width, pixels.Height); !nearly(size, from.pixels()) {
		return platform.Pixels{}, platform.Refusal(fmt.Sprintf("The desktop's picture is %v and its display %v, so clicks could not be aimed by it. Try again.", size, from.pixels()))
	}
	scaled := func(point image.Point, round func(float64) float64) image.Point {
		point = point.Sub(from.place)
		return image.Pt(int(round(float64(point.X*pixels.Width)/float64(from.size.X))), int(round(float64(point.Y*pixels.Height)/float64(from.size.Y))))
	}
	return pixels.Part(image.Rectangle{scaled(area.Min, math.Floor), scaled(area.Max, math.Ceil)}), nil
}

// nearly allows for the rounding of a fractional scale.
func nearly(a, b image.Point) bool { return a.Sub(b).In(image.Rect(-2, -2, 3, 3)) }

// CaptureWindow refuses: a part of the screen would hold whatever lies over the window.
func (*Desktop) CaptureWindow(context.Context, platform.Window, platform.Pixels, image.Rectangle) error {
	return platform.Refusal(singleApps)
}

// WatchPaint implements [platform.Screen], for the primary display.
func (d *Desktop) WatchPaint() (<-chan struct{}, func(), error) {
	painted := make(chan struct{}, 1)
	stop, err := d.access.watchPaint(func() { signal(painted) })
	return painted, stop, err
}
