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
	displays, err := d.Displays()
	if err != nil {
		return false
	}
	windows, _ := d.Windows()
	if !slices.ContainsFunc(windows, func(w platform.Window) bool { return w.Kind == platform.Popup && displays[0].Bounds.In(w.Frame) }) {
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
	if locked := d.locked.Load(); locked != nil && event.OverrideRedirect {
		time.AfterFunc(lockerDelay, func() {
			if d.Locked() {
				(*locked)()
			}
		})
	}
}
