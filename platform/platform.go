// Package platform declares what Deskbridge needs from a graphical session.
//
// A driver implements [Desktop] with system calls and takes no decisions: who may act, where and
// when is settled by its caller. Package native opens the driver for this system, and package
// contract holds the checks that every driver must pass.
//
// Coordinates are logical points of the whole desktop. They may be negative.
package platform

import (
	"context"
	"errors"
	"fmt"
	"image"
)

// Desktop is one connection to a graphical session. It is safe for concurrent use, except where a
// method says otherwise.
type Desktop interface {
	Screen
	Windows
	Input
	Clipboard
	Lock

	// Claim makes this process the only Deskbridge of the session until Close. The holder text is
	// shown to a later claimant, which gets a *ClaimedError.
	Claim(holder string) error

	// Close releases every key and button that the driver holds, and ends the connection.
	Close()
}

// Session is all that one system offers for a graphical session.
type Session struct {
	Desktop
	Elements
	Launcher
	Notifier
	TextReader
}

// Lock tells whether the screen is locked.
type Lock interface {
	Locked() bool

	// WatchLock has fn called each time the screen locks. Call it once.
	WatchLock(fn func())
}

// Clipboard is the session's clipboard.
type Clipboard interface {
	// ClipboardSerial returns a number that differs after each copy.
	ClipboardSerial() (uint64, error)

	// SelectionOwner returns the process whose selected text a middle click would paste, or zero.
	SelectionOwner() (pid int, err error)

	// ReadClipboard returns its text as UTF-8, or none if it holds something else. It may stop once it
	// has more than limit bytes. It returns ErrConcealed for what a password manager has marked.
	ReadClipboard(ctx context.Context, limit int) ([]byte, error)

	WriteClipboard(text string) error
}

// ErrConcealed means that the clipboard holds a secret.
var ErrConcealed = errors.New("the clipboard holds a secret")

// Notifier shows notifications.
type Notifier interface {
	// Notify shows plain text.
	Notify(ctx context.Context, title, body string) error
}

// TextReader recognises text in pixels.
type TextReader interface {
	// ReadText returns the words in reading order.
	ReadText(ctx context.Context, pixels Pixels) ([]Word, error)
}

// Word is a recognised word.
type Word struct {
	Text       string
	Bounds     image.Rectangle // In pixels.
	Line       int             // Counted from zero.
	Confidence int             // 0 to 100.
}

// Requirement is something that the person may have to allow or install.
type Requirement struct {
	Name     string `json:"name"`
	Purpose  string `json:"purpose"`           // What does not work without it.
	Problem  string `json:"problem,omitempty"` // What is wrong and what to do; empty when it is met.
	Optional bool   `json:"optional"`          // Apps can be used without it.
	CanAsk   bool   `json:"canAsk"`            // The system has a place for allowing it, which native.Ask opens.
}

// ErrMissing is wrapped when this system lacks a part that Deskbridge can do without.
var ErrMissing = errors.New("not available")

// ErrNoDesktop is wrapped by the error of a driver that has no session to open.
var ErrNoDesktop = errors.New("no usable display")

// ErrSecureDesktop means that the system shows a screen that no program may see or operate.
var ErrSecureDesktop = errors.New("the secure desktop is in front")

// ClaimedError reports that another Deskbridge holds the graphical session.
type ClaimedError struct{ Holder string }

func (e *ClaimedError) Error() string {
	return fmt.Sprintf("this graphical session is held by %s; stop that one first", e.Holder)
}
