package native

import (
	"errors"
	"fmt"
	"os"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
	"deskbridge/platform/freedesktop"
	"deskbridge/platform/tesseract"
	"deskbridge/platform/x11"
)

var launcher freedesktop.Launcher

// Launcher returns the installed applications.
func Launcher() platform.Launcher { return &launcher }

// Open connects to the X server named by DISPLAY.
func Open() (platform.Session, error) {
	// XWayland shows only some of a Wayland desktop's windows, and none of the person's input to the rest.
	if os.Getenv("XDG_SESSION_TYPE") == "wayland" {
		return platform.Session{}, fmt.Errorf("%w: this is a Wayland session; log in to an X11 (Xorg) session instead", platform.ErrNoDesktop)
	}
	server, err := x11.Open(os.Getenv("DISPLAY"))
	if err != nil {
		return platform.Session{}, err
	}
	d := &desktop{Desktop: server}
	return platform.Session{Desktop: d, Elements: &d.elements, Launcher: Launcher(), Notifier: freedesktop.Notifier{}, TextReader: tesseract.Reader{}}, nil
}

// Requirements tries each thing that apps depend on. X11 asks for no permission.
func Requirements() []platform.Requirement {
	session, displayErr := Open()
	if displayErr == nil {
		session.Close()
	}
	return withoutPermissions(displayErr, new(atspi.Driver).CheckElements(), tesseract.Check())
}

// Ask has nothing to open on Linux.
func Ask(string) error { return errors.ErrUnsupported }

// desktop adds to the X server what the session's buses know.
type desktop struct {
	*x11.Desktop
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
