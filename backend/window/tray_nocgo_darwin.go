//go:build !cgo

package window

// tray lets the package be type-checked for macOS on other systems. The app itself needs cgo there.
type tray struct{}

func (*tray) open(trayActions) {}
func (*tray) follow(Headline)  {}
func (*tray) close()           {}
