package macos

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// desktop implements [platform.Desktop] and [platform.Elements].
type desktop struct {
	person   *person
	input    input
	programs *programs
	known    registry
	frame    []byte // What Capture returned last.
	activity object

	closed  chan struct{}
	closing sync.Once
	mu      sync.Mutex
	unclaim func()
}

// Open connects to the graphical session. It needs both permissions, and prompts for neither.
func Open() (platform.Session, error) {
	d, err := open()
	if err != nil {
		return platform.Session{}, fmt.Errorf("%w: %w", platform.ErrNoDesktop, err)
	}
	return platform.Session{Desktop: d, Elements: d, Launcher: Launcher{}, Notifier: notifier{}, TextReader: textReader{}}, nil
}

func open() (*desktop, error) {
	if err := connect(); err != nil {
		return nil, err
	}
	if err := errors.Join(checkAccessibility(), checkScreenRecording()); err != nil {
		return nil, err
	}
	defer cocoa.Pool()()
	watcher, err := watchPerson()
	if err != nil {
		return nil, err
	}
	d := &desktop{person: watcher, programs: newPrograms(), activity: stayAwake(), closed: make(chan struct{})}
	if err := d.input.open(watcher.tag); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func processInfo() object { return cocoa.Class("NSProcessInfo").Send("processInfo") }

// stayAwake keeps App Nap from slowing a Deskbridge whose window is hidden, which must still notice
// the person at once. The display and the computer sleep as before.
func stayAwake() (activity object) {
	const options = 0x00ffffff &^ (1 << 20) // NSActivityUserInitiatedAllowingIdleSystemSleep
	return processInfo().Send("beginActivityWithOptions:reason:", options, cocoa.Key("Watching for the Stop shortcut")).Retain()
}

func (d *desktop) Close() {
	d.closing.Do(func() {
		defer cocoa.Pool()()
		d.closeInput()
		close(d.closed)
		d.person.close()
		d.programs.close()
		d.known.clear()
		processInfo().Send("endActivity:", d.activity.Own())
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.unclaim != nil {
			d.unclaim()
		}
	})
}

var errClosed = errors.New("the desktop has been closed")

// Claim locks a file of the user, who has one graphical session at most. No variable of the environment moves its folder.
func (d *desktop) Claim(holder string) error {
	const userFolder, maxPath = 65536, 1024 // _CS_DARWIN_USER_DIR, PATH_MAX
	folder := make([]byte, maxPath)
	length := sys.Confstr(userFolder, folder, len(folder))
	if length < 2 || length > len(folder) {
		return errors.New("claim the session: the system names no folder for this user")
	}
	release, err := rules.Claim(filepath.Join(string(folder[:length-1]), rules.OwnBundle+".session"), holder)
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.unclaim = release
	}
	return err
}

// Locked also counts a session that another user has been switched to from, or that cannot be asked.
// Apple documents no sign of a lock. The session's key for it is there only while locked, so nothing
// would show if it were withdrawn; the lock screen's own window is therefore looked for as well.
func (*desktop) Locked() bool {
	defer cocoa.Pool()()
	session := sys.CGSessionCopyCurrentDictionary().Own()
	return session.At("kCGSSessionOnConsoleKey").Number() == 0 || session.At("CGSSessionScreenIsLocked").Number() != 0 ||
		rules.ShowsLock(visibleSurfaces(), sys.CGDisplayBounds(sys.CGMainDisplayID()).Whole())
}

// lockPoll is how often the lock is looked at between actions, each of which looks too. The
// system's notification reaches only the main run loop.
const lockPoll = time.Second

func (d *desktop) WatchLock(fn func()) {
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

// notifier goes through osascript, since only a bundled app may use the notification centre itself.
type notifier struct{}

func (notifier) Notify(ctx context.Context, title, body string) error {
	if err := exec.CommandContext(ctx, "/usr/bin/osascript", rules.NoticeArguments(title, body)...).Run(); err != nil {
		return fmt.Errorf("show a notification: %w", err)
	}
	return nil
}

// pause waits, and returns the context's error if that ends first.
func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}
