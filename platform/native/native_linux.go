package native

import (
	"fmt"
	"os"

	"deskbridge/platform"
	"deskbridge/platform/x11"
)

// Open connects to the X server named by DISPLAY.
func Open() (platform.Desktop, error) {
	// XWayland shows only some of a Wayland desktop's windows, and none of the person's input to the rest.
	if os.Getenv("XDG_SESSION_TYPE") == "wayland" {
		return nil, fmt.Errorf("%w: this is a Wayland session; log in to an X11 (Xorg) session instead", platform.ErrNoDesktop)
	}
	desktop, err := x11.Open(os.Getenv("DISPLAY"))
	if err != nil {
		return nil, err
	}
	return desktop, nil
}
