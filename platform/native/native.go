// Package native opens the driver that fits this system and session. Open returns an error that
// wraps platform.ErrNoDesktop when there is none.
package native
