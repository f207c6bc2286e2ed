// Package native opens the drivers that fit this system and session. Open returns an error that
// wraps platform.ErrNoDesktop when there are none; Launcher works without a display.
package native
