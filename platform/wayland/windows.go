//go:build linux

package wayland

import (
	"context"
	"image"
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
)

// manager is one way to a compositor's windows.
type manager interface {
	list() (shown, hidden []platform.Window, err error)

	Activate(platform.WindowID) error
	Place(platform.WindowID, image.Rectangle) error
	Minimize(platform.WindowID) error
	Maximize(platform.WindowID) error
	CloseWindow(platform.WindowID) error
	KeyboardTaken() (bool, error)
	WindowAt(image.Point) (platform.WindowID, error)
}

// Windows implements [platform.Windows]. Panels and notifications are not listed, nor are menus under sway.
func (d *Desktop) Windows() ([]platform.Window, error) {
	shown, _, err := d.list()
	return d.identify(shown), err
}

// HiddenWindows implements [platform.Windows].
func (d *Desktop) HiddenWindows() ([]platform.Window, error) {
	_, hidden, err := d.list()
	return d.identify(hidden), err
}

// appIDs remembers what the session bus has said of each window's program.
type appIDs struct {
	mu       sync.Mutex
	byWindow map[[2]uint64]string // By handle and process.
}

// maxAppIDs is how many are kept before all are forgotten.
const maxAppIDs = 1024

func (d *Desktop) identify(windows []platform.Window) []platform.Window {
	const askLimit = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), askLimit)
	defer cancel()
	known := &d.appIDs
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.byWindow == nil || len(known.byWindow) > maxAppIDs {
		known.byWindow = map[[2]uint64]string{}
	}
	for i, window := range windows {
		key := [2]uint64{window.Handle, uint64(window.PID)}
		id, asked := known.byWindow[key]
		if !asked && window.AppID == "" {
			if id = d.parts.Launcher.AppOnBus(ctx, d.bus, window.PID); ctx.Err() == nil {
				known.byWindow[key] = id
			}
		}
		if window.AppID == "" {
			windows[i].AppID = id
		}
	}
	return windows
}

// Hold implements [platform.Windows] as far as it can: no compositor holds still for a program.
func (d *Desktop) Hold(fn func() error) error {
	d.hold.Lock()
	defer d.hold.Unlock()
	return fn()
}

// eventPace is the time for each event that a program gets if it cannot be asked. One that falls far
// behind is cut off by the compositor.
const eventPace = 250 * time.Microsecond

// Drain implements [platform.Windows] over the accessibility bus. Zero stands for the window with the focus.
func (d *Desktop) Drain(ctx context.Context, id platform.WindowID) error {
	windows, _, err := d.list()
	if err != nil {
		return err
	}
	events, asked := int(d.input.unread.Swap(0)), false
	if index := slices.IndexFunc(windows, func(w platform.Window) bool { return w.ID == id || id == 0 && w.Focused }); index >= 0 {
		if asked, err = d.parts.Elements.Ping(ctx, windows[index].PID, events+1); err != nil {
			return err
		}
	}
	if !asked {
		sleep(ctx, time.Duration(events)*eventPace)
	}
	d.person.listen(ctx)
	return ctx.Err()
}
