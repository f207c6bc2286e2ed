package consent

import (
	"context"
	"errors"
	"time"

	"deskbridge/backend/action"
)

// UntilStopped is the length of auto-approval that no clock ends.
const UntilStopped = 100 * 365 * 24 * time.Hour

// AutoApprove lets a caller's later commands run without a card. One that already waits still needs an answer.
func (a *Authority) AutoApprove(id CallerID, length time.Duration) error {
	return a.updateCaller(id, func(s *standing) error { return a.autoApprove(s, length) })
}

func (a *Authority) autoApprove(s *standing, length time.Duration) error {
	switch {
	case length != UntilStopped && (length < MinLease || length > MaxLease):
		return errors.New("commands can be allowed for 1 to 60 minutes, or until stopped")
	case a.paused:
		return errPaused
	case !s.Grant.Shell:
		return errors.New("shell commands are not allowed; allow them first")
	}
	s.autoApproval = begin(a.clock(), length)
	return nil
}

// RevokeShell ends a caller's auto-approval and commands, and rejects what it has waiting. It may ask again.
func (a *Authority) RevokeShell(id CallerID) error {
	return a.updateCaller(id, func(s *standing) error {
		a.endShell(s, errShellRevoked)
		return nil
	})
}

var errShellRevoked = action.Errorf(action.NotApproved, "The person at the computer revoked shell access.")

func (a *Authority) endShell(s *standing, why error) {
	s.autoApproval.end(a.clock())
	a.settle(func(p *Approval) bool { return p.caller == s && p.ticket.runsShell() }, why)
	s.revoke((*Ticket).runsShell)
	s.endCommands(why)
	s.commands, s.endCommands = context.WithCancelCause(context.Background())
}

// CommandLife returns the context that a caller's commands must end with. Take it before asking,
// so that a revocation between the answer and the start is not missed.
func (a *Authority) CommandLife(id CallerID) context.Context {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.find(id); s != nil {
		return s.commands
	}
	ended, end := context.WithCancel(context.Background())
	end()
	return ended
}
