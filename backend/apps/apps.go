// Package apps observes and operates applications through the platform's drivers. It holds what is
// the same on every system: which window is whose, states and their staleness, coordinates, masking,
// settling, and yielding to the person.
//
// [New] wraps a session. Each exported method of [Apps] is one action of the catalogue.
package apps

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/imaging"
	"deskbridge/platform"

	"golang.org/x/time/rate"
)

// Options configure the capability.
type Options struct {
	Picture     imaging.Options
	Environment []string // Of launched applications.
	AtCorner    func()   // Called when the person's pointer reaches the corner.
	StopKeys    func()   // Called when the person presses the Stop shortcut.
	Locked      func()   // Called when the screen locks.
}

// Apps is the capability. Input methods must not overlap; the rest may run beside them.
type Apps struct {
	desktop platform.Session
	options Options
	states  states

	camera   sync.Mutex // Guards the driver's pixels.
	encoding sync.Mutex
	encoder  imaging.Encoder

	personActed atomic.Pointer[time.Time]
	doubted     atomic.Pointer[platform.WindowID] // Where the whole screen's keys may not go before a click.
	copied      copied
	notices     *rate.Limiter
}

// New starts to watch the person's input and the screen lock.
func New(desktop platform.Session, options Options) (*Apps, error) {
	a := &Apps{desktop: desktop, options: options, notices: rate.NewLimiter(rate.Every(noticeInterval), noticeBurst)}
	a.personActed.Store(&time.Time{})
	err := desktop.WatchPerson(func(event platform.PersonEvent) {
		if event.AtCorner {
			options.AtCorner()
		}
		if event.StopKeys {
			options.StopKeys()
		}
		a.personActed.Store(&event.Time)
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", platform.ErrNoDesktop, err)
	}
	desktop.WatchLock(options.Locked)
	return a, nil
}

// Prepare asks programs to offer their elements, if any of the granted apps could have some.
func (a *Apps) Prepare(granted []string) {
	if slices.ContainsFunc(granted, func(id string) bool { return id != action.PrimaryScreen }) {
		a.desktop.Announce()
	}
}

var primaryScreen = action.App{ID: action.PrimaryScreen, Name: "Primary Screen", Running: true}

// List describes the caller's granted apps, sorted by id.
func (a *Apps) List(call action.Call, _ action.None) ([]action.App, error) {
	running, err := Running(a.desktop)
	list := []action.App{}
	for _, id := range slices.Sorted(slices.Values(call.Apps)) {
		app := action.App{ID: id, Name: id}
		if index := slices.IndexFunc(running, func(r platform.App) bool { return r.ID == id }); index >= 0 {
			app.Name, app.Running = running[index].Name, true
		} else if id == action.PrimaryScreen {
			app = primaryScreen
		}
		list = append(list, app)
	}
	return list, err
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
	return &action.Desktop{Displays: displays, Pointer: pointer, Limits: a.desktop.Limits()}, nil
}

// Monitors is Describe in the catalogue's terms.
func (a *Apps) Monitors(action.Call, action.None) (action.Monitors, error) {
	desktop, err := a.Describe()
	if err != nil {
		return action.Monitors{}, err
	}
	list := action.Monitors{Count: len(desktop.Displays), PointerX: desktop.Pointer.X, PointerY: desktop.Pointer.Y}
	for i, d := range desktop.Displays {
		list.Monitors = append(list.Monitors, action.Monitor{ID: d.ID, Name: d.Name, IsPrimary: i == 0, Box: action.BoxOf(d.Bounds), ScaleFactor: cmp.Or(d.Zoom, d.Scale)})
	}
	return list, nil
}
