//go:build linux

package wayland

import (
	"cmp"
	"errors"
	"image"
	"slices"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/portal"
)

// cursor is what the portal's stream has told of the pointer.
type cursor struct {
	at     image.Point // In pixels of the display, like route.
	inView bool
	route  []image.Point // Where we have sent it and it has not been seen yet.
	put    *image.Point  // The logical point at which we have left it, unless it has moved since.
}

func (s *shared) notePointer(at image.Point, inView bool) {
	s.mu.Lock()
	c := &s.cursor
	moved, step := inView && at != c.at, -1
	if c.inView = inView; inView {
		c.at, step = at, slices.IndexFunc(c.route, func(aim image.Point) bool { return nearly(at, aim) })
	}
	if c.route = c.route[step+1:]; step >= 0 && len(c.route) == 0 {
		signal(s.moved)
	}
	if moved = moved && step < 0; moved || !inView {
		c.put = nil
	}
	s.mu.Unlock()
	if moved {
		s.desktop.person.report(platform.PersonEvent{AtCorner: s.pointer().In(platform.Corner(s.sharedDisplay().bounds()))})
	}
}

func (s *shared) pointer() image.Point {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cursor.put != nil || s.display.size.X == 0 {
		return s.display.place.Add(*cmp.Or(s.cursor.put, &s.cursor.at))
	}
	return s.display.place.Add(image.Pt(int(float64(s.cursor.at.X)/s.display.scale()), int(float64(s.cursor.at.Y)/s.display.scale())))
}

// inPoint keeps rounding from taking the pointer into the point before.
const inPoint = 0.25

func (s *shared) move(to image.Point) error {
	remote, err := s.sharer.Remote()
	if err != nil {
		return err
	}
	list, err := s.screens()
	if err != nil || !to.In(list[0].bounds()) {
		return cmp.Or(err, error(errNotShared))
	}
	display := list[0]
	to = to.Sub(display.place)
	scaled := func(p image.Point, scale float64) (x, y float64) {
		return (float64(p.X) + inPoint) * scale, (float64(p.Y) + inPoint) * scale
	}
	inPixels := func(p image.Point) image.Point {
		x, y := scaled(p, display.scale())
		return image.Pt(int(x), int(y))
	}
	// KWin takes a place in logical points. Mutter takes it in pixels, though the portal before it passes
	// none beyond the logical size. The rest of a scaled display is reached by a distance from a known point.
	unit, from := 1.0, to
	if s.isMutter && display.scale() > 1 {
		unit = display.scale()
		from = image.Pt(min(to.X, int(float64(display.size.X)/unit)-1), min(to.Y, int(float64(display.size.Y)/unit)-1))
	}
	s.mu.Lock()
	c := &s.cursor
	isThere, known := c.inView && nearly(c.at, inPixels(to)), from != to && c.put != nil
	if c.route = []image.Point{inPixels(to)}; known {
		from = *c.put
	} else if !nearly(inPixels(from), inPixels(to)) {
		c.route = []image.Point{inPixels(from), inPixels(to)}
	}
	if c.put = nil; len(s.moved) > 0 {
		<-s.moved
	}
	s.mu.Unlock()
	if !known {
		err = remote.Move(scaled(from, unit))
	}
	if err == nil && (known || from != to) {
		err = remote.Nudge(float64(to.X-from.X), float64(to.Y-from.Y))
	}
	if err == nil && !isThere {
		err = s.awaitArrival(remote)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		c.put = &to
	}
	return err
}

// News of the pointer can be dropped as a frame can. So after arrivalWait a frame is asked for, up to arrivalTries times.
const arrivalWait, arrivalTries = 60 * time.Millisecond, 20

// awaitArrival keeps a click from going wherever the pointer happens to be. One that the stream does not show cannot be checked.
func (s *shared) awaitArrival(remote *portal.Remote) error {
	for range arrivalTries {
		select {
		case <-s.moved:
			return nil
		case <-time.After(arrivalWait):
		}
		err := cmp.Or(remote.Flush(), remote.Frame(s.isMutter, func(platform.Pixels) {}))
		s.mu.Lock()
		hidden := !s.cursor.inView
		s.mu.Unlock()
		if err != nil || hidden {
			return err
		}
	}
	return errors.New("the pointer did not arrive where it was sent")
}
