// Package platform declares what Deskbridge needs from a graphical session.
//
// A driver implements [Desktop] with system calls and takes no decisions: who may act, where and
// when is settled by its caller. Package native opens the driver for this system, and package
// platformtest holds the contract that every driver must pass.
//
// Coordinates are logical points of the whole desktop. They may be negative.
package platform

import (
	"errors"
	"fmt"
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
}

// Lock tells whether the screen is locked.
type Lock interface {
	Locked() bool

	// WatchLock has fn called each time the screen locks. Call it once.
	WatchLock(fn func())
}

// Clipboard tells when the clipboard changes, without reading it.
type Clipboard interface {
	// ClipboardSerial returns a number that differs after each copy.
	ClipboardSerial() (uint64, error)

	// SelectionOwner returns the process whose selected text a middle click would paste, or zero.
	SelectionOwner() (pid int, err error)
}

// ErrNoDesktop is wrapped by the error of a driver that has no session to open.
var ErrNoDesktop = errors.New("no usable display")

// ClaimedError reports that another Deskbridge holds the graphical session.
type ClaimedError struct{ Holder string }

func (e *ClaimedError) Error() string {
	return fmt.Sprintf("this graphical session is held by %s; stop that one first", e.Holder)
}
