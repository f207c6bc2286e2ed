package win32

import (
	"slices"

	"deskbridge/platform"
)

// look is what a window's kind is told from.
type look struct {
	class           string
	style, extended uint32
}

// Window styles, and extended ones.
const (
	styleCaption = 0x00c00000

	extendedTransparent   = 0x00000020
	extendedTool          = 0x00000080
	extendedLayered       = 0x00080000
	extendedNoRedirection = 0x00200000
	extendedNoActivation  = 0x08000000
)

// furniture is the desktop, the taskbar and the like. Explorer draws them, but they are not part of
// what a person allows when they allow File Explorer.
var furniture = []string{
	"Progman", "WorkerW", "Shell_TrayWnd", "Shell_SecondaryTrayWnd", "NotifyIconOverflowWindow", "TopLevelWindowForOverflowXamlIsland",
	"XamlExplorerHostIslandWindow", "MultitaskingViewFrame", "TaskListThumbnailWnd", "Windows.UI.Core.CoreWindow", "tooltips_class32", "SysShadow",
}

func (l look) kind() platform.WindowKind {
	const menu = "#32768"
	switch {
	case slices.Contains(furniture, l.class) || l.extended&extendedTransparent != 0 && l.extended&extendedLayered != 0:
		return platform.Overlay
	case l.class == menu || l.style&styleCaption != styleCaption && l.extended&(extendedTool|extendedNoActivation) != 0:
		return platform.Popup
	default:
		return platform.Normal
	}
}

// standsAlone reports whether the window is no part of its owner. One process draws the frames of
// all Store apps, so sharing a process says nothing about those.
func (l look) standsAlone() bool { return l.class == "ApplicationFrameWindow" }

// isShell reports whether a window of that application is furniture whose class is not listed.
// File Explorer's own windows have captions, except in full screen.
func (l look) isShell(appID string) bool {
	return appID == explorer && l.style&styleCaption != styleCaption && l.class != "CabinetWClass"
}

// solid reports whether nothing can show through the window, its rounded corners aside.
func (l look) solid() bool {
	return l.kind() == platform.Normal && l.style&styleCaption == styleCaption && l.extended&(extendedLayered|extendedNoRedirection) == 0
}
