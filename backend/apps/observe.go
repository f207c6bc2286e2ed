package apps

import (
	"image"
	"math"
	"os"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/imaging"
	"deskbridge/platform"
)

// Observe returns a new state of an app. A picture that fails leaves the state usable.
func (a *Apps) Observe(call action.Call, params action.Capture) (action.Observation, error) {
	window, primary, err := a.locate(params.App)
	if err != nil {
		return action.Observation{}, err
	}
	observation := action.Observation{Frame: a.states.add(call, params.App, window).id, App: primaryScreen, Window: window}
	if !params.NoPicture {
		observation.Picture, observation.PictureErr = a.photograph(primary)
	}
	return observation, nil
}

func (a *Apps) photograph(display platform.Display) (*action.Picture, error) {
	a.camera.Lock()
	defer a.camera.Unlock()
	var (
		pixels  platform.Pixels
		windows []platform.Window
	)
	err := a.desktop.Hold(func() (err error) {
		if windows, err = a.desktop.Windows(); err == nil {
			pixels, err = a.desktop.Capture(display.Bounds)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, area := range visibleParts(windows, isOwn) {
		imaging.Mask(pixels, toPixels(area.Sub(display.Bounds.Min), display.Scale))
	}
	picture, err := a.encoder.Encode(pixels, a.picture)
	if err != nil {
		return nil, err
	}
	return &action.Picture{
		JPEG: picture.JPEG, Size: picture.Size, SourceSize: image.Pt(pixels.Width, pixels.Height), Display: display, Primary: display,
	}, nil
}

// isOwn reports whether a window is Deskbridge's: this process's, or that of another one.
func isOwn(window platform.Window) bool {
	return window.PID == os.Getpid() || strings.EqualFold(window.Class, consent.OwnApp)
}

// visibleParts returns the areas in which the chosen windows may show.
func visibleParts(stack []platform.Window, chosen func(platform.Window) bool) []image.Rectangle {
	var parts []image.Rectangle
	for _, window := range stack {
		for _, cover := range window.Opaque {
			parts = subtract(parts, cover)
		}
		if chosen(window) {
			parts = append(parts, window.Frame)
		}
	}
	return parts
}

func subtract(parts []image.Rectangle, cover image.Rectangle) []image.Rectangle {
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

// toPixels returns the smallest area of pixels that holds an area of points.
func toPixels(area image.Rectangle, scale float64) image.Rectangle {
	down := func(v int) int { return int(math.Floor(float64(v) * scale)) }
	up := func(v int) int { return int(math.Ceil(float64(v) * scale)) }
	return image.Rect(down(area.Min.X), down(area.Min.Y), up(area.Max.X), up(area.Max.Y))
}
