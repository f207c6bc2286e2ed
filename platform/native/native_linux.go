package native

import (
	"context"
	"errors"
	"os"
	"slices"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
	"deskbridge/platform/freedesktop"
	"deskbridge/platform/portal"
	"deskbridge/platform/tesseract"
	"deskbridge/platform/wayland"
	"deskbridge/platform/x11"
)

var launcher freedesktop.Launcher

// Launcher returns the installed applications.
func Launcher() platform.Launcher { return &launcher }

// sharer has the portal's session, which all of this process's drivers use.
var sharer portal.Sharer

// IsWayland goes by the session's own word first. XWayland is never used: it shows only some of a
// desktop's windows, and none of the person's input to the rest.
func IsWayland() bool {
	kind := os.Getenv("XDG_SESSION_TYPE")
	return kind == "wayland" || kind != "x11" && os.Getenv("WAYLAND_DISPLAY") != ""
}

// Open connects to the session's compositor, or to the X server named by DISPLAY.
func Open() (session platform.Session, err error) {
	d := &desktop{}
	session = platform.Session{Desktop: d, Elements: &d.elements, Launcher: Launcher(), Notifier: freedesktop.Notifier{}, TextReader: tesseract.Reader{}}
	if IsWayland() {
		var compositor *wayland.Desktop
		compositor, err = wayland.Open(wayland.Parts{Elements: &d.elements, Launcher: &launcher, Sharer: &sharer})
		d.Desktop, session.Desktop = compositor, limited{d, compositor}
	} else {
		d.Desktop, err = x11.Open(os.Getenv("DISPLAY"))
	}
	if err != nil {
		return platform.Session{}, err
	}
	return session, nil
}

type limited struct {
	*desktop
	platform.Limited
}

// Limits returns those of the session, and none if it cannot be opened.
func Limits() platform.Limits {
	if !IsWayland() {
		return platform.Limits{}
	}
	session, err := Open()
	if err != nil {
		return platform.Limits{}
	}
	defer session.Close()
	return session.Limits()
}

// Share has the desktop's dialog ask the person for the screen and input, unless they are allowed
// already. It does not wait. Call it only for a session whose Limits say that sharing is missing.
func Share(follow platform.Sharing) { sharer.Share(follow) }

// AwaitSharing shares if the session needs that, and returns once the person has answered.
func AwaitSharing(ctx context.Context, session platform.Session) error {
	if session.Limits().Sharing == "" {
		return nil
	}
	return sharer.Await(ctx)
}

// Unshare gives that up.
func Unshare() { sharer.Unshare() }

// Requirements tries each thing that apps depend on. Only the portal asks for a permission.
func Requirements() []platform.Requirement {
	session, displayErr := Open()
	all := withoutPermissions(displayErr, new(atspi.Driver).CheckElements(), tesseract.Check())
	if displayErr != nil {
		return all
	}
	defer session.Close()
	if remote, _ := sharer.Remote(); remote != nil || session.Limits().Sharing != "" {
		all = slices.Insert(all, 1, platform.Requirement{
			Name: platform.SharingRequirement, Problem: session.Limits().Sharing, Optional: true, CanAsk: true,
			Purpose: "To see the whole screen, and to use the pointer and keyboard.",
		})
	}
	return all
}

// Ask has nothing to open on Linux; see Share.
func Ask(string) error { return errors.ErrUnsupported }

// desktop adds to the display server what the session's buses know.
type desktop struct {
	platform.Desktop
	elements atspi.Driver
	lock     *freedesktop.ScreenLock
}

func (d *desktop) WatchLock(fn func()) {
	d.Desktop.WatchLock(fn)
	d.lock = freedesktop.WatchLock(fn)
}

func (d *desktop) Locked() bool {
	return d.lock != nil && d.lock.Locked() || d.Desktop.Locked()
}

func (d *desktop) Close() {
	d.Desktop.Close()
	d.elements.Close()
	if d.lock != nil {
		d.lock.Close()
	}
}
