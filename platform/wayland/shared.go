//go:build linux

package wayland

import (
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/portal"
)

// shared reaches a compositor through the portal's session, for the one display that the person has shared.
type shared struct {
	desktop  *Desktop
	sharer   *portal.Sharer
	typist   typist
	isMutter bool
	room     []byte
	stop     func()
	moved    chan struct{}

	mu      sync.Mutex
	display output
	cursor  cursor
}

// portalEcho allows for a compositor that takes input on another thread than it answers on.
const portalEcho = 100 * time.Millisecond

func newShared(d *Desktop) *shared {
	s := &shared{desktop: d, sharer: d.parts.Sharer, isMutter: askMutter(d.bus) != nil, moved: make(chan struct{}, 1)}
	s.typist = typist{desktop: d, bySymbol: s.isMutter, lights: "/sys/class/leds"}
	d.person.echo = portalEcho
	s.stop = s.sharer.Watch(&portal.Watcher{Pointer: s.notePointer, StopKeys: func() { d.person.report(platform.PersonEvent{StopKeys: true}) }})
	return s
}

func (s *shared) limit(limits *platform.Limits) {
	limits.Typing = "This desktop takes only characters that its keyboard layouts have. Other text goes into a field through its element, or is refused."
	limits.Person = "This desktop does not tell a person's keys from an agent's, so they may take most of a second to interrupt its typing. The pointer does so at once."
	remote, err := s.sharer.Remote()
	if err != nil {
		limits.Sharing = err.Error()
	}
	if remote != nil && !remote.HasPointer {
		limits.Corner = noCorner
	}
	if s.sharer.HasStopKeys() {
		limits.StopKeys = ""
	}
}

const errUnknownDisplay platform.Refusal = "It cannot be told which display the person has shared, so clicks could not be aimed. They can share one display again."

// screens finds the shared display by its place, or else by its size.
func (s *shared) screens() ([]output, error) {
	list, err := s.desktop.outputs.list()
	remote, _ := s.sharer.Remote()
	if err != nil || remote == nil {
		return list, err
	}
	isShared := func(o output) bool {
		if remote.Place != nil {
			return o.place == *remote.Place
		}
		return len(list) == 1 || nearly(remote.Size, o.size) || nearly(remote.Size, o.pixels())
	}
	index := slices.IndexFunc(list, isShared)
	if index < 0 || slices.ContainsFunc(list, func(o output) bool { return isShared(o) && o.bounds() != list[index].bounds() }) {
		return nil, errUnknownDisplay
	}
	list[0], list[index] = list[index], list[0]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.display = list[0]
	return list, nil
}

func (s *shared) sharedDisplay() output {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.display
}

const errNotShared platform.Refusal = "That is not on the display that the person has shared."

func (s *shared) capture(from output) (pixels platform.Pixels, err error) {
	remote, err := s.sharer.Remote()
	if remote == nil {
		return pixels, err
	}
	if from.bounds() != s.sharedDisplay().bounds() {
		return pixels, errNotShared
	}
	err = remote.Frame(s.isMutter, func(frame platform.Pixels) {
		pixels = frame
		pixels.Data = resize(&s.room, len(frame.Data))
		copy(pixels.Data, frame.Data)
	})
	return pixels, err
}

func (s *shared) watchPaint(painted func()) (func(), error) {
	return s.sharer.Watch(&portal.Watcher{Painted: painted}), nil
}

func (*shared) watchPerson() error { return nil }

// with calls send if the person has allowed input.
func (s *shared) with(send func(*portal.Remote) error) error {
	remote, err := s.sharer.Remote()
	if err != nil {
		return err
	}
	return send(remote)
}

func (s *shared) button(code int, down bool) error {
	return s.with(func(r *portal.Remote) error { return r.Button(code, down) })
}

func (s *shared) wheel(axis, steps int) error {
	return s.with(func(r *portal.Remote) error { return r.Wheel(axis, steps) })
}

func (s *shared) press(chord platform.Chord) error {
	return s.with(func(r *portal.Remote) error { return s.typist.press(r, chord) })
}

func (s *shared) checkText(text []rune) error {
	return s.with(func(*portal.Remote) error { return s.typist.checkText(text) })
}

func (s *shared) typeText(text []rune) (count int, err error) {
	err = s.with(func(r *portal.Remote) (err error) {
		count, err = s.typist.typeText(r, text)
		return err
	})
	return count, err
}

func (s *shared) flush() error { return s.with((*portal.Remote).Flush) }

func (s *shared) close() { s.stop() }
