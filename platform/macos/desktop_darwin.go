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
	d := &desktop{person: watcher, programs: newPrograms(), closed: make(chan struct{})}
	if err := d.input.open(watcher.tag); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *desktop) Close() {
	d.closing.Do(func() {
		defer cocoa.Pool()()
		d.closeInput()
		close(d.closed)
		d.person.close()
		d.programs.close()
		d.known.clear()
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
func (*desktop) Locked() bool {
	defer cocoa.Pool()()
	session := sys.CGSessionCopyCurrentDictionary().Own()
	return session.At("kCGSSessionOnConsoleKey").Number() == 0 || session.At("CGSSessionScreenIsLocked").Number() != 0
}

// lockPoll stands in for the system's notification, which only the main run loop receives.
const lockPoll = 200 * time.Millisecond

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
