package apps

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/imaging"
	"deskbridge/platform"
)

// expose reads a scene's tree and its pixels, with all that the caller may not see masked, and
// passes them to use, which must not keep the pixels. It returns an error only if the tree failed.
func (a *Apps) expose(ctx context.Context, s scene, root platform.ElementID, use func(platform.Tree, platform.Pixels, error)) error {
	if s.wholeScreen() {
		a.camera.Lock()
		defer a.camera.Unlock()
		pixels, err := a.captureScreen(s)
		use(platform.Tree{}, pixels, err)
		return nil
	}
	var (
		canvas  platform.Pixels
		failure error
		capture sync.WaitGroup
	)
	capture.Go(func() { canvas, failure = a.captureApp(ctx, s) })
	tree, err := a.readTree(ctx, s, root)
	whole := tree
	if err == nil && root != "" { // Secure fields outside the subtree are masked too.
		whole, err = a.readTree(ctx, s, "")
	}
	if capture.Wait(); err != nil {
		return err
	}
	if failure == nil {
		s.mask(canvas, secureAreas(s, whole))
	}
	use(tree, canvas, failure)
	return nil
}

func (a *Apps) captureScreen(s scene) (pixels platform.Pixels, err error) {
	var windows []platform.Window
	err = a.desktop.Hold(func() (err error) {
		if !a.unplaced() { // There the driver has our windows blank themselves.
			windows, err = a.desktop.Windows()
		}
		if err == nil {
			pixels, err = a.desktop.Capture(s.area)
		}
		return err
	})
	if err == nil {
		s.mask(pixels, visibleParts(windows, isOwn))
	}
	return pixels, err
}

const (
	// paintLimit is how long an app gets to paint its windows for a picture.
	paintLimit = time.Second
	// maxCanvas bounds, in pixels, the memory that a huge window can make us take.
	maxCanvas = 64 << 20
)

// captureApp draws the app's windows on a grey canvas.
func (a *Apps) captureApp(ctx context.Context, s scene) (platform.Pixels, error) {
	if why := a.desktop.Limits().SingleApps; why != "" {
		return platform.Pixels{}, platform.Refusal(why)
	}
	size := s.pixelsOf(s.area).Size()
	if size.X*size.Y > maxCanvas {
		return platform.Pixels{}, action.Errorf(action.Unavailable, "The window is too large to capture.")
	}
	canvas := platform.Pixels{Width: size.X, Height: size.Y, Stride: size.X * platform.BytesPerPixel}
	canvas.Data = bytes.Repeat([]byte{imaging.Grey}, canvas.Stride*canvas.Height)
	ctx, cancel := context.WithTimeout(ctx, paintLimit)
	defer cancel()
	if err := a.desktop.CaptureWindow(ctx, s.window, canvas, s.area); err != nil {
		return canvas, err
	}
	for _, popup := range s.popups {
		_ = a.desktop.CaptureWindow(ctx, popup, canvas, s.area) // It may have closed.
	}
	return canvas, nil
}

func secureAreas(s scene, tree platform.Tree) []image.Rectangle {
	var secure []image.Rectangle
	for _, e := range tree.Elements {
		if e.Role == platform.RoleSecureField {
			secure = append(secure, e.Bounds)
		}
	}
	for _, popup := range s.popups {
		secure = platform.Subtract(secure, popup.Bounds)
	}
	return secure
}

// pixelsOf returns where an area of the desktop is in the scene's pixels.
func (s scene) pixelsOf(area image.Rectangle) image.Rectangle {
	return toPixels(area.Sub(s.area.Min), s.display().Scale)
}

func (s scene) mask(pixels platform.Pixels, areas []image.Rectangle) {
	for _, area := range areas {
		imaging.Mask(pixels, s.pixelsOf(area))
	}
}

// visibleParts returns the areas in which the chosen windows may show.
func visibleParts(stack []platform.Window, chosen func(platform.Window) bool) []image.Rectangle {
	var parts []image.Rectangle
	for _, window := range stack {
		for _, cover := range window.Opaque {
			parts = platform.Subtract(parts, cover)
		}
		if chosen(window) {
			parts = append(parts, window.Frame)
		}
	}
	return parts
}

// develop makes the picture of an area from a scene's pixels. With marks, it numbers the elements.
func (a *Apps) develop(s scene, pixels platform.Pixels, area image.Rectangle, params action.Capture, elements []action.Element) (*action.Picture, error) {
	options := imaging.Options{MaxWidth: cmp.Or(params.MaxWidth, a.options.Picture.MaxWidth), Quality: cmp.Or(params.Quality, a.options.Picture.Quality)}
	if !params.Unfitted && params.MaxWidth == 0 {
		options = options.Fitted()
	}
	weight := 1 + (max(pixels.Width, pixels.Height)-1)/options.MaxWidth // What is drawn must survive the scaling.
	if params.Marks {
		s.drawMarks(pixels, elements, weight)
	}
	if params.ShowCursor {
		if at, _, err := a.desktop.Pointer(); err == nil {
			imaging.DrawCross(pixels, s.pixelsOf(image.Rectangle{at, at}).Min, weight)
		}
	}
	pixels = pixels.Part(s.pixelsOf(area))
	a.encoding.Lock()
	defer a.encoding.Unlock()
	picture, err := a.encoder.Encode(pixels, options)
	if err != nil {
		return nil, err
	}
	return &action.Picture{
		JPEG: picture.JPEG, Size: picture.Size, Area: area, SourceSize: image.Pt(pixels.Width, pixels.Height), Display: s.display(), Primary: s.displays[0],
	}, nil
}

// maxMarks is as many boxes as a picture can carry and still be read.
const maxMarks = 200

func (s scene) drawMarks(pixels platform.Pixels, elements []action.Element, weight int) {
	number := 0
	for i, e := range elements {
		if e.Parent >= 0 && e.Enabled && (e.Settable || len(e.Actions) > 0) && e.Bounds.Overlaps(s.area) && number < maxMarks {
			number++
			elements[i].Mark = number
			imaging.DrawMark(pixels, s.pixelsOf(e.Bounds.Intersect(s.area)), number, weight)
		}
	}
}
