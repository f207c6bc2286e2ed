// Package consent decides what each caller may do right now. [Authority.Check] is the one gate
// before every action; the other methods of [Authority] are the person's choices.
//
// The package does no I/O and keeps nothing across a restart. Time comes from a [Clock].
package consent

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"deskbridge/backend/action"
)

// CallerID identifies a caller. Only a door that has authenticated the caller makes one.
type CallerID string

// Caller is someone whom the person has let in, with what they may reach.
type Caller struct {
	ID    CallerID
	Grant Grant
}

// Authority holds the grants, leases and stops. It is safe for concurrent use.
type Authority struct {
	clock   Clock
	changed func()

	mu      sync.Mutex
	callers []*standing
	paused  bool
	latched bool
}

// standing is one caller's part of the authority.
type standing struct {
	Caller
	lease         term
	wantedControl bool
}

// New returns the authority over the callers, with no lease. It calls changed, with no lock held,
// after each change.
func New(callers []Caller, clock Clock, changed func()) *Authority {
	a := &Authority{clock: clock, changed: changed}
	for _, caller := range callers {
		a.callers = append(a.callers, &standing{Caller: caller})
	}
	return a
}

func (a *Authority) update(change func() error) error {
	defer a.changed()
	a.mu.Lock()
	defer a.mu.Unlock()
	return change()
}

func (a *Authority) apply(change func()) {
	_ = a.update(func() error { change(); return nil })
}

func (a *Authority) find(id CallerID) *standing {
	if index := slices.IndexFunc(a.callers, func(s *standing) bool { return s.ID == id }); index >= 0 {
		return a.callers[index]
	}
	return nil
}

// updateCaller applies a choice of the person's to one caller.
func (a *Authority) updateCaller(id CallerID, change func(*standing) error) error {
	return a.update(func() error {
		s := a.find(id)
		if s == nil {
			return fmt.Errorf("no caller has the id %q", id)
		}
		return change(s)
	})
}

// Change edits a caller's grant.
func (a *Authority) Change(id CallerID, change Change) error {
	return a.updateCaller(id, func(s *standing) error {
		grant := change.Apply(s.Grant)
		if err := grant.Validate(); err != nil {
			return err
		}
		s.setGrant(grant, a.clock())
		return nil
	})
}

// Narrow applies a change to a caller's grant as far as it takes something away.
func (a *Authority) Narrow(id CallerID, change Change) {
	a.apply(func() {
		if s := a.find(id); s != nil {
			s.setGrant(s.Grant.Intersect(change.Apply(s.Grant)), a.clock())
		}
	})
}

// setGrant also ends what rested on a part that is gone, so that it does not return with that part.
func (s *standing) setGrant(grant Grant, now Instant) {
	s.Grant = grant
	if len(grant.Apps) == 0 {
		s.lease.end(now)
	}
}

// Stop drops every lease, and refuses everything but status until Resume.
func (a *Authority) Stop() {
	a.apply(func() {
		a.paused = true
		a.endControl()
	})
}

// Resume ends the pause that Stop began. It brings back no lease.
func (a *Authority) Resume() {
	a.apply(func() { a.paused = false })
}

// Check returns nil if the caller may do now what need describes, and otherwise an *action.Error.
func (a *Authority) Check(id CallerID, need action.Need) error {
	a.mu.Lock()
	s := a.find(id)
	err := a.check(s, need)
	newWish := err != nil && action.AsError(err).Code == action.NoLease && !s.wantedControl
	if newWish {
		s.wantedControl = true
	}
	a.mu.Unlock()
	if newWish {
		a.changed()
	}
	return err
}

// ErrStopped is the refusal, and the cause of cancellation, after the person has pressed Stop.
var ErrStopped = action.Errorf(action.Stopped, "The person at the computer stopped Deskbridge. Do not try again until they say so.")

func (a *Authority) check(s *standing, need action.Need) error {
	switch {
	case s == nil:
		return action.Errorf(action.UnknownCaller, "This requester and agent are not allowed on this computer. The person there can pair them.")
	case need.Scope == action.ScopeStatus:
		return nil
	case a.paused:
		return ErrStopped
	}
	if err := s.Grant.covers(need); err != nil {
		return err
	}
	switch {
	case need.Risk == action.Low:
		return nil
	case need.Risk > action.Medium:
		return action.Errorf(action.NotApproved, "%s", cmp.Or(need.Hint, "This action is not open to this caller."))
	case a.latched:
		return action.Errorf(action.CornerStop, "The person at the computer used the emergency stop. Control stays off until they reset it.")
	case s.lease.left(a.clock()) == 0:
		return action.Errorf(action.NoLease, "Apps are observe-only now. Ask the person at the computer to grant control in Deskbridge.")
	}
	return nil
}
