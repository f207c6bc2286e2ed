// Package native opens the drivers that fit this system and session. Open returns an error that
// wraps platform.ErrNoDesktop when there are none; Launcher works without a display. Requirements
// tries what apps depend on, and Ask opens the system's place for allowing one of those.
package native

import (
	"strings"

	"deskbridge/platform"
)

func problem(err error) string {
	if err == nil {
		return ""
	}
	return strings.TrimPrefix(err.Error(), platform.ErrMissing.Error()+": ")
}
