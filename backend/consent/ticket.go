package consent

import (
	"slices"

	"deskbridge/backend/action"
)

// Basis names what allows something. Of a run's, the last in this list counts.
type Basis string

// The bases.
const (
	ByGrant        Basis = "granted"
	ByLease        Basis = "lease"
	ByStanding     Basis = "standing_consent"
	ByAutoApproval Basis = "auto_approved"
	ByApproval     Basis = "approved"
	MustAsk        Basis = "must_ask" // Nothing does yet, but the person can be asked.
)

var bases = []Basis{ByGrant, ByLease, ByStanding, ByAutoApproval, ByApproval, MustAsk}

// Ticket is one run's standing with the authority.
type Ticket struct {
	authority    *Authority
	caller       CallerID
	conversation string
	steps        []action.Step
	approved     bool // The person said yes, and has not taken that back.
}

// Ticket returns the ticket of a run. The conversation is empty unless the run came from a chat.
// Close a ticket that has been asked for.
func (a *Authority) Ticket(caller CallerID, steps []action.Step, conversation string) *Ticket {
	return &Ticket{authority: a, caller: caller, conversation: conversation, steps: steps}
}

// Assess returns what allows the whole run now, or the *action.Error of the first step that is refused.
func (t *Ticket) Assess() (Basis, error) {
	highest := 0
	for _, step := range t.steps {
		basis, err := t.basis(step.Need())
		if err != nil {
			return "", err
		}
		highest = max(highest, slices.Index(bases, basis))
	}
	return bases[highest], nil
}

// Check is the gate before each effect: it returns nil only if the run may do now what need describes.
func (t *Ticket) Check(need action.Need) error {
	basis, err := t.basis(need)
	switch {
	case basis != MustAsk:
		return err
	case need.Risk == action.Medium:
		return action.Errorf(action.NoLease, "Control ended while the run was under way. Observe, and ask again if the person wants you to go on.")
	default:
		return action.Errorf(action.NotApproved, "The consent for this step ended while the run was under way.")
	}
}

func (t *Ticket) basis(need action.Need) (Basis, error) {
	a := t.authority
	a.mu.Lock()
	s := a.find(t.caller)
	basis, err := t.decide(s, need)
	newWish := err != nil && action.AsError(err).Code == action.NoLease && !s.wantedControl
	if newWish {
		s.wantedControl = true
	}
	a.mu.Unlock()
	if newWish {
		a.changed()
	}
	return basis, err
}

var errUnknownCaller = action.Errorf(action.UnknownCaller, "This requester and agent are not allowed on this computer. The person there can pair them.")

func (t *Ticket) decide(s *standing, need action.Need) (Basis, error) {
	a := t.authority
	switch {
	case s == nil:
		return "", errUnknownCaller
	case need.Scope == action.ScopeStatus:
		return ByGrant, nil
	case a.paused:
		return "", ErrStopped
	}
	if err := s.Grant.covers(need); err != nil || need.Risk == action.Low {
		return ByGrant, err
	}
	now, shell := a.clock(), need.Risk == action.Critical
	switch consent := s.conversations[t.conversation]; {
	case need.Risk == action.High && !s.Asks:
		return "", action.Errorf(action.NotApproved, "This action is not open to this caller.")
	case a.latched && !shell:
		return "", action.Errorf(action.CornerStop, "The person at the computer used the emergency stop. Control stays off until they reset it.")
	case t.approved:
		return ByApproval, nil
	case shell && s.autoApproval.left(now) > 0:
		return ByAutoApproval, nil
	case need.Risk == action.Medium && s.lease.left(now) > 0:
		return ByLease, nil
	case !shell && consent != nil && consent.risk >= need.Risk && consent.left(now) > 0:
		return ByStanding, nil
	case shell || s.Asks:
		return MustAsk, nil
	case need.Scope == action.ScopeBrowser:
		return "", action.Errorf(action.NoLease, "The browser is observe-only now. Ask the person at the computer to grant control in Deskbridge.")
	}
	return "", action.Errorf(action.NoLease, "Apps are observe-only now. Ask the person at the computer to grant control in Deskbridge.")
}

// has reports whether any step is of one of the risks.
func (t *Ticket) has(risks ...action.Risk) bool {
	return slices.ContainsFunc(t.steps, func(step action.Step) bool { return slices.Contains(risks, step.Need().Risk) })
}

func (t *Ticket) controls() bool  { return t.has(action.Medium, action.High) }
func (t *Ticket) runsShell() bool { return t.has(action.Critical) }

// Abandon ends the standing consent of the run's conversation, whose work has been cancelled.
func (t *Ticket) Abandon() {
	t.authority.apply(func() {
		if s := t.authority.find(t.caller); s != nil {
			delete(s.conversations, t.conversation)
		}
	})
}

// Close ends the run's approval, if it had one.
func (t *Ticket) Close() {
	a := t.authority
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.find(t.caller); s != nil {
		s.revoke(func(other *Ticket) bool { return other == t })
	}
}

// revoke takes back the approval of the caller's runs that match.
func (s *standing) revoke(matches func(*Ticket) bool) {
	s.approved = slices.DeleteFunc(s.approved, func(t *Ticket) bool {
		t.approved = t.approved && !matches(t)
		return !t.approved
	})
}
