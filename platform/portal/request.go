//go:build linux

package portal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"
)

const (
	service       = "org.freedesktop.portal.Desktop"
	path          = "/org/freedesktop/portal/desktop"
	remoteDesktop = "org.freedesktop.portal.RemoteDesktop"
	screenCast    = "org.freedesktop.portal.ScreenCast"
	shortcuts     = "org.freedesktop.portal.GlobalShortcuts"
	request       = "org.freedesktop.portal.Request"
	session       = "org.freedesktop.portal.Session"
)

// options are the named arguments, or results, of a request.
type options map[string]dbus.Variant

func optionsOf(values map[string]any) options {
	all := options{}
	for name, value := range values {
		all[name] = dbus.MakeVariant(value)
	}
	return all
}

func get[T any](from options, name string) (value T) {
	if variant, ok := from[name]; ok {
		_ = dbus.Store([]any{variant.Value()}, &value) // One of another type counts as missing.
	}
	return value
}

// number reads a property of the portal. It is zero if the portal lacks that interface.
func number(ctx context.Context, bus *dbus.Conn, kind, name string) (value uint32) {
	_ = bus.Object(service, path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, kind, name).Store(&value)
	return value
}

// listen passes on the portal's signals of one name and path. Any program can address a signal to
// us, so the sender is checked too.
func listen(ctx context.Context, bus *dbus.Conn, name string, from dbus.ObjectPath) (<-chan *dbus.Signal, error) {
	var owner string
	if err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Store(&owner); err != nil {
		return nil, err
	}
	all, wanted := make(chan *dbus.Signal, 16), make(chan *dbus.Signal, 1)
	bus.Signal(all)
	go func() {
		defer close(wanted)
		for signal := range all { // Until the connection is closed.
			if signal.Sender == owner && signal.Name == name && signal.Path == from {
				select {
				case wanted <- signal:
				default:
				}
			}
		}
	}()
	return wanted, bus.AddMatchSignalContext(ctx, dbus.WithMatchSender(service), dbus.WithMatchObjectPath(from))
}

var errDeclined = errors.New("the dialog was cancelled")

// ask makes a request, and waits for its response, which may be the person's.
func ask(ctx context.Context, bus *dbus.Conn, method string, named map[string]any, arguments ...any) (options, error) {
	token, all := "deskbridge"+rand.Text(), optionsOf(named)
	all["handle_token"] = dbus.MakeVariant(token)
	sender := strings.NewReplacer(":", "", ".", "_").Replace(bus.Names()[0])
	responses, err := listen(ctx, bus, request+".Response", dbus.ObjectPath(path+"/request/"+sender+"/"+token))
	if err == nil {
		err = bus.Object(service, path).CallWithContext(ctx, method, 0, append(arguments, all)...).Err
	}
	if err != nil {
		return nil, err
	}
	const granted, cancelled = 0, 1
	var (
		outcome uint32
		results map[string]dbus.Variant
	)
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case response, open := <-responses:
		switch {
		case !open:
			return nil, dbus.ErrClosed
		case dbus.Store(response.Body, &outcome, &results) != nil || outcome > cancelled:
			return nil, fmt.Errorf("the desktop turned down %s", method)
		case outcome != granted:
			return nil, errDeclined
		}
		return results, nil
	}
}

func createSession(ctx context.Context, bus *dbus.Conn, kind string) (dbus.ObjectPath, error) {
	results, err := ask(ctx, bus, kind+".CreateSession", map[string]any{"session_handle_token": "deskbridge" + rand.Text()})
	return dbus.ObjectPath(get[string](results, "session_handle")), err
}
