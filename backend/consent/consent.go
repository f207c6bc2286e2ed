// Package consent decides what each caller may do right now. [Ticket.Check] is the one gate
// before every action; the methods of [Authority] are the person's choices.
//
// The package does no I/O and keeps nothing across a restart. Time comes from a [Clock].
package consent

import (
	"context"
	"errors"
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
	// Asks says that the person can be asked for this caller's control and high risks, and that its
	// input waits for a card. Other callers are refused at once, and can ask only for the shell.
	Asks bool
	// Anonymous says that nothing proves who it is, so it can be given apps and folders only.
	Anonymous bool
}

// Authority holds the grants, leases and stops. It is safe for concurrent use.
type Authority struct {
	clock   Clock
	changed func()

	mu        sync.Mutex
	callers   []*standing
	paused    bool
	latched   bool
	approvals []*Approval   // Oldest first.
	settled   chan struct{} // Closed, and replaced, each time that an approval ends.
	turned    chan struct{} // The same, each time that the card on show may have changed.
}

// standing is one caller's part of the authority.
type standing struct {
	Caller
	lease         term
	wantedControl bool
	conversations map[string]*standingConsent
	approved      []*Ticket // Runs under way.

	autoApproval, rejected term
	commands               context.Context //nolint:containedctx // It ends at each revocation, and is then replaced.
	endCommands            context.CancelCauseFunc
}

// New returns an authority over no callers. It calls changed, with no lock held, after each change.
func New(clock Clock, changed func()) *Authority {
	return &Authority{clock: clock, changed: changed, settled: make(chan struct{}), turned: make(chan struct{})}
}

// Admit lets a caller in, with no lease. One that is in already only gets that grant.
func (a *Authority) Admit(caller Caller) {
	a.apply(func() {
		s := a.find(caller.ID)
		if s == nil {
			s = &standing{Caller: caller}
			s.commands, s.endCommands = context.WithCancelCause(context.Background())
			a.callers = append(a.callers, s)
		}
		a.setGrant(s, caller.Grant)
	})
}

// Dismiss ends all that a caller has, and forgets it.
func (a *Authority) Dismiss(id CallerID) {
	a.apply(func() {
		if s := a.find(id); s != nil {
			a.setGrant(s, Grant{})
			a.callers = slices.DeleteFunc(a.callers, func(other *standing) bool { return other == s })
		}
	})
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
		if s.Anonymous && (grant.Shell || grant.Clipboard || grant.Browser != "" || grant.Activity) {
			return errors.New("a caller that is not authenticated can be allowed apps and folders only")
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
	if s.Anonymous {
		grant = Grant{Apps: grant.Apps, Folders: grant.Folders}
	}
	lostControl := s.Grant.Controllable() && !grant.Controllable()
	lostPart := s.Grant.Clipboard && !grant.Clipboard || s.Grant.Browser != "" && s.Grant.Browser != grant.Browser ||
		len(s.Grant.Apps) > 0 && len(grant.Apps) == 0
	if s.Grant = grant; lostPart {
		s.conversations = nil
	}
	if lostControl || grant.Empty() {
		s.endControl(a.clock())
	}
	if !grant.Shell {
		a.endShell(s, errShellRevoked)
	}
	a.withdrawRefused()
}

// Stop ends every lease, approval and command, and refuses everything but status until Resume.
func (a *Authority) Stop() {
	a.apply(func() {
		a.paused = true
		a.endControl()
		for _, s := range a.callers {
			a.endShell(s, ErrStopped)
		}
		a.withdrawRefused()
	})
}

// Resume ends the pause that Stop began. It brings back no lease.
func (a *Authority) Resume() {
	a.apply(func() { a.paused = false })
}

// CheckInput refuses agent input while the person is being asked something. Input that is already
// under way may end: no card is shown before it has. The channel is closed when it is worth asking again.
func (a *Authority) CheckInput() (again <-chan struct{}, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.approvals) > 0 {
		err = action.Errorf(action.Busy, "A request is waiting for the person's answer, and no input is sent meanwhile. Try again afterwards.")
	}
	return a.settled, err
}

// ErrStopped is the refusal, and the cause of cancellation, after the person has pressed Stop.
var ErrStopped = action.Errorf(action.Stopped, "The person at the computer stopped Deskbridge. Do not try again until they say so.")
