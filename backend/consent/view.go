package consent

import (
	"time"

	"deskbridge/backend/action"
)

// View is the authority at one moment.
type View struct {
	Paused  bool
	Latched bool
	Callers []CallerView
	Waiting int   // Approvals, shown or not.
	Card    *Card // The one to show.
}

// Card is an approval as the person is to see it.
type Card struct {
	ID           string
	Caller       CallerID
	Steps        []action.Step
	Conversation string
	Offer        Offer
	Left         time.Duration
	Relayed      *Relayed // Of a peer's card, which has only this, ID and Left.
}

// CallerView is one caller's standing.
type CallerView struct {
	Caller
	LeaseLeft     time.Duration
	LeaseEnd      time.Time     // Of the last lease, live or not; zero if there was none.
	StandingLeft  time.Duration // Of its longest standing consent.
	InControl     bool          // By a lease, standing consent or an approved run.
	WantedControl bool          // It was refused for want of a lease, and the person has not answered.

	AutoApproveLeft time.Duration
	UntilStopped    bool // Auto-approval has no time limit.
}

// View returns the present state.
func (a *Authority) View() View {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.clock()
	view := View{Paused: a.paused, Latched: a.latched, Waiting: len(a.approvals)}
	if p := a.card(); p != nil && p.relayed != nil {
		view.Card = &Card{ID: p.id, Relayed: p.relayed, Left: p.expiry.left(now)}
	} else if p != nil {
		view.Card = &Card{ID: p.id, Caller: p.caller.ID, Steps: p.steps, Conversation: p.ticket.conversation, Offer: p.offer(now), Left: p.expiry.left(now)}
	}
	for _, s := range a.callers {
		view.Callers = append(view.Callers, CallerView{
			Caller: s.Caller, LeaseLeft: s.lease.left(now), LeaseEnd: s.lease.until.Wall, WantedControl: s.wantedControl,
			StandingLeft: s.standingLeft(now), InControl: s.inControl(now),
			AutoApproveLeft: s.autoApproval.left(now), UntilStopped: s.autoApproval.left(now) > MaxLease,
		})
	}
	return view
}

// Caller returns one caller's standing; an unknown caller's is empty.
func (v View) Caller(id CallerID) CallerView {
	for _, caller := range v.Callers {
		if caller.ID == id {
			return caller
		}
	}
	return CallerView{}
}
