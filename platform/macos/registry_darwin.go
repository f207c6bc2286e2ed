package macos

import (
	"slices"
	"strconv"
	"sync"

	"deskbridge/platform"
	"deskbridge/platform/macos/rules"
)

// maxKnown is how many elements are kept. Beyond it, the half that has gone unseen for longest is forgotten.
const maxKnown = 16 * rules.MaxNodes

// registry names elements, which have no name of their own outside this process. No name is given twice.
type registry struct {
	mu     sync.Mutex
	clock  uint64
	byID   map[platform.ElementID]*entry
	byHash map[uint][]*entry
}

// entry is an element, and where it was last seen.
type entry struct {
	rules.Setting
	element element
	pid     int // Of its window.
	id      platform.ElementID
	seen    uint64
}

func (r *registry) name(e element, pid int, setting rules.Setting) platform.ElementID {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil {
		r.byID, r.byHash = map[platform.ElementID]*entry{}, map[uint][]*entry{}
	}
	if r.clock++; len(r.byID) >= maxKnown {
		r.forget(r.clock - maxKnown/2)
	}
	hash := sys.CFHash(object(e))
	for _, known := range r.byHash[hash] {
		if known.pid == pid && sys.CFEqual(object(known.element), object(e)) {
			known.Setting, known.seen = setting, r.clock
			return known.id
		}
	}
	added := &entry{setting, element(object(e).Retain()), pid, platform.ElementID(strconv.FormatUint(r.clock, 10)), r.clock}
	r.byID[added.id], r.byHash[hash] = added, append(r.byHash[hash], added)
	return added.id
}

// find returns an entry whose element lasts as long as the pool, even if it is forgotten meanwhile.
func (r *registry) find(id platform.ElementID) (entry, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.byID[id]
	if known == nil {
		return entry{}, platform.ErrGone
	}
	object(known.element).Retain().Own()
	return *known, nil
}

func (r *registry) forget(before uint64) {
	for hash, entries := range r.byHash {
		r.byHash[hash] = slices.DeleteFunc(entries, func(known *entry) bool {
			if known.seen < before {
				delete(r.byID, known.id)
				object(known.element).Release()
			}
			return known.seen < before
		})
		if len(r.byHash[hash]) == 0 {
			delete(r.byHash, hash)
		}
	}
}

func (r *registry) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forget(r.clock + 1)
}
