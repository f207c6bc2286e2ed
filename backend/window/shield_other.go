//go:build !linux

package window

// offerShield has nothing to do where drivers are told where each window is.
func offerShield() error { return nil }
