//go:build !linux && !windows

package native

import (
	"errors"
	"fmt"
	"runtime"

	"deskbridge/platform"
)

// Open fails: only Linux has drivers.
func Open() (platform.Session, error) {
	return platform.Session{}, fmt.Errorf("%w: Deskbridge has no screen driver for %s", platform.ErrNoDesktop, runtime.GOOS)
}

// Requirements names the missing driver.
func Requirements() []platform.Requirement {
	_, err := Open()
	return []platform.Requirement{{Name: "Display", Purpose: "To see and operate apps.", Problem: fmt.Sprint(err)}}
}

// Launcher knows no application.
func Launcher() platform.Launcher { return noApps{} }

type noApps struct{}

func (noApps) Installed() []platform.App             { return nil }
func (noApps) Identify(platform.Window) platform.App { return platform.App{} }
func (noApps) Icon(string) string                    { return "" }
func (noApps) Launch(string, []string) error         { return errors.ErrUnsupported }

// Ask has nothing to open.
func Ask(string) error { return errors.ErrUnsupported }
