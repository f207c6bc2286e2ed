//go:build linux

package portal

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"sync"

	"deskbridge/platform"
	"deskbridge/platform/freedesktop"
	"deskbridge/platform/pipewire"

	"github.com/godbus/dbus/v5"
)

// Sharer keeps one session open for all the drivers of a process, so that the person is asked once.
// Only Share ever shows a dialog. The zero value is ready.
type Sharer struct {
	mu       sync.Mutex
	follow   platform.Sharing
	attempt  *attempt // Nil while there is neither a dialog nor a session.
	why      error    // The last one ended.
	watchers map[*Watcher]bool
}

type attempt struct {
	end      context.CancelCauseFunc
	remote   *Remote
	stopKeys bool
}

// Watcher is told of what happens in any session. Its functions may be nil, and must not wait.
type Watcher struct {
	Painted  func()
	Pointer  func(at image.Point, inView bool) // In pixels of the stream.
	StopKeys func()
}

// Why there is no session, or no input.
const (
	howToAsk = " It can be shared from Deskbridge's window, or by starting the bridge again."

	errNotAsked   platform.Refusal = "The screen is not shared yet. The desktop asks for that when the bridge starts."
	errWaiting    platform.Refusal = "The desktop's own dialog is waiting for an answer at this computer."
	errCancelled  platform.Refusal = "The desktop's dialog was cancelled, so the screen is not shared." + howToAsk
	errEnded      platform.Refusal = "Sharing the screen was ended at the desktop." + howToAsk
	errNoControls platform.Refusal = "Remote interaction was left off in the desktop's dialog, so the screen can be seen but not operated. " +
		"It must be shared again, with that switched on."
)

// Share asks for a session, unless one with the pointer and keyboard is open or being asked for. It does not wait.
func (s *Sharer) Share(follow platform.Sharing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.follow = follow
	if a := s.attempt; a != nil {
		if a.remote == nil || a.remote.Controls {
			return
		}
		a.end(nil)
	}
	ctx, end := context.WithCancelCause(context.Background())
	s.attempt = &attempt{end: end}
	go s.keep(ctx, s.attempt, follow.Token)
}

// Await is Share, and returns once the person has answered: nil if they have allowed everything.
func (s *Sharer) Await(ctx context.Context) error {
	changed := make(chan struct{}, 1)
	s.Share(platform.Sharing{Changed: func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}})
	for {
		if _, err := s.Remote(); !errors.Is(err, errWaiting) {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Unshare closes the session or its dialog.
func (s *Sharer) Unshare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt != nil {
		s.attempt.end(nil)
	}
	s.attempt, s.why = nil, nil
}

// update applies a change and reports it, unless the attempt has been replaced.
func (s *Sharer) update(a *attempt, change func(), report func(platform.Sharing)) {
	s.mu.Lock()
	current, follow := s.attempt == a, s.follow
	if current {
		change()
	}
	s.mu.Unlock()
	if current {
		report(follow)
		call(follow.Changed)
	}
}

func call(do func()) {
	if do != nil {
		do()
	}
}

func (s *Sharer) keep(ctx context.Context, a *attempt, token string) {
	err := s.run(ctx, a, token)
	a.end(nil)
	if errors.Is(err, errDeclined) {
		err = errCancelled
	} else if !errors.Is(err, errEnded) {
		err = platform.Refusal(fmt.Sprintf("The screen could not be shared: %v.%s", err, howToAsk))
	}
	s.update(a, func() { s.attempt, s.why = nil, err }, func(follow platform.Sharing) {
		if a.remote != nil {
			call(follow.Ended)
		}
	})
}

func (s *Sharer) run(ctx context.Context, a *attempt, token string) error {
	bus, err := freedesktop.SessionBus()
	if err != nil {
		return err
	}
	defer bus.Close()
	s.update(a, func() {}, func(platform.Sharing) {})
	remote, err := start(ctx, bus, token)
	if err != nil {
		return err
	}
	s.update(a, func() {}, func(follow platform.Sharing) {
		if follow.Keep != nil {
			follow.Keep(remote.token) // Each works only once.
		}
	})
	closed, err := listen(ctx, bus, session+".Closed", remote.handle)
	if err == nil {
		err = remote.receive(ctx, pipewire.Listener{
			Ended:   func() { a.end(errEnded) },
			Painted: func() { s.tell(func(w *Watcher) { call(w.Painted) }) },
			Pointer: func(at image.Point, inView bool) {
				s.tell(func(w *Watcher) {
					if w.Pointer != nil {
						w.Pointer(at, inView)
					}
				})
			},
		})
	}
	if err != nil {
		return err
	}
	defer remote.Close()
	s.update(a, func() { a.remote = remote }, func(platform.Sharing) {})
	go s.bindStopKeys(ctx, bus, a)
	select {
	case <-closed:
	case <-ctx.Done():
	}
	return errEnded
}

// bindStopKeys does nothing where the portal has no shortcuts, or the person declines this one.
func (s *Sharer) bindStopKeys(ctx context.Context, bus *dbus.Conn, a *attempt) {
	handle, err := createSession(ctx, bus, shortcuts)
	if err != nil {
		return
	}
	pressed, err := listen(ctx, bus, shortcuts+".Activated", path)
	if err != nil {
		return
	}
	type shortcut struct {
		ID         string
		Properties map[string]dbus.Variant
	}
	stop := shortcut{"stop", optionsOf(map[string]any{"description": "Stop Deskbridge", "preferred_trigger": "CTRL+ALT+SHIFT+Escape"})}
	results, err := ask(ctx, bus, shortcuts+".BindShortcuts", nil, handle, []shortcut{stop}, "")
	bound := err == nil && slices.ContainsFunc(get[[]shortcut](results, "shortcuts"), func(s shortcut) bool { return get[string](s.Properties, "trigger_description") != "" })
	s.update(a, func() { a.stopKeys = bound }, func(platform.Sharing) {})
	for range pressed {
		s.tell(func(w *Watcher) { call(w.StopKeys) })
	}
}

func (s *Sharer) tell(do func(*Watcher)) {
	s.mu.Lock()
	watchers := slices.Collect(maps.Keys(s.watchers))
	s.mu.Unlock()
	for _, w := range watchers {
		do(w)
	}
}

// Watch adds a watcher until stop is called.
func (s *Sharer) Watch(w *Watcher) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchers == nil {
		s.watchers = map[*Watcher]bool{}
	}
	s.watchers[w] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watchers, w)
	}
}

// Remote returns the session, if there is one, and a platform.Refusal unless it has the pointer and keyboard.
func (s *Sharer) Remote() (*Remote, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch a := s.attempt; {
	case a == nil && s.why == nil:
		return nil, errNotAsked
	case a == nil:
		return nil, s.why
	case a.remote == nil:
		return nil, errWaiting
	case !a.remote.Controls:
		return a.remote, errNoControls
	default:
		return a.remote, nil
	}
}

// HasStopKeys reports whether the desktop has bound the Stop shortcut for the session.
func (s *Sharer) HasStopKeys() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempt != nil && s.attempt.stopKeys
}
