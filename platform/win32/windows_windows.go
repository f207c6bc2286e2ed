package win32

import (
	"context"
	"image"
	"slices"
	"time"
	"unsafe"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
	"golang.org/x/sys/windows"
)

func foreground() platform.WindowID { return platform.WindowID(windows.GetForegroundWindow()) }

func threadOf(window platform.WindowID) int {
	return user32.number("GetWindowThreadProcessId", window, 0)
}

func processOf(window platform.WindowID) (pid uint32) {
	user32.call("GetWindowThreadProcessId", window, &pid)
	return pid
}

// textOf calls a function that fills a buffer with some text of a window.
func textOf(name string, window platform.WindowID) string {
	var text [512]uint16
	user32.call(name, window, &text, len(text))
	return windows.UTF16ToString(text[:])
}

func styleOf(window platform.WindowID) uint32 {
	const style = -16
	return uint32(user32.call("GetWindowLongW", window, style))
}

// What GetAncestor finds.
const root, rootOwner = 2, 3

func ancestor(window platform.WindowID, which int) platform.WindowID {
	return platform.WindowID(user32.call("GetAncestor", window, which))
}

// attribute leaves the value as it is if the compositor has none.
func attribute[T any](window platform.WindowID, which uint32, value *T) {
	_ = windows.DwmGetWindowAttribute(windows.HWND(window), which, unsafe.Pointer(value), uint32(unsafe.Sizeof(*value)))
}

// placeOf returns a window's area with and without its invisible border.
func placeOf(window platform.WindowID) (frame, bounds image.Rectangle) {
	var outer windows.Rect
	user32.call("GetWindowRect", window, &outer)
	inner := outer
	attribute(window, windows.DWMWA_EXTENDED_FRAME_BOUNDS, &inner)
	return rectangle(outer), rectangle(inner)
}

// cornerRadius covers the rounded corners of Windows 11, at any scaling.
const cornerRadius = 24

func lookOf(window platform.WindowID) look {
	const extendedStyle = -20
	return look{textOf("GetClassNameW", window), styleOf(window), uint32(user32.call("GetWindowLongW", window, extendedStyle))}
}

// isCaptured is false for a window that has asked to be left out of pictures, which show what is below it.
func isCaptured(window platform.WindowID) bool {
	var affinity uint32
	user32.call("GetWindowDisplayAffinity", window, &affinity)
	return affinity == 0
}

func describe(id platform.WindowID, programs programs) platform.Window {
	const owner = 4
	l, pid := lookOf(id), processOf(id)
	window := platform.Window{
		ID: id, Handle: uint64(id), Owner: platform.WindowID(user32.call("GetWindow", id, owner)), Kind: l.kind(), PID: int(pid), Focused: id == foreground(),
		Title: textOf("InternalGetWindowText", id), // Unlike GetWindowText, it never waits for a program.
		// A web view draws its menus from a process of its own.
		Class: textOf("GetClassNameW", ancestor(id, rootOwner)), Instance: l.class,
	}
	program := programs.of(pid)
	window.Elevated, window.AppID = program.elevated, program.appID(func() string { return declaredID(id) })
	if l.isShell(window.AppID) {
		window.AppID = ""
	}
	if l.standsAlone() {
		window.Owner = 0
	}
	if window.Frame, window.Bounds = placeOf(id); l.solid() && isCaptured(id) && !user32.is("GetWindowRgnBox", id, new(windows.Rect)) {
		window.Opaque = []image.Rectangle{window.Bounds.Inset(cornerRadius)}
	}
	return window
}

// list returns the windows that are on screen, or else those that are minimised or on another desktop.
func list(hidden bool) ([]platform.Window, error) {
	const cloakedByShell = 2
	if err := checkDesktop(); err != nil {
		return nil, err
	}
	handles := enumerate("EnumWindows")
	if front := uintptr(foreground()); front != 0 && !slices.Contains(handles, front) { // The Start menu is not enumerated.
		handles = slices.Insert(handles, 0, front)
	}
	found, programs := []platform.Window{}, programs{}
	for _, handle := range slices.Backward(handles) {
		id := platform.WindowID(handle)
		if !user32.is("IsWindowVisible", id) {
			continue
		}
		var cloaked uint32
		if attribute(id, windows.DWMWA_CLOAKED, &cloaked); hidden != (cloaked != 0 || user32.is("IsIconic", id)) {
			continue
		}
		window := describe(id, programs)
		if window.Bounds.Empty() || hidden && (window.Kind != platform.Normal || window.Title == "") {
			continue
		}
		if cloaked == 0 || cloaked == cloakedByShell && (user32.is("IsIconic", id) || !isParked(id)) {
			found = append(found, window)
		}
	}
	return found, nil
}

var desktopManagerClass, desktopManager = ole.NewGUID("aa509086-5ca9-4c25-8f95-589d3c07b48a"), ole.NewGUID("a5cd92ff-29be-454c-8d04-d82879fb3f1b")

