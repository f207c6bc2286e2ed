package apps

import (
	"crypto/rand"
	"encoding/hex"
	"image"
	"math"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
)

// A state can be acted on for stateLife, while it is among the newest maxStates.
const (
	stateLife = 120 * time.Second
	maxStates = 128
)

// state is what a caller was shown of an app.
type state struct {
	id, owner, session, app string
	taken                   time.Time
	window                  image.Rectangle
}

type states struct {
	mu   sync.Mutex
	list []*state // Oldest first.
}

func (s *states) add(call action.Call, app string, window image.Rectangle) *state {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	added := &state{id: hex.EncodeToString(id[:]), owner: call.Owner, session: call.Session, app: app, taken: time.Now(), window: window}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(slices.Delete(s.list, 0, max(0, len(s.list)+1-maxStates)), added)
	return added
}

func (s *states) find(call action.Call, aim action.Aim) (*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, found := range s.list {
		// The wall clock counts too, since the monotonic one stops while the computer sleeps.
		age := max(time.Since(found.taken), time.Since(found.taken.Round(0)))
		if found.id == aim.Frame && found.owner == call.Owner && found.session == call.Session && found.app == aim.App && age < stateLife {
			return found, nil
		}
	}
	return nil, action.Errorf(action.Stale, "That state is unknown or has expired. Observe the app again.")
}

// discard forgets a state that no longer matches its app, and returns the refusal.
func (s *states) discard(stale *state, why string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, func(other *state) bool { return other == stale })
	return action.Errorf(action.Stale, "That state is stale: %s. Observe the app again.", why)
}

// point converts coordinates from 0 to action.Extent into a point of the desktop.
func (s *state) point(x, y int) image.Point {
	scale := func(coordinate, size int) int {
		return int(math.RoundToEven(float64(coordinate*(size-1)) / action.Extent))
	}
	return s.window.Min.Add(image.Pt(scale(x, s.window.Dx()), scale(y, s.window.Dy())))
}
