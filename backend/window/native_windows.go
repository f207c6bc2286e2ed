package window

import (
	"os"
	"unsafe"

	"deskbridge/backend/consent"

	"golang.org/x/sys/windows"
)

var (
	user32          = windows.NewLazySystemDLL("user32.dll")
	findWindowEx    = user32.NewProc("FindWindowExW")
	isIconic        = user32.NewProc("IsIconic")
	showWindowAsync = user32.NewProc("ShowWindowAsync")
	setWindowPos    = user32.NewProc("SetWindowPos")
)

// nextWindow returns the top-level window of a class that comes after another, or zero.
func nextWindow(class string, after uintptr) uintptr {
	window, _, _ := findWindowEx.Call(0, after, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(class))), 0)
	return window
}

// trayExists reports whether the taskbar runs.
func trayExists() bool { return nextWindow("Shell_TrayWnd", 0) != 0 }

// onMainThread is needed only on macOS, for the tray.
func onMainThread(do func()) { do() }

func ownWindow() uintptr {
	for window := nextWindow(consent.OwnApp, 0); window != 0; window = nextWindow(consent.OwnApp, window) {
		var process uint32
		if _, err := windows.GetWindowThreadProcessId(windows.HWND(window), &process); err == nil && int(process) == os.Getpid() {
			return window
		}
	}
	return 0
}

// raiseQuietly puts the window above all others, and does not activate it.
func raiseQuietly() (lower func()) {
	const (
		topmost, notTopmost = ^uintptr(0), ^uintptr(1)
		quietly             = 0x0001 | 0x0002 | 0x0010 | 0x4000 // SWP_NOSIZE, NOMOVE, NOACTIVATE and ASYNCWINDOWPOS.
	)
	window, how := ownWindow(), uintptr(windows.SW_SHOWNA)
	minimised, _, _ := isIconic.Call(window)
	if uint32(minimised) != 0 {
		how = windows.SW_SHOWNOACTIVATE
	}
	_, _, _ = showWindowAsync.Call(window, how)
	_, _, _ = setWindowPos.Call(window, topmost, 0, 0, 0, 0, quietly)
	return func() {
		if _, _, _ = setWindowPos.Call(window, notTopmost, 0, 0, 0, 0, quietly); uint32(minimised) != 0 {
			_, _, _ = showWindowAsync.Call(window, windows.SW_SHOWMINNOACTIVE)
		}
	}
}