// isParked reports whether a cloaked window is on this virtual desktop. It is then the frame of a
// Store app that was closed or started ahead of time, which only launching brings up.
func isParked(window platform.WindowID) bool {
	const isWindowOnCurrentVirtualDesktop, shellLimit = 3, 200 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), shellLimit)
	defer cancel()
	here, _ := withCOM(ctx, shared, func() (int32, error) {
		manager, err := fromOLE(ole.CreateInstance(desktopManagerClass, desktopManager))
		if err != nil {
			return 0, err
		}
		defer manager.release()
		return fetch[int32](manager, isWindowOnCurrentVirtualDesktop, window)
	})
	return here != 0
}

// Windows implements [platform.Windows].
func (d *Desktop) Windows() ([]platform.Window, error) { return list(false) }

// HiddenWindows implements [platform.Windows].
func (d *Desktop) HiddenWindows() ([]platform.Window, error) { return list(true) }

// show does not wait. Its function's result is not about success.
func show(window platform.WindowID, how int) error {
	user32.call("ShowWindowAsync", window, how)
	return nil
}

// Activate implements [platform.Windows]. Windows lets only the source of the last input choose the
// window in front, so an event that does nothing comes first.
func (d *Desktop) Activate(window platform.WindowID) error {
	if user32.is("IsIconic", window) {
		_ = show(window, windows.SW_RESTORE)
	}
	if err := d.sendMouse(mouseInput{}); err != nil {
		return err
	}
	user32.call("SetForegroundWindow", window) // The caller looks whether it has the focus.
	return nil
}

// Place implements [platform.Windows].
func (d *Desktop) Place(window platform.WindowID, bounds image.Rectangle) error {
	const quietly = 0x0004 | 0x0010 | 0x4000 // SWP_NOZORDER, NOACTIVATE and ASYNCWINDOWPOS.
	frame, now := placeOf(window)
	if user32.is("IsZoomed", window) || user32.is("IsIconic", window) {
		_ = show(window, windows.SW_SHOWNOACTIVATE)
	}
	frame = image.Rectangle{bounds.Min.Add(frame.Min.Sub(now.Min)), bounds.Max.Add(frame.Max.Sub(now.Max))}
	return user32.do("SetWindowPos", window, 0, frame.Min.X, frame.Min.Y, frame.Dx(), frame.Dy(), quietly)
}

// Minimize implements [platform.Windows].
func (d *Desktop) Minimize(window platform.WindowID) error { return show(window, windows.SW_MINIMIZE) }

// Maximize implements [platform.Windows].
func (d *Desktop) Maximize(window platform.WindowID) error { return show(window, windows.SW_MAXIMIZE) }

// CloseWindow implements [platform.Windows].
func (d *Desktop) CloseWindow(window platform.WindowID) error {
	if !user32.is("IsWindowEnabled", window) { // Its close button does nothing while a dialog waits, and its program relies on that.
		return nil
	}
	return user32.do("PostMessageW", window, closeMessage, 0, 0)
}

func stateOf(thread int) windows.GUIThreadInfo {
	info := windows.GUIThreadInfo{Size: uint32(unsafe.Sizeof(windows.GUIThreadInfo{}))}
	_ = windows.GetGUIThreadInfo(uint32(thread), &info) // A thread without a queue has no state.
	return info
}

// KeyboardTaken implements [platform.Windows]: the program in front has a menu open, or is being moved.
func (d *Desktop) KeyboardTaken() (bool, error) {
	const inFront, moving, inMenu = 0, 2, 4
	return stateOf(inFront).Flags&(moving|inMenu) != 0, nil
}

func windowAt(at image.Point) platform.WindowID {
	return ancestor(platform.WindowID(user32.call("WindowFromPoint", packed(at))), root)
}

// WindowAt implements [platform.Windows].
func (d *Desktop) WindowAt(at image.Point) (platform.WindowID, error) { return windowAt(at), nil }

// Hold implements [platform.Windows] as far as Windows allows, which has no way to freeze the desktop.
// Instead, input is refused at the last moment if it would no longer go where it would have.
func (d *Desktop) Hold(fn func() error) error {
	d.holding.Lock()
	defer d.holding.Unlock()
	d.checked.Store(&targets{keys: foreground()})
	defer d.checked.Store(nil)
	return fn()
}

// pingLimit is how long, in milliseconds, one question to a program is waited for.
const pingLimit = 20

// ping returns once the window's thread has asked for a message, or the window is gone.
func ping(ctx context.Context, window platform.WindowID) error {
	for user32.is("IsWindow", window) && user32.call("SendMessageTimeoutW", window, nullMessage, 0, 0, 0, pingLimit, 0) == 0 {
		if windows.SleepEx(1, false); ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

// follow reports whether a window's program has had the time to take some events. Another
// program's input queue cannot be seen, but a thread takes one message for each ping that it
// answers, and an event makes at most two.
func follow(ctx context.Context, window platform.WindowID, events int) bool {
	if focus := stateOf(threadOf(window)).Focus; focus != 0 {
		window = platform.WindowID(focus)
	}
	for range 2 * events {
		if ping(ctx, window) != nil {
			return false
		}
	}
	return true
}

// Drain implements [platform.Windows].
func (d *Desktop) Drain(ctx context.Context, window platform.WindowID) error {
	const longestChord = 10
	if window == 0 || follow(ctx, window, longestChord) {
		return nil
	}
	return ctx.Err()
}
