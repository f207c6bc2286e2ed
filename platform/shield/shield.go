//go:build linux

// Package shield keeps agents from Deskbridge's windows on desktops that do not say where a window
// is. Each process with a window calls [Offer]. A driver then has all of them ignore input while it
// sends some, through [Windows.Deafen], and show nothing while it captures, through [Windows.Veil].
//
// Any program of the session may ask for either, since both only take away, and both lapse.
package shield

import (
	"context"
	"errors"
	"slices"
	"time"

	"deskbridge/platform"

	"github.com/godbus/dbus/v5"
)

// Every window's process queues for the name.
const name, path = "app.deskbridge.Shield", "/app/deskbridge/Shield"

// Reach is how input could get to a window.
type Reach struct {
	Focused, Hovered bool
	Ignored          bool // It has dropped a press since Deafen.
}

// Window is the part of a process that has windows. Each method first handles all that the compositor has sent.
type Window interface {
	// Deafen has all input ignored until shortly after Listen, or for Lapse.
	Deafen() Reach
	Listen() Reach

	// Veil returns once the compositor has blank pixels for each window, or has shown that it is not
	// drawing that window.
	Veil()
	// Unveil reports whether that held: no window that was not being drawn has been drawn since.
	Unveil() (held bool)
}

// Lapse is how long a window waits for Listen or Unveil.
const Lapse = 15 * time.Second

// Offer makes this process's windows known. Call it before any is shown.
func Offer(bus *dbus.Conn, w Window) error {
	err := bus.ExportMethodTable(map[string]any{
		"Deafen": func() (Reach, *dbus.Error) { return w.Deafen(), nil },
		"Listen": func() (Reach, *dbus.Error) { return w.Listen(), nil },
		"Veil":   func() (bool, *dbus.Error) { w.Veil(); return true, nil },
		"Unveil": func() (bool, *dbus.Error) { return w.Unveil(), nil },
	}, path, name)
	if err == nil {
		_, err = bus.RequestName(name, 0)
	}
	return err
}

// Windows are those of every Deskbridge on a session bus.
type Windows struct{ Bus *dbus.Conn }

// answerLimit is how long they get, together.
const answerLimit = 5 * time.Second

const errSilent platform.Refusal = "Deskbridge's own window does not answer, so it cannot be kept from agents. Try again, or ask the person to restart it."

func isNamed(err error, name string) bool {
	failure, ok := errors.AsType[dbus.Error](err)
	return ok && failure.Name == "org.freedesktop.DBus.Error."+name
}

func askAll[T any](bus *dbus.Conn, method string) (answers []T, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	var owners []string
	if err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListQueuedOwners", 0, name).Store(&owners); err != nil && !isNamed(err, "NameHasNoOwner") {
		return nil, errSilent
	}
	answers = make([]T, len(owners))
	for i, owner := range owners {
		if bus.Object(owner, path).CallWithContext(ctx, name+"."+method, 0).Store(&answers[i]) != nil {
			err = errSilent
		}
	}
	return answers, err
}

func (w Windows) reach(method string) (all Reach, err error) {
	answers, err := askAll[Reach](w.Bus, method)
	for _, r := range answers {
		all = Reach{all.Focused || r.Focused, all.Hovered || r.Hovered, all.Ignored || r.Ignored}
	}
	return all, err
}

// Deafen calls send while the windows ignore input, and returns how they can be reached after that.
func (w Windows) Deafen(send func(Reach) error) (Reach, error) {
	before, err := w.reach("Deafen")
	if err != nil {
		go w.reach("Listen") //nolint:errcheck // The one that is silent is not waited for again.
		return Reach{}, err
	}
	err = send(before)
	after, silent := w.reach("Listen")
	if err == nil && silent != nil { // No refusal, since something was sent.
		err = errors.New("its own window has stopped answering")
	}
	return after, err
}

// maxVeils is how often a picture is taken while windows come and go.
const maxVeils = 3

// Veil calls capture while the windows are blank, until that is known to have held. It must take
// a frame that is painted after it is called.
func (w Windows) Veil(capture func() error) error {
	for range maxVeils {
		if _, err := askAll[bool](w.Bus, "Veil"); err != nil {
			go askAll[bool](w.Bus, "Unveil") //nolint:errcheck // As in Deafen.
			return err
		}
		err := capture()
		held, silent := askAll[bool](w.Bus, "Unveil")
		if err != nil || silent == nil && !slices.Contains(held, false) {
			return err
		}
	}
	return platform.Refusal("Deskbridge's own window could not be kept out of the picture. Try again.")
}
