package win32

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"deskbridge/platform"

	"golang.org/x/sys/windows"
)

// setAwareness, from Windows 10 version 1703, is the newest function that the driver needs.
const setAwareness = "SetProcessDpiAwarenessContext"

// The awareness must be set before the process has any window. It fails if a manifest has set it.
func init() {
	const perMonitorV2 = -4
	if user32.has(setAwareness) {
		user32.call(setAwareness, perMonitorV2)
	}
}

// followsMonitors reports whether Windows leaves the scaling to a thread or window of this context.
func followsMonitors(awareness uintptr) bool {
	const perMonitorAware = 2
	return user32.number("GetAwarenessFromDpiAwarenessContext", awareness) == perMonitorAware
}

// Desktop implements [platform.Desktop], [platform.Elements], [platform.Notifier] and [platform.TextReader].
type Desktop struct {
	automation

	mark   uint32 // Carried by each event that this instance sends.
	person person

	holding sync.Mutex
	checked atomic.Pointer[targets] // Set during a Hold.

	mu      sync.Mutex
	pressed platform.Button
	closers []func()
}

// Open checks that this process can see the interactive desktop, in true pixels.
func Open() (*Desktop, error) {
	const flagsOfObject, visible = 1, 1
	if !user32.has(setAwareness) {
		return nil, fmt.Errorf("%w: using apps takes Windows 10 version 1703 or later", platform.ErrNoDesktop)
	}
	var station struct{ inherit, reserved, flags uint32 }
	if !user32.is("GetUserObjectInformationW", user32.call("GetProcessWindowStation"), flagsOfObject, &station, unsafe.Sizeof(station), 0) || station.flags&visible == 0 {
		return nil, fmt.Errorf("%w: this is a service or an SSH session; start Deskbridge from the desktop", platform.ErrNoDesktop)
	}
	if !followsMonitors(user32.call("GetThreadDpiAwarenessContext")) {
		return nil, fmt.Errorf("%w: Windows scales this program, so clicks would miss; remove the high DPI override on the Compatibility tab of its properties", platform.ErrNoDesktop)
	}
	return &Desktop{mark: 1<<30 | rand.Uint32N(1<<30)}, nil
}

func (d *Desktop) atClose(fn func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closers = append(d.closers, fn)
}

// Close implements [platform.Desktop].
func (d *Desktop) Close() {
	_ = d.Release() // Nothing more can be done about it.
	d.mu.Lock()
	closers := d.closers
	d.closers = nil
	d.mu.Unlock()
	for _, fn := range closers {
		fn()
	}
	d.disconnect()
}

// Claim implements [platform.Desktop], with named memory that the system drops when its holder ends.
func (d *Desktop) Claim(holder string) error {
	const size = 1024
	memory, existed := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_READWRITE, 0, size, windows.StringToUTF16Ptr(`Local\deskbridge-holder`))
	if errors.Is(existed, windows.ERROR_ACCESS_DENIED) {
		return &platform.ClaimedError{Holder: "a Deskbridge that runs as administrator"}
	} else if memory == 0 {
		return existed
	}
	drop := func() { _ = windows.CloseHandle(memory) }
	view, err := windows.MapViewOfFile(memory, windows.FILE_MAP_WRITE, 0, 0, size)
	if err != nil {
		drop()
		return err
	}
	defer windows.UnmapViewOfFile(view) //nolint:errcheck // It was just mapped.
	var text [size]byte
	if existed != nil {
		ntdll.call("RtlMoveMemory", &text, view, size)
		drop()
		return &platform.ClaimedError{Holder: windows.ByteSliceToString(text[:])}
	}
	copy(text[:], holder)
	ntdll.call("RtlMoveMemory", view, &text, size)
	d.atClose(drop)
	return nil
}

// Locked implements [platform.Lock]. A remote session that no one is connected to counts as locked.
func (d *Desktop) Locked() bool {
	const currentServer, currentSession, sessionInfoEx, locked = 0, -1, 25, 0
	var (
		info *struct{ level, _, session, state, flags uint32 } // The start of a WTSINFOEXW.
		size uint32
	)
	if !wtsapi32.is("WTSQuerySessionInformationW", currentServer, currentSession, sessionInfoEx, &info, &size) {
		return false // The secure desktop is refused all the same.
	}
	defer wtsapi32.call("WTSFreeMemory", info)
	return info.state != windows.WTSActive || info.flags == locked
}

// lockPoll is how often the lock is looked at between actions, each of which looks too.
const lockPoll = time.Second

// WatchLock implements [platform.Lock].
func (d *Desktop) WatchLock(fn func()) {
	closed, ticks := make(chan struct{}), time.Tick(lockPoll)
	d.atClose(func() { close(closed) })
	go func() {
		for was := false; ; {
			select {
			case <-closed:
				return
			case <-ticks:
				now := d.Locked()
				if now && !was {
					fn()
				}
				was = now
			}
		}
	}()
}

// checkDesktop fails while input goes to a desktop that programs may not open.
func checkDesktop() error {
	const readObjects = 1
	desktop := user32.call("OpenInputDesktop", 0, 0, readObjects)
	if desktop == 0 {
		return platform.ErrSecureDesktop
	}
	user32.call("CloseDesktop", desktop)
	return nil
}
