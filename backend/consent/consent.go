// Package consent decides what each caller may do right now. [Authority.Check] is the one gate
// before every action; the other methods of [Authority] are the person's choices.
//
// The package does no I/O and keeps nothing across a restart. Time comes from a [Clock].
package consent

import (
	"cmp"
	"context"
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

	mu        sync.Mutex
	callers   []*standing
	paused    bool
	latched   bool
	approvals []*Approval // Oldest first.
}

// standing is one caller's part of the authority.
type standing struct {
	Caller
	lease         term
	wantedControl bool

	autoApproval, rejected term
	commands               context.Context //nolint:containedctx // It ends at each revocation, and is then replaced.
	endCommands            context.CancelCauseFunc
}

// New returns the authority over the callers, with no lease. It calls changed, with no lock held,
// after each change.
func New(callers []Caller, clock Clock, changed func()) *Authority {
	a := &Authority{clock: clock, changed: changed}
	for _, caller := range callers {
		s := &standing{Caller: caller}
		s.commands, s.endCommands = context.WithCancelCause(context.Background())
		a.callers = append(a.callers, s)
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
		a.setGrant(s, grant)
		return nil
	})
}

// Narrow applies a change to a caller's grant as far as it takes something away.
func (a *Authority) Narrow(id CallerID, change Change) error {
	return a.updateCaller(id, func(s *standing) error {
		a.setGrant(s, s.Grant.Intersect(change.Apply(s.Grant)))
		return nil
	})
}

// setGrant also ends what rested on a part that is gone, so that it does not return with that part.
func (a *Authority) setGrant(s *standing, grant Grant) {
	s.Grant = grant
	if len(grant.Apps) == 0 {
		s.lease.end(a.clock())
	}
	if !grant.Shell {
		a.endShell(s, errShellRevoked)
	}
}

// Stop ends every lease, approval and command, and refuses everything but status until Resume.
func (a *Authority) Stop() {
	a.apply(func() {
		a.paused = true
		a.endControl()
		for _, s := range a.callers {
			a.endShell(s, ErrStopped)
		}
	})
}

// Resume ends the pause that Stop began. It brings back no lease.
func (a *Authority) Resume() {
	a.apply(func() { a.paused = false })
}

// Check returns nil if the caller may do now what need describes, and otherwise an *action.Error.
// A Critical need passes if it may be asked for: it still takes [Authority.Ask] or auto-approval.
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

// CheckInput refuses agent input while the person is being asked something. Input that is already
// under way may end: no card is shown before it has.
func (a *Authority) CheckInput() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.approvals) > 0 {
		return action.Errorf(action.Busy, "A shell command is waiting for the person's answer, and no input is sent meanwhile. Try again afterwards.")
	}
	return nil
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
	case need.Risk == action.Low, need.Risk == action.Critical:
		return nil
	case need.Risk == action.High:
		return action.Errorf(action.NotApproved, "%s", cmp.Or(need.Hint, "This action is not open to this caller."))
	case a.latched:
		return action.Errorf(action.CornerStop, "The person at the computer used the emergency stop. Control stays off until they reset it.")
	case s.lease.left(a.clock()) == 0:
		return action.Errorf(action.NoLease, "Apps are observe-only now. Ask the person at the computer to grant control in Deskbridge.")
	}
	return nil
}
