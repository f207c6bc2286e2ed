//go:build !linux

package native

import (
	"fmt"
	"runtime"

	"deskbridge/platform"
)

// Open fails: only Linux has a driver.
func Open() (platform.Desktop, error) {
	return nil, fmt.Errorf("%w: Deskbridge has no screen driver for %s", platform.ErrNoDesktop, runtime.GOOS)
}
