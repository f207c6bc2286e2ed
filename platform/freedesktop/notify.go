//go:build linux

package freedesktop

import (
	"context"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

// Notifier implements [platform.Notifier] through the desktop's notification service.
type Notifier struct{}

var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Notify implements [platform.Notifier].
func (Notifier) Notify(ctx context.Context, title, body string) error {
	const name, defaultLife = "org.freedesktop.Notifications", int32(-1)
	bus, err := SessionBus()
	if err != nil {
		return err
	}
	defer bus.Close()
	service := bus.Object(name, "/org/freedesktop/Notifications")
	var abilities []string
	if err := service.CallWithContext(ctx, name+".GetCapabilities", 0).Store(&abilities); err != nil {
		return err
	}
	if slices.Contains(abilities, "body-markup") {
		body = escapeMarkup.Replace(body)
	}
	return service.CallWithContext(ctx, name+".Notify", 0, "Deskbridge", uint32(0), "", title, body, []string{}, map[string]dbus.Variant{}, defaultLife).Err
}
