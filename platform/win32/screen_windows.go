package win32

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"deskbridge/platform"

	"github.com/kbinani/screenshot"
	"golang.org/x/sys/windows"
)

// listed gathers what an enumeration finds, since a process can make only so many callbacks.
var listed struct {
	sync.Mutex
	handles []uintptr
}

var listHandle = windows.NewCallback(func(handle uintptr) uintptr {
	listed.handles = append(listed.handles, handle)
	return 1
})

// enumerate calls a function whose last two parameters are a callback and a value for it.
func enumerate(name string, arguments ...any) []uintptr {
	listed.Lock()
	defer listed.Unlock()
	listed.handles = nil
	user32.call(name, append(arguments, listHandle, 0)...)
	return listed.handles
}

// The density at 100%, and what MonitorFromPoint and MonitorFromWindow give for a place on no monitor.
const plainDPI, primaryMonitor, nearestMonitor = 96, 1, 2

func dpiOf(monitor uintptr) int {
	const effective = 0
	var horizontal, vertical uint32
	shcore.call("GetDpiForMonitor", monitor, effective, &horizontal, &vertical)
	return cmp.Or(int(horizontal), plainDPI)
}

// Displays implements [platform.Screen].
func (d *Desktop) Displays() ([]platform.Display, error) {
	const isPrimary = 1
	var displays []platform.Display
	for _, monitor := range enumerate("EnumDisplayMonitors", 0, 0) {
		var info struct { // MONITORINFOEXW
			size        uint32
			whole, work windows.Rect
			flags       uint32
			device      [32]uint16
		}
		if info.size = uint32(unsafe.Sizeof(info)); !user32.is("GetMonitorInfoW", monitor, &info) {
			continue
		}
		name, place := strings.TrimPrefix(windows.UTF16ToString(info.device[:]), `\\.\`), len(displays)
		if info.flags&isPrimary != 0 {
			place = 0
		}
		displays = slices.Insert(displays, place, platform.Display{ID: name, Name: name, Bounds: rectangle(info.whole), Scale: 1, Zoom: float64(dpiOf(monitor)) / plainDPI})
	}
	if len(displays) == 0 {
		return nil, platform.ErrNoDesktop
	}
	return displays, nil
}

// Capture implements [platform.Screen].
func (d *Desktop) Capture(area image.Rectangle) (platform.Pixels, error) {
	if err := checkDesktop(); err != nil {
		return platform.Pixels{}, err
	}
	picture, err := aside(context.Background(), func() (*image.RGBA, error) { return screenshot.CaptureRect(area) }) // A device context belongs to its thread.
	if err != nil {
		return platform.Pixels{}, err
	}
	return fromRGBA(picture), nil
}

// bitmapInfo is a BITMAPINFO for rows of platform.Pixels, the top one first.
type bitmapInfo struct {
	size, width, height int32
	planes, bits        uint16
	_                   [6 + 1]uint32 // The rest of the header, and one unused colour.
}

func describeBitmap(size image.Point) *bitmapInfo {
	return &bitmapInfo{size: 40, width: int32(size.X), height: -int32(size.Y), planes: 1, bits: 32}
}

// CaptureWindow implements [platform.Screen].
func (d *Desktop) CaptureWindow(ctx context.Context, window platform.Window, canvas platform.Pixels, area image.Rectangle) error {
	size := window.Frame.Size()
	if own := user32.number("GetDpiForWindow", window.ID); own > 0 && !followsMonitors(user32.call("GetWindowDpiAwarenessContext", window.ID)) {
		size = size.Mul(own).Div(dpiOf(user32.call("MonitorFromWindow", window.ID, nearestMonitor)))
	}
	err := ping(ctx, window.ID) // Or a thread would be left waiting for a hung program at each call.
	if err == nil {
		var picture platform.Pixels
		if picture, err = aside(ctx, func() (platform.Pixels, error) { return printWindow(window.ID, size) }); err == nil {
			paste(canvas, area, picture, window)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) { // The canvas is left as it was.
		return nil
	}
	return err
}

func printWindow(window platform.WindowID, size image.Point) (platform.Pixels, error) {
	const fullContent = 2 // Also what the program draws with the graphics card.
	device := gdi32.call("CreateCompatibleDC", 0)
	defer gdi32.call("DeleteDC", device)
	var bits *byte
	bitmap := gdi32.call("CreateDIBSection", device, describeBitmap(size), 0, &bits, 0, 0)
	if bitmap == 0 {
		return platform.Pixels{}, errors.New("there is no memory for a picture of the window")
	}
	defer gdi32.call("DeleteObject", bitmap)
	defer gdi32.call("SelectObject", device, gdi32.call("SelectObject", device, bitmap))
	printed := user32.is("PrintWindow", window, device, fullContent)
	gdi32.call("GdiFlush")
	data := unsafe.Slice(bits, size.X*size.Y*platform.BytesPerPixel)
	if !printed || !slices.ContainsFunc(data, func(b byte) bool { return b != 0 }) {
		return platform.Pixels{}, errors.New("the window gives no picture of itself")
	}
	return platform.Pixels{Data: bytes.Clone(data), Width: size.X, Height: size.Y, Stride: size.X * platform.BytesPerPixel}, nil
}

// changes has the channel of each thread that watches for them.
var changes perThread[chan struct{}]

var onChange = windows.NewCallback(func(_, _, _, object uintptr) uintptr {
	const pointer = -9
	if int32(object) != pointer {
		select {
		case changes.get() <- struct{}{}:
		default:
		}
	}
	return 0
})

// WatchPaint implements [platform.Screen], with the events that programs send to screen readers.
func (d *Desktop) WatchPaint() (<-chan struct{}, func(), error) {
	const objectCreated, textSelectionChanged, notOurs = 0x8000, 0x8014, 2
	changed := make(chan struct{}, 1)
	thread, err := startPump(func() (func(), error) {
		hook := user32.call("SetWinEventHook", objectCreated, textSelectionChanged, 0, onChange, 0, 0, notOurs)
		if hook == 0 {
			return nil, errors.New("changes on screen cannot be watched")
		}
		forget := changes.set(changed)
		return func() { user32.call("UnhookWinEvent", hook); forget() }, nil
	}, nil)
	if err != nil {
		return nil, nil, err
	}
	return changed, thread.stop, nil
}
