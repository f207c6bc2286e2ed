package consent

import (
	"crypto/rand"
	"time"
)

// CheckRelay returns nil if a caller's run may be sent on to a peer, whose own consent then decides.
func (a *Authority) CheckRelay(id CallerID) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.find(id) == nil:
		return errUnknownCaller
	case a.paused:
		return ErrStopped
	}
	return nil
}

// Relayed is the card of a peer whose person has delegated its approvals to this computer.
type Relayed struct {
	Subject any // What is to be shown.
	Left    time.Duration
}

// AskFor opens an approval of a peer's card. It holds back agent input here as any other does, and
// its answer gives nothing here.
func (a *Authority) AskFor(card Relayed) (*Approval, error) {
	var approval *Approval
	err := a.update(func() error {
		if a.paused {
			return ErrStopped
		}
		approval = &Approval{authority: a, id: rand.Text(), relayed: &card, expiry: begin(a.clock(), min(card.Left, MaxSilence)), answer: make(chan error, 1)}
		a.approvals = append(a.approvals, approval)
		return nil
	})
	return approval, err
}

// Given returns, after Wait, the person's reply to a peer's card: a no, if they gave none.
func (p *Approval) Given() Answer { return p.given }

// NextCard returns a channel that is closed when another card, or none, may be on show.
func (a *Authority) NextCard() <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.turned
}

// Reshow wakes those who wait on NextCard, after a change in who may see it.
func (a *Authority) Reshow() { a.apply(a.showNext) }
