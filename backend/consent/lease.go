package consent

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// The shortest and longest lease.
const (
	MinLease = time.Minute
	MaxLease = 60 * time.Minute
)

var errPaused = errors.New("access is stopped; resume it first")

// GrantLease lets a caller control its apps for a while, in place of any lease that it has.
func (a *Authority) GrantLease(id CallerID, length time.Duration) error {
	return a.updateCaller(id, func(s *standing) error {
		switch {
		case length < MinLease || length > MaxLease:
			return fmt.Errorf("control lasts from %.0f to %.0f minutes", MinLease.Minutes(), MaxLease.Minutes())
		case a.paused:
			return errPaused
		case a.latched:
			return errors.New("the emergency stop is on; reset it first")
		case len(s.Grant.Apps) == 0:
			return errors.New("there is nothing to control; allow an app first")
		}
		s.lease, s.wantedControl = begin(a.clock(), length), false
		return nil
	})
}

// RevokeLease ends a caller's control.
func (a *Authority) RevokeLease(id CallerID) error {
	return a.updateCaller(id, func(s *standing) error {
		s.lease.end(a.clock())
		s.wantedControl = false
		return nil
	})
}

// ReachCorner reports that the person moved the pointer into the corner. If any control is live,
// all of it ends and stays off until ResetCorner.
func (a *Authority) ReachCorner() {
	a.mu.Lock()
	now := a.clock()
	live := slices.ContainsFunc(a.callers, func(s *standing) bool { return s.lease.left(now) > 0 })
	if live {
		a.latched = true
		a.endControl()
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
		s.lease.end(a.clock())
		s.wantedControl = false
	}
}

// LockScreen reports that the screen has locked, which ends every lease.
func (a *Authority) LockScreen() {
	a.apply(a.endControl)
}
