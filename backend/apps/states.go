package apps

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"image"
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
	view               view
	id, owner, session string
	taken              time.Time
	elements           []action.Element

	// touched has the elements whose values the caller's own input has changed since. Only input uses it.
	touched map[platform.ElementID]bool
}

// newState returns a state that is not kept. Its elements get their references, unless they have some.
func newState(call action.Call, seen scene, elements []action.Element) *state {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	s := &state{
		scene: seen, view: view{seen.area, seen.area.Size()}, id: hex.EncodeToString(id[:]), owner: call.Owner, session: call.Session,
		taken: time.Now(), elements: elements, touched: map[platform.ElementID]bool{},
	}
	for i := range elements { // A reference names its state too, so that an old one fits no newer state.
		if elements[i].Ref == "" {
			elements[i].Ref = fmt.Sprintf("%.6s-%d", s.id, i)
		}
	}
	return s
}

type states struct {
	mu   sync.Mutex
	list []*state // Oldest first.
}

func (s *states) keep(added *state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, (*state).expired)
	s.list = append(slices.Delete(s.list, 0, max(0, len(s.list)+1-maxStates)), added)
}

// expired goes by the wall clock too, since the monotonic one stops while the computer sleeps.
func (s *state) expired() bool {
	return max(time.Since(s.taken), time.Since(s.taken.Round(0))) >= stateLife
}

// find returns the caller's state with that frame, or else the newest one with that reference. An
// empty app is any.
func (s *states) find(call action.Call, app, frame, ref string) (*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, found := range slices.Backward(s.list) {
		if found.owner != call.Owner || found.session != call.Session || app != "" && found.app.ID != app || found.expired() {
			continue
		}
		if found.id == frame || frame == "" && ref != "" && slices.ContainsFunc(found.elements, func(e action.Element) bool { return e.Ref == ref }) {
			return found, nil
		}
	}
	return nil, action.Errorf(action.Stale, "That state is unknown or has expired. Observe the app again.")
}

// stateOf returns the state that an aim names, or else one of the app as it is now.
func (a *Apps) stateOf(call action.Call, aim action.Aim) (*state, error) {
	if aim.Frame != "" {
		return a.states.find(call, aim.App, aim.Frame, "")
	}
	now, err := a.locate(aim.App)
	return newState(call, now, nil), err
}

// pick returns the element of an earlier state that the caller named.
func (s *states) pick(call action.Call, aim action.Aim, named action.Pick) (*state, action.Element, error) {
	found, err := s.find(call, aim.App, aim.Frame, named.Ref)
	if err != nil {
		return nil, action.Element{}, err
	}
	if found.wholeScreen() {
		return nil, action.Element{}, errNoElements
	}
	for i, e := range found.elements {
		if (named.Ref != "" || named.Index != nil) && (named.Ref == "" || named.Ref == e.Ref) && (named.Index == nil || *named.Index == i) && answersTo(e.Element, named) {
			return found, e, nil
		}
	}
	return nil, action.Element{}, action.Errorf(action.Invalid, "Name one element of that state, by its reference or its index; if in several ways, they must agree.")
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
