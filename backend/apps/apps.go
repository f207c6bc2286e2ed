// Package apps observes and operates applications through a platform driver. It holds what is the
// same on every system: states, coordinates, masking, settling, and yielding to the person.
//
// [New] wraps a driver. Each exported method of [Apps] is one action of the catalogue.
package apps

import (
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/imaging"
	"deskbridge/platform"
)

// Apps is the capability. Input methods must not overlap; the rest may run beside them.
type Apps struct {
	desktop platform.Desktop
	picture imaging.Options
	states  states

	camera  sync.Mutex // Guards the driver's pixels and the encoder.
	encoder imaging.Encoder

	personActed atomic.Pointer[time.Time]
	copied      copied
}

// New starts to watch the person's input, and calls atCorner whenever their pointer reaches the corner.
func New(desktop platform.Desktop, picture imaging.Options, atCorner func()) (*Apps, error) {
	a := &Apps{desktop: desktop, picture: picture}
	a.personActed.Store(&time.Time{})
	err := desktop.WatchPerson(func(event platform.PersonEvent) {
		if event.AtCorner {
			atCorner()
		}
		a.personActed.Store(&event.Time)
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", platform.ErrNoDesktop, err)
	}
	return a, nil
}

var primaryScreen = action.App{ID: action.PrimaryScreen, Name: "Primary Screen", Running: true}

// List describes the caller's granted apps, sorted by id.
func (a *Apps) List(call action.Call, _ action.None) ([]action.App, error) {
	var list []action.App
	for _, id := range slices.Sorted(slices.Values(call.Apps)) {
		if id == action.PrimaryScreen {
			list = append(list, primaryScreen)
		} else {
			list = append(list, action.App{ID: id, Name: id})
		}
	}
	return list, nil
}

// Describe returns the displays and the pointer.
func (a *Apps) Describe() (*action.Desktop, error) {
	// A visit to the corner that has happened must show in the status that this is part of.
	if err := a.desktop.SyncPerson(); err != nil {
		return nil, err
	}
	displays, err := a.desktop.Displays()
	if err != nil {
		return nil, err
	}
	pointer, _, err := a.desktop.Pointer()
	if err != nil {
		return nil, err
	}
	return &action.Desktop{Displays: displays, Pointer: pointer}, nil
}

// locate returns where an app is now, and the primary display.
func (a *Apps) locate(app string) (image.Rectangle, platform.Display, error) {
	if app != action.PrimaryScreen {
		return image.Rectangle{}, platform.Display{}, action.Errorf(action.Unavailable,
			"Single apps cannot be observed on this computer. Use the app %s.", action.PrimaryScreen)
	}
	displays, err := a.desktop.Displays()
	if err != nil {
		return image.Rectangle{}, platform.Display{}, err
	}
	return displays[0].Bounds, displays[0], nil
}
