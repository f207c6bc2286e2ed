//go:build linux

package wayland

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// lockers are the screen lockers of wlroots desktops. They tell no bus, and run only while the screen is locked.
var lockers = []string{"swaylock", "hyprlock", "gtklock", "waylock"}

// Locked implements [platform.Lock] for those. GNOME and KDE tell the session's buses.
func (d *Desktop) Locked() bool {
	if _, direct := d.access.(*wlroots); !direct {
		return false
	}
	processes, _ := os.ReadDir("/proc") // Without it, there is only what the buses say.
	return slices.ContainsFunc(processes, func(process os.DirEntry) bool {
		folder := "/proc/" + process.Name()
		var owner syscall.Stat_t
		if process.Name()[0] > '9' || syscall.Stat(folder, &owner) != nil || int(owner.Uid) != os.Getuid() {
			return false
		}
		name, _ := os.ReadFile(folder + "/comm")
		if !slices.Contains(lockers, strings.TrimSpace(string(name))) {
			return false
		}
		// One whose environment cannot be read may be this session's.
		environment, err := os.ReadFile(folder + "/environ")
		return os.IsPermission(err) || slices.Contains(strings.Split(string(environment), "\x00"), "WAYLAND_DISPLAY="+os.Getenv("WAYLAND_DISPLAY"))
	})
}

// lockPoll is how often lockers are looked for between actions, each of which looks too.
const lockPoll = time.Second

// WatchLock implements [platform.Lock].
func (d *Desktop) WatchLock(fn func()) {
	go func() {
		for was := false; ; {
			select {
			case <-d.closed:
				return
			case <-time.After(lockPoll):
			}
			now := d.Locked()
			if now && !was {
				fn()
			}
			was = now
		}
	}()
}
