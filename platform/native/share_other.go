//go:build !linux

package native

import (
	"context"

	"deskbridge/platform"
)

// Limits returns none.
func Limits() platform.Limits { return platform.Limits{} }

// Share does nothing: this system has no dialog for each session.
func Share(platform.Sharing) {}

// AwaitSharing has nothing to wait for.
func AwaitSharing(context.Context, platform.Session) error { return nil }

// Unshare does nothing either.
func Unshare() {}
