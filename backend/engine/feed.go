package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
)

// The feed's bounds. Pictures go first, from the oldest.
const (
	maxActivities   = 200
	maxPictureBytes = 24 << 20
)

// Activity is one run, as the person can watch it.
type Activity struct {
	ID           int
	Time         time.Time
	CallerID     consent.CallerID
	Caller, Door string
	Peer         string
	Steps        []action.Step
	Outcomes     []action.Status // Of the steps that have ended.
	Current      int             // The step in progress, Asking, or Queued.
	Decision     string          // Empty until the run has ended.
	Problem      string
	Duration     time.Duration
	Picture      []byte // The last that the caller got.
	Pictures     int    // How many it has got.
}

// Queued is the Current of a run that waits for its turn.
const Queued = -2

// Feed keeps the newest runs, in memory only. A nil feed keeps nothing.
type Feed struct {
	changed func()

	mu    sync.Mutex
	list  []*Activity // Oldest first.
	count int
}

// NewFeed returns a feed that calls changed after each change.
func NewFeed(changed func()) *Feed { return &Feed{changed: changed} }

// List returns the runs, newest first.
func (f *Feed) List() []Activity {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	list := make([]Activity, 0, len(f.list))
	for _, entry := range slices.Backward(f.list) {
		list = append(list, *entry)
	}
	return list
}

// Clear forgets the runs that have ended.
func (f *Feed) Clear() {
	f.update(func() { f.list = slices.DeleteFunc(f.list, func(a *Activity) bool { return a.Decision != "" }) })
}

func (f *Feed) update(change func()) {
	if f == nil {
		return
	}
	defer f.changed()
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *Feed) add(run Run, steps func() []action.Step) *Activity {
	if f == nil {
		return nil
	}
	added := &Activity{Time: time.Now(), CallerID: run.Caller, Caller: run.CallerName, Door: run.Door, Peer: run.Peer, Steps: steps(), Current: Queued}
	f.update(func() {
		f.count++
		added.ID = f.count
		if len(f.list) >= maxActivities { // A flood must not push out what is still under way.
			oldest := max(0, slices.IndexFunc(f.list, func(a *Activity) bool { return a.Decision != "" }))
			f.list = slices.Delete(f.list, oldest, oldest+1)
		}
		f.list = append(f.list, added)
	})
	return added
}

func (f *Feed) advance(entry *Activity, step int) {
	f.update(func() { entry.Current = step })
}

func (f *Feed) note(entry *Activity, step int, outcome action.Outcome) {
	f.update(func() {
		entry.Outcomes = append(slices.Clone(entry.Outcomes[:step]), outcome.Status)
		f.keepPicture(entry, outcome)
	})
}

func (f *Feed) end(entry *Activity, decision string, report Report) {
	f.update(func() {
		entry.Decision, entry.Duration, entry.Outcomes = decision, time.Since(entry.Time), nil
		for _, outcome := range report.Steps {
			if entry.Outcomes = append(entry.Outcomes, outcome.Status); outcome.Err != nil {
				entry.Problem = cmp.Or(entry.Problem, outcome.Err.Message)
			}
		}
		f.keepPicture(entry, report.Closing)
	})
}

func (f *Feed) keepPicture(entry *Activity, outcome action.Outcome) {
	page, _ := outcome.Result.(action.Page)
	picture := page.Image
	if seen, _ := outcome.Result.(action.Observation); seen.Picture != nil {
		picture = seen.Picture.JPEG
	}
	if picture == nil {
		return
	}
	entry.Picture, entry.Pictures = picture, entry.Pictures+1
	room := maxPictureBytes
	for _, other := range slices.Backward(f.list) {
		if room -= len(other.Picture); room < 0 {
			other.Picture = nil
		}
	}
}
