//go:build !linux

package window

// reviveWebView leaves a web view that has died to Wails and the system.
func reviveWebView() {}
