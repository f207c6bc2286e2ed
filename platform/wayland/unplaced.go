//go:build linux

package wayland

import (
	"image"
	"slices"
	"strings"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
)

// unplaced knows windows only from their programs, through the accessibility bus.
type unplaced struct{ elements *atspi.Driver }

const errUnplaced platform.Refusal = "This desktop lets no program place, raise or close windows, so a single app takes keys only if it is a GTK program and has the focus already. " +
	"Its elements work without the focus, but they open no menus: use shortcuts."

// isDesktop reports whether a window is the desktop's own, and so no app: its shell, or a dialog in which it asks the person.
func isDesktop(w platform.Window) bool {
	return w.Class == "gnome-shell" || w.Class == "plasmashell" || strings.HasPrefix(w.Class, "xdg-desktop-portal")
}

func (u unplaced) list() (shown, hidden []platform.Window, err error) {
	shown = slices.DeleteFunc(u.elements.Windows(), isDesktop)
	claims := slices.DeleteFunc(slices.Clone(shown), func(w platform.Window) bool { return !w.Focused })
	for i := range shown { // While the focus moves, two can say that they have it.
		shown[i].Focused = shown[i].Focused && len(claims) == 1
	}
	return shown, nil, nil
}

func (u unplaced) Activate(id platform.WindowID) error {
	shown, _, err := u.list()
	if err != nil || slices.ContainsFunc(shown, func(w platform.Window) bool { return w.ID == id && w.Focused }) {
		return err
	}
	return errUnplaced
}

func (unplaced) Place(platform.WindowID, image.Rectangle) error  { return errUnplaced }
func (unplaced) Minimize(platform.WindowID) error                { return errUnplaced }
func (unplaced) Maximize(platform.WindowID) error                { return errUnplaced }
func (unplaced) CloseWindow(platform.WindowID) error             { return errUnplaced }
func (unplaced) KeyboardTaken() (bool, error)                    { return false, nil }
func (unplaced) WindowAt(image.Point) (platform.WindowID, error) { return 0, nil }
