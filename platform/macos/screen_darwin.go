package macos

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego/objc"
)

const maxDisplays = 32

func (*desktop) Displays() ([]platform.Display, error) {
	defer cocoa.Pool()()
	ids, count := make([]uint32, maxDisplays), uint32(0)
	if status := sys.CGGetActiveDisplayList(maxDisplays, ids, &count); status != 0 {
		return nil, fmt.Errorf("list the displays: error %d", status)
	}
	if count == 0 { // A display that sleeps is not active, but keeps its place.
		ids[0], count = sys.CGMainDisplayID(), 1
	}
	var displays []platform.Display
	for i, id := range ids[:min(count, maxDisplays)] { // The primary one is first.
		display := platform.Display{ID: displayID(id), Name: fmt.Sprint("Display ", i+1), Bounds: sys.CGDisplayBounds(id).Whole(), Scale: 1}
		if sys.CGDisplayIsBuiltin(id) != 0 {
			display.Name = "Built-in Display"
		}
		if mode := sys.CGDisplayCopyDisplayMode(id).Own(); mode != 0 && sys.CGDisplayModeGetWidth(mode) > 0 {
			display.Scale = float64(sys.CGDisplayModeGetPixelWidth(mode)) / float64(sys.CGDisplayModeGetWidth(mode))
		}
		if !display.Bounds.Empty() && (i == 0 || sys.CGDisplayMirrorsDisplay(id) == 0) {
			displays = append(displays, display)
		}
	}
	if len(displays) == 0 {
		return nil, errors.New("no display is connected")
	}
	return displays, nil
}

