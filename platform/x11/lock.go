//go:build linux

package x11

import (
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskbridge/platform"
)

// Locked implements [platform.Lock] for lockers that tell nobody, such as i3lock and slock: an
// unmanaged window covers the primary display, and the keyboard is taken.
func (d *Desktop) Locked() bool {
	d.lockCheck.Lock()
	defer d.lockCheck.Unlock()
	if d.noPopups.Swap(true) {
		return false
	}
	displays, displaysErr := d.Displays()
	windows, windowsErr := d.Windows()
	if displaysErr != nil || windowsErr != nil || slices.ContainsFunc(windows, func(w platform.Window) bool { return w.Kind == platform.Popup }) {
		d.noPopups.Store(false)
	}
	if displaysErr != nil || !slices.ContainsFunc(windows, func(w platform.Window) bool { return w.Kind == platform.Popup && displays[0].Bounds.In(w.Frame) }) {
		return false
	}
	taken, _ := d.KeyboardTaken()
	return taken
}

// WatchLock implements [platform.Lock].
func (d *Desktop) WatchLock(fn func()) { d.locked.Store(&fn) }

// lockerDelay is how long a locker gets to take the keyboard after it has shown its window.
const lockerDelay = 500 * time.Millisecond

func (d *Desktop) noteMapped(event xproto.MapNotifyEvent) {
	if !event.OverrideRedirect {
		return
	}
	d.noPopups.Store(false)
	if locked := d.locked.Load(); locked != nil {
		time.AfterFunc(lockerDelay, func() {
			if d.Locked() {
				(*locked)()
			}
		})
	}
}
