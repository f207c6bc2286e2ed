package apps

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// A state can be acted on for stateLife, while it is among the newest maxStates.
const (
	stateLife = 120 * time.Second
	maxStates = 128
)

// state is what a caller was shown of an app.
type state struct {
	scene
	id, owner, session string
	taken              time.Time
	elements           []action.Element

	// touched has the elements whose values the caller's own input has changed since. Only input uses it.
	touched map[platform.ElementID]bool
}

type states struct {
	mu   sync.Mutex
	list []*state // Oldest first.
}

func (s *states) add(call action.Call, seen scene, elements []action.Element) *state {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	added := &state{
		scene: seen, id: hex.EncodeToString(id[:]), owner: call.Owner, session: call.Session, taken: time.Now(),
		elements: elements, touched: map[platform.ElementID]bool{},
	}
	for i := range elements { // A reference names its state too, so that an old one fits no newer state.
		elements[i].Ref = fmt.Sprintf("%.6s-%d", added.id, i)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, (*state).expired)
	s.list = append(slices.Delete(s.list, 0, max(0, len(s.list)+1-maxStates)), added)
	return added
}

// expired goes by the wall clock too, since the monotonic one stops while the computer sleeps.
func (s *state) expired() bool {
	return max(time.Since(s.taken), time.Since(s.taken.Round(0))) >= stateLife
}

func (s *states) find(call action.Call, aim action.Aim) (*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, found := range s.list {
		if found.id == aim.Frame && found.owner == call.Owner && found.session == call.Session && found.app.ID == aim.App && !found.expired() {
			return found, nil
		}
	}
	return nil, action.Errorf(action.Stale, "That state is unknown or has expired. Observe the app again.")
}

// pick returns the element of a state that the caller named.
func (s *states) pick(call action.Call, aim action.Aim, named action.Pick) (action.Element, error) {
	found, err := s.find(call, aim)
	if err != nil {
		return action.Element{}, err
	}
	if found.wholeScreen() {
		return action.Element{}, errNoElements
	}
	for i, e := range found.elements {
		if named.Named() && (named.Ref == "" || named.Ref == e.Ref) && (named.Index == nil || *named.Index == i) {
			return e, nil
		}
	}
	return action.Element{}, action.Errorf(action.Invalid, "Name one element of that state, by its reference or its index; if by both, they must agree.")
}

func (s *states) drop(matches func(*state) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, matches)
}

// discard forgets a state that no longer matches its app, and returns the refusal.
func (s *states) discard(stale *state, why string) error {
	s.drop(func(other *state) bool { return other == stale })
	return action.Errorf(action.Stale, "That state is stale: %s. Observe the app again.", why)
}

// point converts coordinates from 0 to action.Extent into a point of the desktop.
func (s *state) point(x, y int) image.Point {
	scale := func(coordinate, size int) int {
		return int(math.RoundToEven(float64(coordinate*(size-1)) / action.Extent))
	}
	return s.area.Min.Add(image.Pt(scale(x, s.area.Dx()), scale(y, s.area.Dy())))
}

// elementAt returns the smallest listed control or text at a point.
func (s *state) elementAt(point image.Point) (found action.Element, ok bool) {
	size := func(e action.Element) int { return e.Bounds.Dx() * e.Bounds.Dy() }
	for _, e := range s.elements {
		if point.In(e.Bounds) && e.Role != platform.RoleWindow && (!ok || size(e) <= size(found)) {
			found, ok = e, true
		}
	}
	return found, ok
}
