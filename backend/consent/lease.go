package consent

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"deskbridge/backend/action"
)

// The shortest and longest lease.
const (
	MinLease = time.Minute
	MaxLease = 60 * time.Minute
)

var errPaused = errors.New("access is stopped; resume it first")

// GrantLease lets a caller control its apps and browser for a while, in place of any lease that it has.
func (a *Authority) GrantLease(id CallerID, length time.Duration) error {
	return a.updateCaller(id, func(s *standing) error { return a.grantLease(s, length) })
}

func (a *Authority) grantLease(s *standing, length time.Duration) error {
	switch {
	case length < MinLease || length > MaxLease:
		return fmt.Errorf("control lasts from %.0f to %.0f minutes", MinLease.Minutes(), MaxLease.Minutes())
	case a.paused:
		return errPaused
	case a.latched:
		return errors.New("the emergency stop is on; reset it first")
	case !s.Grant.Controllable():
		return errors.New("there is nothing to control; allow an app or the browser first")
	}
	s.lease, s.wantedControl = begin(a.clock(), length), false
	return nil
}

// RevokeLease ends a caller's control: its lease, its standing consents and its approved runs.
func (a *Authority) RevokeLease(id CallerID) error {
	return a.updateCaller(id, func(s *standing) error {
		s.endControl(a.clock())
		return nil
	})
}

func (s *standing) endControl(now Instant) {
	s.lease.end(now)
	s.wantedControl, s.conversations = false, nil
	s.revoke((*Ticket).controls)
}

func (s *standing) inControl(now Instant) bool {
	return s.lease.left(now) > 0 || s.standingLeft(now) > 0 || slices.ContainsFunc(s.approved, (*Ticket).controls)
}

// StandingLength is how long standing consent lasts.
const StandingLength = 30 * time.Minute

// standingConsent covers one conversation's runs up to a risk.
type standingConsent struct {
	term
	risk action.Risk
}

func (s *standing) consentTo(conversation string, risk action.Risk, now Instant) {
	maps.DeleteFunc(s.conversations, func(_ string, c *standingConsent) bool { return c.left(now) == 0 })
	if s.conversations == nil {
		s.conversations = map[string]*standingConsent{}
	}
	s.conversations[conversation] = &standingConsent{begin(now, StandingLength), risk}
}

func (s *standing) standingLeft(now Instant) (longest time.Duration) {
	for _, consent := range s.conversations {
		longest = max(longest, consent.left(now))
	}
	return longest
}

// ReachCorner reports that the person moved the pointer into the corner. If any control is live,
// all of it ends and stays off until ResetCorner.
func (a *Authority) ReachCorner() {
	a.mu.Lock()
	now := a.clock()
	live := slices.ContainsFunc(a.callers, func(s *standing) bool { return s.inControl(now) })
	if live {
		a.latched = true
		a.endControl()
		a.withdrawRefused()
	}
	a.mu.Unlock()
	if live {
		a.changed()
	}
}

// ResetCorner lets control be granted again. It grants none.
func (a *Authority) ResetCorner() {
	a.apply(func() { a.latched = false })
}

func (a *Authority) endControl() {
	for _, s := range a.callers {
		s.endControl(a.clock())
	}
}

// LockScreen reports that the screen has locked, which ends all control.
func (a *Authority) LockScreen() {
	a.apply(a.endControl)
}
