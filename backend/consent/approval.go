package consent

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"deskbridge/backend/action"
)

const (
	// maxSilence is how long an approval waits for an answer.
	maxSilence = 120 * time.Second
	// AnswerDelay is how long a card ignores answers, so that a click or key meant for something else cannot give one.
	AnswerDelay = 700 * time.Millisecond
	// rejectionPause is how long a caller raises no card after a rejection.
	rejectionPause = 10 * time.Second
)

// UntilStopped is the length of auto-approval that no clock ends.
const UntilStopped = 100 * 365 * 24 * time.Hour

// Approval is one request that waits for the person. While any waits, no agent input starts.
type Approval struct {
	authority *Authority
	id        string
	caller    *standing
	command   action.Execute
	expiry    term
	ready     bool // It may be shown.
	shown     bool
	shownAt   time.Duration
	answer    chan error
}

// AutoApproves reports whether a caller's commands run without a card just now.
func (a *Authority) AutoApproves(id CallerID) bool {
	return a.View().Caller(id).AutoApproveLeft > 0
}

// Ask opens an approval, which is not shown until Wait. It expires after the given time at the latest.
func (a *Authority) Ask(id CallerID, command action.Execute, within time.Duration) (*Approval, error) {
	var approval *Approval
	err := a.updateCaller(id, func(s *standing) error {
		if err := a.check(s, action.ShellExecute.With(command).Need()); err != nil {
			return err
		}
		now := a.clock()
		if s.rejected.left(now) > 0 {
			return action.Errorf(action.NotApproved, "The person has just rejected a command, and is not asked again so soon. Do not resend or rephrase it.")
		}
		approval = &Approval{authority: a, id: rand.Text(), caller: s, command: command, expiry: begin(now, min(within, maxSilence)), answer: make(chan error, 1)}
		a.approvals = append(a.approvals, approval)
		return nil
	})
	return approval, err
}

var errSilence = action.Errorf(action.NotApproved, "Nobody at the computer answered in time, so the command was not run. Do not resend it unasked.")

// Wait shows the approval in its turn, and returns nil once the person has said yes. If ctx ends
// first, the card is withdrawn.
func (p *Approval) Wait(ctx context.Context) error {
	a := p.authority
	var left time.Duration
	a.apply(func() {
		p.ready, left = true, p.expiry.left(a.clock())
		a.showNext()
	})
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	select {
	case err := <-p.answer:
		return err
	case <-ctx.Done():
	}
	why := context.Cause(ctx)
	if errors.Is(why, context.DeadlineExceeded) {
		why = errSilence
	}
	a.apply(func() { a.settle(func(other *Approval) bool { return other == p }, why) })
	return why
}

// settle answers the waiting approvals that match.
func (a *Authority) settle(matches func(*Approval) bool, answer error) {
	a.approvals = slices.DeleteFunc(a.approvals, func(p *Approval) bool {
		if matches(p) {
			p.answer <- answer
			return true
		}
		return false
	})
	a.showNext()
}

// card returns the one approval that is on show, or nil.
func (a *Authority) card() *Approval {
	if len(a.approvals) > 0 && a.approvals[0].shown {
		return a.approvals[0]
	}
	return nil
}

func (a *Authority) showNext() {
	if len(a.approvals) > 0 && a.approvals[0].ready && !a.approvals[0].shown {
		a.approvals[0].shown, a.approvals[0].shownAt = true, a.clock().Monotonic
	}
}

// Answer is the person's reply to a card.
type Answer struct {
	Approve bool
	AlsoFor time.Duration // Auto-approval for that caller's later commands.
}

// Why an answer is not taken.
var (
	ErrTooSoon    = errors.New("that answer came too soon after the request appeared")
	ErrWithdrawn  = errors.New("that request has expired or was withdrawn, and was not run")
	errAutoLength = errors.New("commands can be allowed for 1 to 60 minutes, or until stopped")
)

// Answer gives the person's reply to the card with that id.
func (a *Authority) Answer(id string, answer Answer) error {
	return a.update(func() error {
		p, now := a.card(), a.clock()
		if p == nil || p.id != id {
			return ErrWithdrawn
		}
		isCard := func(other *Approval) bool { return other == p }
		switch {
		case p.expiry.left(now) == 0:
			a.settle(isCard, errSilence)
			return ErrWithdrawn
		case now.Monotonic-p.shownAt < AnswerDelay:
			return ErrTooSoon
		case !answer.Approve:
			p.caller.rejected = begin(now, rejectionPause)
			a.settle(isCard, action.Errorf(action.NotApproved, "The person at the computer rejected the command. Do not resend or rephrase it."))
			return nil
		case answer.AlsoFor != 0:
			if err := a.autoApprove(p.caller, answer.AlsoFor); err != nil {
				return err
			}
		}
		a.settle(isCard, nil)
		return nil
	})
}

// ErrNobodyToAsk refuses a command that no card can be shown for.
var ErrNobodyToAsk = action.Errorf(action.NotApproved, "The command was not run: nobody can be asked, because Deskbridge has no terminal to ask in. "+
	"The person can run it in the foreground of one, use its window, or start it with --shell-auto-approve-minutes.")

// Decline refuses the card with that id because it cannot be put to the person.
func (a *Authority) Decline(id string) {
	a.apply(func() { a.settle(func(p *Approval) bool { return p.id == id }, ErrNobodyToAsk) })
}

// AutoApprove lets a caller's later commands run without a card. One that already waits still needs an answer.
func (a *Authority) AutoApprove(id CallerID, length time.Duration) error {
	return a.updateCaller(id, func(s *standing) error { return a.autoApprove(s, length) })
}

func (a *Authority) autoApprove(s *standing, length time.Duration) error {
	switch {
	case length != UntilStopped && (length < MinLease || length > MaxLease):
		return errAutoLength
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
	a.settle(func(p *Approval) bool { return p.caller == s }, why)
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
