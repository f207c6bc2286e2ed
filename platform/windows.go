package platform

import (
	"context"
	"image"
)

// Windows describes the top-level windows.
type Windows interface {
	// Windows lists the visible windows from the bottom of the stack to the top.
	Windows() ([]Window, error)

	// HiddenWindows lists the windows that are minimised or on another workspace.
	HiddenWindows() ([]Window, error)

	// Activate asks for a window, hidden or not, to be raised and focused. It does not wait for that.
	Activate(window WindowID) error

	// Place, Minimize, Maximize and CloseWindow ask for that, and do not wait either. Place is given
	// the Bounds that the window should have. A program may decline to close.
	Place(window WindowID, bounds image.Rectangle) error
	Minimize(window WindowID) error
	Maximize(window WindowID) error
	CloseWindow(window WindowID) error

	// KeyboardTaken reports whether some program has all keys sent to it, whatever has the focus.
	KeyboardTaken() (bool, error)

	// WindowAt returns the window that a click at the point would reach, or zero for the background.
	WindowAt(point image.Point) (WindowID, error)

	// Hold runs fn while no other program can move, raise or focus a window, so that what fn checks
	// is still true when it acts. The desktop is frozen meanwhile: fn must not wait for a program.
	Hold(fn func() error) error

	// Drain waits until the window's program has handled the input sent so far. It returns the
	// context's error if the program stays busy.
	Drain(ctx context.Context, window WindowID) error
}

// WindowID identifies a top-level window for as long as it stays shown, or stays hidden.
type WindowID uint64

// Window is a top-level window.
type Window struct {
	ID     WindowID
	Handle uint64   // The same for as long as the window exists.
	Owner  WindowID // The window that it is a dialog or menu of, or zero.
	Kind   WindowKind
	Title  string

	PID             int    // Zero when unknown.
	AppID           string // What the program says it is, if it does.
	Class, Instance string // The names that the program gives its windows.

	Frame   image.Rectangle   // With its title bar, border and shadow.
	Bounds  image.Rectangle   // What the program itself draws, without a shadow.
	Opaque  []image.Rectangle // Parts through which nothing below can show.
	Focused bool              // Keys go here.

	FocusUnsure bool // Only its program says that it has the focus, and would say so while the desktop has the keys.

	Elevated bool // Its program has more rights than this one, so the system drops our input to it.
}

// WindowKind tells windows that the window manager places from those that it does not.
type WindowKind int

// The kinds.
const (
	Normal  WindowKind = iota
	Popup              // A menu or the like, which may take input aimed anywhere.
	Overlay            // A tooltip, notification or panel, which takes no keys.
)
