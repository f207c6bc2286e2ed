package apps

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/imaging"
	"deskbridge/platform"
)

// Observe returns a new state of an app. It moves no focus. A picture that fails leaves the state usable.
func (a *Apps) Observe(call action.Call, params action.Capture) (action.Observation, error) {
	s, err := a.locate(params.App)
	if err != nil {
		return action.Observation{}, err
	}
	seen := action.Observation{App: s.app, Window: s.area}
	if s.wholeScreen() {
		if params.Query != "" || params.Frame != "" {
			return seen, errNoElements
		}
		if !params.NoPicture {
			seen.Picture, seen.PictureErr = a.photographScreen(s)
		}
		seen.Frame = a.states.add(call, s, nil).id
		return seen, nil
	}

	var root platform.ElementID
	if params.Frame != "" || params.Named() {
		under, err := a.states.pick(call, action.Aim{Target: params.Target, Frame: params.Frame}, params.Pick)
		if err != nil {
			return seen, err
		}
		root = under.ID
	}
	var (
		canvas  platform.Pixels
		capture sync.WaitGroup
	)
	if !params.NoPicture {
		capture.Go(func() { canvas, seen.PictureErr = a.captureApp(call, s) })
	}
	tree, err := a.readTree(call, s, root)
	whole := tree
	if err == nil && root != "" && !params.NoPicture { // Secure fields outside the subtree are masked too.
		whole, err = a.readTree(call, s, "")
	}
	capture.Wait()
	if err != nil {
		return action.Observation{}, err
	}
	if !params.NoPicture && seen.PictureErr == nil {
		seen.Picture, seen.PictureErr = a.photographApp(s, canvas, whole)
	}
	added := a.states.add(call, s, choose(tree.Elements, params.Query))
	seen.Frame, seen.Elements = added.id, added.elements
	seen.Cut, seen.Unstable, seen.Hint = tree.Cut, tree.Changed, tree.Hint
	return seen, nil
}

var errNoElements = action.Errorf(action.Invalid, "The app %s has no elements. Use coordinates, and type without a target.", action.PrimaryScreen)

func (a *Apps) readTree(ctx context.Context, s scene, root platform.ElementID) (platform.Tree, error) {
	tree, err := a.desktop.ReadTree(ctx, s.window, s.popups, root)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errHung
	}
	return tree, err
}

func (a *Apps) photographScreen(s scene) (*action.Picture, error) {
	a.camera.Lock()
	defer a.camera.Unlock()
	var (
		pixels  platform.Pixels
		windows []platform.Window
	)
	err := a.desktop.Hold(func() (err error) {
		if windows, err = a.desktop.Windows(); err == nil {
			pixels, err = a.desktop.Capture(s.area)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return a.encode(s, pixels, visibleParts(windows, isOwn))
}

const (
	// paintLimit is how long an app gets to paint its windows for a picture.
	paintLimit = time.Second
	// maxCanvas bounds, in pixels, the memory that a huge window can make us take.
	maxCanvas = 64 << 20
)

// captureApp draws the app's windows on a grey canvas.
func (a *Apps) captureApp(ctx context.Context, s scene) (platform.Pixels, error) {
	size := toPixels(s.area.Sub(s.area.Min), s.display().Scale).Size()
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

func (a *Apps) photographApp(s scene, canvas platform.Pixels, tree platform.Tree) (*action.Picture, error) {
	var secure []image.Rectangle
	for _, e := range tree.Elements {
		if e.Role == platform.RoleSecureField {
			secure = append(secure, e.Bounds)
		}
	}
	for _, popup := range s.popups {
		secure = platform.Subtract(secure, popup.Bounds)
	}
	a.camera.Lock()
	defer a.camera.Unlock()
	return a.encode(s, canvas, secure)
}

func (a *Apps) encode(s scene, pixels platform.Pixels, masked []image.Rectangle) (*action.Picture, error) {
	for _, area := range masked {
		imaging.Mask(pixels, toPixels(area.Sub(s.area.Min), s.display().Scale))
	}
	picture, err := a.encoder.Encode(pixels, a.options.Picture)
	if err != nil {
		return nil, err
	}
	return &action.Picture{
		JPEG: picture.JPEG, Size: picture.Size, SourceSize: image.Pt(pixels.Width, pixels.Height), Display: s.display(), Primary: s.displays[0],
	}, nil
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

// toPixels returns the smallest area of pixels that holds an area of points.
func toPixels(area image.Rectangle, scale float64) image.Rectangle {
	down := func(v int) int { return int(math.Floor(float64(v) * scale)) }
	up := func(v int) int { return int(math.Ceil(float64(v) * scale)) }
	return image.Rect(down(area.Min.X), down(area.Min.Y), up(area.Max.X), up(area.Max.Y))
}
