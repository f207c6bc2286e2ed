package native

import (
	"errors"

	"deskbridge/platform"
	"deskbridge/platform/win32"
)

var launcher win32.Launcher

// Launcher returns the installed applications.
func Launcher() platform.Launcher { return &launcher }

// Open joins the desktop of this session.
func Open() (platform.Session, error) {
	d, err := win32.Open()
	if err != nil {
		return platform.Session{}, err
	}
	return platform.Session{Desktop: d, Elements: d, Launcher: Launcher(), Notifier: d, TextReader: d}, nil
}

// Requirements tries each thing that apps depend on. Windows asks for no permission.
func Requirements() []platform.Requirement {
	session, displayErr := Open()
	elementsErr := displayErr
	if displayErr == nil {
		elementsErr = session.CheckElements()
		session.Close()
	}
	return withoutPermissions(displayErr, elementsErr, win32.CheckOCR())
}

// Ask has nothing to open on Windows.
func Ask(string) error { return errors.ErrUnsupported }
