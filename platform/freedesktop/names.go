//go:build linux

package freedesktop

import (
	"context"
	"slices"

	"github.com/godbus/dbus/v5"
)

// BusNames lists the names that are owned on a bus, or none if it does not answer.
func BusNames(ctx context.Context, bus *dbus.Conn) (names []string) {
	_ = bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListNames", 0).Store(&names)
	slices.Sort(names)
	return names
}

// AppOnBus returns the id of an installed application whose name on the session bus a process owns,
// or "". On Wayland, GTK 3 gives its windows only the program's name.
func (l *Launcher) AppOnBus(ctx context.Context, bus *dbus.Conn, pid int) string {
	entries := l.current()
	for _, name := range BusNames(ctx, bus) {
		var owner int
		if _, installed := entries[name]; installed &&
			bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&owner) == nil && owner == pid {
			return name
		}
	}
	return ""
}
