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
	// MaxSilence is how long an approval waits for an answer.
	MaxSilence = 120 * time.Second
	// AnswerDelay is how long a card ignores answers, so that a click or key meant for something else cannot give one.
	AnswerDelay = 700 * time.Millisecond
	// rejectionPause is how long a caller raises no card after a rejection.
	rejectionPause = 10 * time.Second
)

// Approval is one request that waits for the person. While any waits, no agent input starts.
type Approval struct {
	authority *Authority
	id        string
	caller    *standing
	ticket    *Ticket
	steps     []action.Step
	relayed   *Relayed // In place of those three, for a peer's card.
	given     Answer
	expiry    term
	ready     bool // It may be shown.
	shown     bool
	shownAt   time.Duration
	answer    chan error
}

// Ask opens an approval of the run, which is not shown until Wait. The card lists the steps as they
// are given here. It expires after the given time at the latest.
func (t *Ticket) Ask(shown []action.Step, within time.Duration) (*Approval, error) {
	var approval *Approval
	a := t.authority
	err := a.update(func() error {
		s, now := a.find(t.caller), a.clock()
		if err := t.refusal(s); err != nil {
			return err
		}
		if s.rejected.left(now) > 0 {
			return action.Errorf(action.NotApproved, "The person has just rejected a request, and is not asked again so soon. Do not resend or rephrase it.")
		}
		approval = &Approval{authority: a, id: rand.Text(), caller: s, ticket: t, steps: shown, expiry: begin(now, min(within, MaxSilence)), answer: make(chan error, 1)}
		a.approvals = append(a.approvals, approval)
		return nil
	})
	return approval, err
}

// refusal returns why no answer could let the run go ahead, or nil.
func (t *Ticket) refusal(s *standing) error {
	for _, step := range t.steps {
		if _, err := t.decide(s, step.Need()); err != nil {
			return err
		}
	}
	return nil
}

var errSilence = action.Errorf(action.NotApproved, "Nobody at the computer answered in time, so the request was not run. Do not resend it unasked.")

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
	close(a.settled)
	a.settled = make(chan struct{})
	a.showNext()
}

// withdrawRefused withdraws the approvals that no answer could now let through.
func (a *Authority) withdrawRefused() {
	for _, p := range slices.Clone(a.approvals) {
		var why error
		if p.relayed == nil {
			why = p.ticket.refusal(a.find(p.caller.ID))
		} else if a.paused {
			why = ErrStopped
		}
		if why != nil {
			a.settle(func(other *Approval) bool { return other == p }, why)
		}
	}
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
	close(a.turned)
	a.turned = make(chan struct{})
}

// Offer is what a card can give beside the approval of its run.
type Offer struct {
	AutoApproval bool `json:"autoApproval"` // Of the caller's later commands.
	Lease        bool `json:"lease"`
	Standing     bool `json:"standing"` // For the caller's conversation.
}

func (p *Approval) offer(now Instant) Offer {
	t := p.ticket
	return Offer{
		AutoApproval: t.runsShell(), Lease: !t.runsShell() && t.has(action.Medium) && p.caller.lease.left(now) == 0,
		Standing: !t.runsShell() && t.conversation != "",
	}
}

// Answer is the person's reply to a card.
type Answer struct {
	Approve  bool          `json:"approve"`
	AlsoFor  time.Duration `json:"alsoFor"` // A lease or auto-approval, whichever the card offers.
	Standing bool          `json:"standing"`
}

// Why an answer is not taken.
var (
	ErrTooSoon    = errors.New("that answer came too soon after the request appeared")
	ErrWithdrawn  = errors.New("that request has expired or was withdrawn, and was not run")
	ErrNotOffered = errors.New("that is not one of the choices")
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
		case p.relayed != nil:
			p.given = answer
			a.settle(isCard, nil)
			return nil
		case !answer.Approve:
			p.caller.rejected = begin(now, rejectionPause)
			a.settle(isCard, action.Errorf(action.NotApproved, "The person at the computer rejected the request. Do not resend or rephrase it."))
			return nil
		}
		if err := a.giveAlso(p, answer); err != nil {
			return err
		}
		p.ticket.approved, p.caller.approved = true, append(p.caller.approved, p.ticket)
		a.settle(isCard, nil)
		return nil
	})
}

func (a *Authority) giveAlso(p *Approval, answer Answer) error {
	switch offer := p.offer(a.clock()); {
	case answer.Standing && offer.Standing:
		p.caller.consentTo(p.ticket.conversation, action.RiskOf(p.ticket.steps), a.clock())
		return nil
	case answer.AlsoFor != 0 && offer.AutoApproval:
		return a.autoApprove(p.caller, answer.AlsoFor)
	case answer.AlsoFor != 0 && answer.AlsoFor != UntilStopped && offer.Lease:
		return a.grantLease(p.caller, answer.AlsoFor)
	case answer.AlsoFor != 0 || answer.Standing:
		return ErrNotOffered
	}
	return nil
}

// ErrNobodyToAsk refuses a run that no card can be shown for.
var ErrNobodyToAsk = action.Errorf(action.NotApproved, "The request was not run: nobody can be asked, because Deskbridge has no terminal to ask in. "+
	"The person can run it in the foreground of one, use its window, or start it with --allow-control or --shell-auto-approve-minutes.")

// Decline refuses the card with that id because it cannot be put to the person.
func (a *Authority) Decline(id string) {
	a.apply(func() { a.settle(func(p *Approval) bool { return p.id == id }, ErrNobodyToAsk) })
}
