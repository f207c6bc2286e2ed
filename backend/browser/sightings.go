package browser

import (
	"slices"
	"strings"
	"sync"

	"deskbridge/backend/action"
	"deskbridge/backend/visible"
)

// maxSightings bounds the sessions that are remembered. One that is forgotten has to observe again.
const maxSightings = 64

// sighting is what one session of one caller was last told.
type sighting struct {
	owner, session    string
	page, url, dialog string
	snapshot          string // Its latest of that page, if it has taken one.
}

type sightings struct {
	mu   sync.Mutex
	list []sighting // Oldest first.
}

func (s *sightings) index(call action.Call) int {
	return slices.IndexFunc(s.list, func(seen sighting) bool { return seen.owner == call.Owner && seen.session == call.Session })
}

func (s *sightings) last(call action.Call) sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.index(call); i >= 0 {
		return s.list[i]
	}
	return sighting{}
}

func (s *sightings) note(call action.Call, r reply, text string, isSnapshot bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := sighting{owner: call.Owner, session: call.Session, page: r.Page, url: r.current().URL, dialog: r.Dialog}
	if i := s.index(call); i >= 0 {
		if s.list[i].page == seen.page {
			seen.snapshot = s.list[i].snapshot
		}
		s.list = slices.Delete(s.list, i, i+1)
	}
	if isSnapshot {
		seen.snapshot = strings.Clone(text)
	}
	s.list = append(s.list[max(0, len(s.list)+1-maxSightings):], seen)
}

// Pin ties a step to the URL that its caller last observed, so that a card names the page, and the
// step runs on no other.
func (b *Browser) Pin(call action.Call, step action.Step) action.Step {
	seen := b.sightings.last(call)
	return step.Edited(func(params any) {
		if on, ok := params.(interface{ Pin(string) }); ok && b.usable(seen.url) && len(seen.url) <= maxURLLength {
			on.Pin(seen.url)
		}
	})
}

// Explain returns a step as the person is to read it: each ref with its element's role and name.
func (b *Browser) Explain(call action.Call, step action.Step) action.Step {
	snapshot := b.sightings.last(call).snapshot
	return step.WithRefs(func(ref string) string {
		for line := range strings.Lines(snapshot) {
			if element, _, found := strings.Cut(line, " [ref="+ref+"]"); found {
				return ref + " (" + visible.Cut(strings.TrimLeft(element, " -'"), maxTitleLength) + ")"
			}
		}
		return ref
	})
}