func displayID(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// shareable returns an SCShareableContent.
func shareable(ctx context.Context, shownOnly bool) (object, error) {
	return cocoa.Await(ctx, func(handler objc.Block) {
		cocoa.Class("SCShareableContent").Send("getShareableContentExcludingDesktopWindows:onScreenWindowsOnly:completionHandler:", true, shownOnly, handler)
	})
}

func configuration(size image.Point) object {
	c := cocoa.New("SCStreamConfiguration")
	c.Send("setWidth:", size.X)
	c.Send("setHeight:", size.Y)
	c.Send("setShowsCursor:", false)
	return c
}

// shoot draws what a filter shows at a place on a canvas.
func shoot(ctx context.Context, filter, settings object, canvas platform.Pixels, place rules.Rect) error {
	if filter == 0 {
		return errors.New("the system cannot capture that")
	}
	picture, err := cocoa.Await(ctx, func(handler objc.Block) {
		cocoa.Class("SCScreenshotManager").Send("captureImageWithFilter:configuration:completionHandler:", filter, settings, handler)
	})
	if err != nil {
		return fmt.Errorf("capture the screen: %w", err)
	}
	return withBitmap(canvas, func(bitmap object) { sys.CGContextDrawImage(bitmap, place, picture) })
}

// withBitmap lends pixels to a Core Graphics context, which use must not keep.
func withBitmap(pixels platform.Pixels, use func(bitmap object)) error {
	const blueGreenRedUnused = 6 | 2<<12 // kCGImageAlphaNoneSkipFirst, kCGBitmapByteOrder32Little
	if pixels.Width <= 0 || pixels.Height <= 0 || len(pixels.Data) < (pixels.Height-1)*pixels.Stride+pixels.Width*platform.BytesPerPixel {
		return errors.New("the picture is empty")
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&pixels.Data[0])
	space := sys.CGColorSpaceCreateWithName(cocoa.Global("kCGColorSpaceSRGB")).Own()
	bitmap := sys.CGBitmapContextCreate(unsafe.Pointer(&pixels.Data[0]), pixels.Width, pixels.Height, 8, pixels.Stride, space, blueGreenRedUnused)
	if bitmap == 0 {
		return errors.New("the system cannot draw a picture of that size")
	}
	defer bitmap.Release()
	use(bitmap)
	return nil
}

const captureLimit = 5 * time.Second

// Capture leaves Deskbridge's own windows out. The caller masks them too, but here nothing keeps
// one from opening or moving between its list and the picture.
func (d *desktop) Capture(area image.Rectangle) (platform.Pixels, error) {
	defer cocoa.Pool()()
	ctx, cancel := context.WithTimeout(context.Background(), captureLimit)
	defer cancel()
	displays, err := d.Displays()
	if err != nil {
		return platform.Pixels{}, err
	}
	display := rules.DisplayOf(area, displays)
	if area.Empty() || !area.In(display.Bounds) {
		return platform.Pixels{}, fmt.Errorf("the area %v is not within one display", area)
	}
	content, err := shareable(ctx, false)
	if err != nil {
		return platform.Pixels{}, fmt.Errorf("capture the screen: %w", err)
	}
	screens := content.Send("displays").Items()
	index := slices.IndexFunc(screens, func(s object) bool { return displayID(cocoa.Ask[uint32](s, "displayID")) == display.ID })
	if index < 0 {
		return platform.Pixels{}, errors.New("the display is asleep or gone")
	}
	own := slices.DeleteFunc(content.Send("applications").Items(), func(app object) bool {
		return !rules.Program{PID: int(cocoa.Ask[int32](app, "processID")), Bundle: app.Send("bundleIdentifier").Text()}.IsOwn()
	})
	filter := cocoa.Make("SCContentFilter", "initWithDisplay:excludingApplications:exceptingWindows:", screens[index], cocoa.Array(own...), cocoa.Array())

	size := image.Pt(int(float64(area.Dx())*display.Scale), int(float64(area.Dy())*display.Scale))
	length := size.X * size.Y * platform.BytesPerPixel
	d.frame = slices.Grow(d.frame[:0], length)[:length]
	clear(d.frame)
	pixels := platform.Pixels{Data: d.frame, Width: size.X, Height: size.Y, Stride: size.X * platform.BytesPerPixel}
	settings := configuration(size)
	settings.Send("setSourceRect:", rules.RectOf(area.Sub(display.Bounds.Min)))
	return pixels, shoot(ctx, filter, settings, pixels, rules.OnCanvas(area, area, pixels))
}

func (*desktop) CaptureWindow(ctx context.Context, window platform.Window, canvas platform.Pixels, area image.Rectangle) error {
	defer cocoa.Pool()()
	if !area.Overlaps(window.Bounds) {
		return nil
	}
	content, err := shareable(ctx, true)
	if err != nil {
		return fmt.Errorf("capture the window: %w", err)
	}
	windows := content.Send("windows").Items()
	index := slices.IndexFunc(windows, func(w object) bool { return platform.WindowID(cocoa.Ask[uint32](w, "windowID")) == window.ID })
	if index < 0 || int(cocoa.Ask[int32](windows[index].Send("owningApplication"), "processID")) != window.PID {
		return errNoWindow
	}
	// Otherwise its secure fields would not be where the caller masks them.
	if !rules.SameFrame(cocoa.Ask[rules.Rect](windows[index], "frame").Whole(), window.Bounds) {
		return errors.New("the window is moving; observe it again")
	}
	place := rules.OnCanvas(window.Bounds, area, canvas)
	settings := configuration(place.Whole().Size())
	settings.Send("setScalesToFit:", true)
	settings.Send("setIgnoreShadowsSingleWindow:", true)
	settings.Send("setIgnoreGlobalClipSingleWindow:", true)
	const withChildren = "setIncludeChildWindows:" // Since macOS 14.2. They could be another program's.
	if cocoa.Ask[bool](settings, "respondsToSelector:", cocoa.Selector(withChildren)) {
		settings.Send(withChildren, false)
	}
	return shoot(ctx, cocoa.Make("SCContentFilter", "initWithDesktopIndependentWindow:", windows[index]), settings, canvas, place)
}
