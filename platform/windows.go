package platform

import (
	"context"
	"image"
)

// Windows describes the top-level windows.
type Windows interface {
	// Windows lists the visible windows from the bottom of the stack to the top.
	Windows() ([]Window, error)

	// WindowAt returns the window that a click at the point would reach, or zero for the background.
	WindowAt(point image.Point) (WindowID, error)

	// Hold runs fn while no other program can move, raise or focus a window, so that what fn checks
	// is still true when it acts. The desktop is frozen meanwhile: fn must not wait for a program.
	Hold(fn func() error) error

	// Drain waits until the window's program has handled the input sent so far. It returns the
	// context's error if the program stays busy.
	Drain(ctx context.Context, window WindowID) error
}

// WindowID identifies a top-level window for as long as it exists.
type WindowID uint64

// Window is a visible top-level window.
type Window struct {
	ID      WindowID
	PID     int    // Zero when unknown.
	Class   string // The name that the program gives its windows; never the title.
	Frame   image.Rectangle
	Opaque  []image.Rectangle // Parts through which nothing below can show.
	Focused bool              // Keys go here.
	Popup   bool              // A menu or tooltip, which may take input aimed anywhere.
}
