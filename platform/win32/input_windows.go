package win32

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"
	"unsafe"

	"deskbridge/platform"
)

// mouseInput and keyInput are the two forms of an INPUT, on a 64-bit system. The first field
// is the form, zero for the mouse, and the one after the flags is the time, which the system fills in.
type mouseInput struct {
	_, _       uint32
	x, y, data int32
	flags, _   uint32
	mark       uintptr
}

type keyInput struct {
	kind, _   uint32
	key, scan uint16
	flags, _  uint32
	mark      uintptr
	_         [8]byte
}

func send[T mouseInput | keyInput](events []T) error {
	if len(events) == 0 {
		return nil
	}
	if err := checkDesktop(); err != nil {
		return err
	}
	if user32.number("SendInput", len(events), &events[0], unsafe.Sizeof(events[0])) != len(events) {
		return errors.New("another program has blocked input")
	}
	return nil
}

func (d *Desktop) sendMouse(events ...mouseInput) error {
	for i := range events {
		events[i].mark = uintptr(d.mark)
	}
	d.person.heard.Store(ticks()) // An event that does nothing reaches no hook, yet can count as the last input.
	return send(events)
}

// sendAimed is for events that go to the window under the pointer.
func (d *Desktop) sendAimed(events ...mouseInput) error {
	if err := d.checked.Load().admitPointer(underPointer()); err != nil {
		return err
	}
	return d.sendMouse(events...)
}

func underPointer() platform.WindowID {
	var at point
	user32.call("GetCursorPos", &at)
	return windowAt(at.image())
}

func (d *Desktop) sendKeys(strokes []stroke) error {
	const keyboard, toScanCode = 1, 0
	events, layout := make([]keyInput, len(strokes)), layoutInFront()
	for i, s := range strokes {
		events[i] = keyInput{kind: keyboard, key: s.key, scan: s.unit, flags: s.flags(), mark: uintptr(d.mark)}
		if s.key != 0 {
			events[i].scan = uint16(user32.call("MapVirtualKeyExW", s.key, toScanCode, layout))
		}
	}
	if err := d.checked.Load().admitKeys(foreground()); err != nil {
		return err
	}
	return send(events)
}

func layoutInFront() uintptr { return user32.call("GetKeyboardLayout", threadOf(foreground())) }

func isDown(key int) bool { return int16(user32.call("GetAsyncKeyState", key)) < 0 }

// Pointer implements [platform.Input].
func (d *Desktop) Pointer() (image.Point, bool, error) {
	const left, right, middle, otherWindowsKey = 1, 2, 4, keyWindows + 1
	var at point
	user32.call("GetCursorPos", &at) // It fails on the secure desktop, where nothing is sent.
	return at.image(), slices.ContainsFunc([]int{left, right, middle, keyShift, keyControl, keyAlt, keyWindows, otherWindowsKey}, isDown), nil
}

func metric(index int) int { return user32.number("GetSystemMetrics", index) }

// arrivalLimit is how long the pointer gets to be where it was sent.
const arrivalLimit = 100 * time.Millisecond

// MovePointer implements [platform.Input].
func (d *Desktop) MovePointer(to image.Point) error {
	const (
		left, top, width, height     = 76, 77, 78, 79 // Of the virtual screen.
		move, wholeDesktop, absolute = 1, 0x4000, 0x8000
	)
	if checked := d.checked.Load(); checked != nil {
		d.checked.CompareAndSwap(checked, &targets{checked.keys, windowAt(to)})
	}
	at := normalised(to, image.Rect(0, 0, metric(width), metric(height)).Add(image.Pt(metric(left), metric(top))))
	for start := time.Now(); time.Since(start) < arrivalLimit; time.Sleep(time.Millisecond) {
		if err := d.sendMouse(mouseInput{x: int32(at.X), y: int32(at.Y), flags: move | wholeDesktop | absolute}); err != nil {
			return err
		}
		if now, _, _ := d.Pointer(); now == to {
			return nil
		}
	}
	return errors.New("the pointer did not go there; a program may be confining it")
}

func buttonEvents(button platform.Button) (down, up mouseInput) {
	const swapped = 23
	down.flags, up.flags = buttonFlags(button, metric(swapped) != 0)
	return down, up
}

// Click implements [platform.Input].
func (d *Desktop) Click(button platform.Button) error { return d.sendAimed(buttonEvents(button)) }

// PressButton implements [platform.Input].
func (d *Desktop) PressButton(button platform.Button) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	down, _ := buttonEvents(button)
	err := d.sendAimed(down)
	if err == nil {
		d.pressed = button
	}
	return err
}

// Release implements [platform.Input].
func (d *Desktop) Release() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pressed == "" {
		return nil
	}
	_, up := buttonEvents(d.pressed)
	err := d.sendMouse(up)
	if err == nil {
		d.pressed = ""
	}
	return err
}

func wheelFollowsPointer() bool {
	const getWheelRouting, toPointer = 0x201c, 2
	routing := uint32(toPointer)
	user32.call("SystemParametersInfoW", getWheelRouting, 0, &routing, 0)
	return routing == toPointer
}

// Scroll implements [platform.Input]. A positive turn of the wheel is up, and of the sideways one right.
func (d *Desktop) Scroll(dx, dy int) error {
	const wheel, sidewaysWheel, step = 0x800, 0x1000, 120
	turns := func(flags uint32, count int) []mouseInput {
		return slices.Repeat([]mouseInput{{flags: flags, data: int32(step * max(-1, min(count, 1)))}}, max(count, -count))
	}
	if !wheelFollowsPointer() && ancestor(underPointer(), rootOwner) != ancestor(foreground(), rootOwner) {
		return errors.New("this computer is set to scroll only the active window, and that is another one")
	}
	return d.sendAimed(append(turns(wheel, -dy), turns(sidewaysWheel, dx)...)...)
}

// Press implements [platform.Input].
func (d *Desktop) Press(chord platform.Chord) error {
	strokes, err := chordStrokes(chord, func(character rune) int16 { return int16(user32.call("VkKeyScanExW", character, layoutInFront())) })
	if err != nil {
		return err
	}
	return d.sendKeys(strokes)
}

// burst is how long one call of Type goes on.
const burst = 20 * time.Millisecond

// Type implements [platform.Input]. A program that reads a character late can get the next one in
// its place, so each is given the time to take one before the next is sent.
func (d *Desktop) Type(text []rune) (count int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), burst)
	defer cancel()
	for window := foreground(); count < len(text) && (count == 0 || foreground() == window); {
		strokes := characterStrokes(text[count])
		if err := d.sendKeys(strokes); err != nil {
			return count, err
		}
		if count++; !follow(ctx, window, len(strokes)) {
			break
		}
	}
	return count, nil
}
