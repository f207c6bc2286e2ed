package consent

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"deskbridge/backend/action"
)

// inBubble runs a test on a clock that moves only when the test sleeps.
func inBubble(t *testing.T, test func(*testing.T, *Authority)) {
	synctest.Test(t, func(t *testing.T) {
		a := New(SystemClock(), func() {})
		a.Admit(Caller{ID: "one", Grant: Grant{Shell: true}})
		a.Admit(Caller{ID: "two", Grant: Grant{Shell: true}})
		a.Admit(Caller{ID: "local", Grant: Grant{Apps: []string{"editor"}, Shell: true, Clipboard: true}, Asks: true})
		test(t, a)
	})
}

var (
	command = action.ShellExecute.With(action.Execute{Command: "true"})
	click   = action.MouseClick.With(action.Click{}).Aimed("editor", "")
	paste   = action.ClipboardRead.With(action.None{})
)

func (a *Authority) AutoApproves(id CallerID) bool {
	return basisOf(a, id, "", command) == ByAutoApproval
}

func basisOf(a *Authority, id CallerID, conversation string, steps ...action.Step) Basis {
	basis, _ := a.Ticket(id, steps, conversation).Assess()
	return basis
}

func inputRefusal(a *Authority) error {
	_, err := a.CheckInput()
	return err
}

func ask(t *testing.T, a *Authority, id CallerID) <-chan error {
	return askFor(t, a.Ticket(id, []action.Step{command}, ""))
}

func askFor(t *testing.T, ticket *Ticket) <-chan error {
	approval, err := ticket.Ask(ticket.steps, time.Hour)
	require.NoError(t, err)
	answered := make(chan error, 1)
	go func() { answered <- approval.Wait(t.Context()) }()
	synctest.Wait()
	return answered
}

func TestEachCardIgnoresAnswersAtFirst(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		first, second := ask(t, a, "one"), ask(t, a, "two")
		assert.Error(t, inputRefusal(a))
		for _, answered := range []<-chan error{first, second} {
			card := a.View().Card.ID
			time.Sleep(AnswerDelay - time.Millisecond)
			require.ErrorIs(t, a.Answer(card, Answer{Approve: true}), ErrTooSoon)
			time.Sleep(time.Millisecond)
			require.NoError(t, a.Answer(card, Answer{Approve: true}))
			assert.NoError(t, <-answered)
			assert.ErrorIs(t, a.Answer(card, Answer{Approve: true}), ErrWithdrawn)
		}
		assert.NoError(t, inputRefusal(a))
		assert.False(t, a.AutoApproves("one"))
	})
}

func TestSilenceIsANoAndARejectionPausesOnlyItsCaller(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		start := time.Now()
		assert.ErrorIs(t, <-ask(t, a, "one"), errSilence)
		assert.Equal(t, MaxSilence, time.Since(start))

		answered := ask(t, a, "one")
		time.Sleep(time.Second)
		require.NoError(t, a.Answer(a.View().Card.ID, Answer{}))
		assert.ErrorContains(t, <-answered, "rejected")
		time.Sleep(rejectionPause - time.Millisecond)
		_, err := a.Ticket("one", []action.Step{command}, "").Ask(nil, time.Hour)
		assert.Error(t, err)
		ask(t, a, "two")
		time.Sleep(time.Millisecond)
		ask(t, a, "one")
	})
}

func TestEveryRevocationEndsAutoApprovalCardsAndCommands(t *testing.T) {
	for name, revoke := range map[string]func(*Authority) error{
		"revoke": func(a *Authority) error { return a.RevokeShell("one") },
		"stop":   func(a *Authority) error { a.Stop(); a.Resume(); return nil },
		"off and on": func(a *Authority) error {
			return errors.Join(a.Narrow("one", Change{Shell: new(false)}), a.Change("one", Change{Shell: new(true)}))
		},
	} {
		inBubble(t, func(t *testing.T, a *Authority) {
			answered, life := ask(t, a, "one"), a.CommandLife("one")
			require.NoError(t, a.AutoApprove("one", UntilStopped))
			assert.False(t, a.AutoApproves("two"))
			require.NoError(t, revoke(a))
			assert.Error(t, <-answered, name)
			assert.Error(t, life.Err(), name)
			assert.False(t, a.AutoApproves("one"), name)
			assert.NoError(t, a.CommandLife("one").Err(), name)
		})
	}
}

func TestAutoApprovalEndsOnTime(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		require.NoError(t, a.AutoApprove("one", 5*time.Minute))
		time.Sleep(5*time.Minute - time.Second)
		assert.True(t, a.AutoApproves("one"))
		time.Sleep(time.Second)
		assert.False(t, a.AutoApproves("one"))
		assert.Error(t, a.AutoApprove("one", 2*time.Hour))
	})
}

func approved(t *testing.T, a *Authority, answer Answer, conversation string, steps ...action.Step) *Ticket {
	ticket := a.Ticket("local", steps, conversation)
	answered := askFor(t, ticket)
	time.Sleep(AnswerDelay)
	answer.Approve = true
	require.NoError(t, a.Answer(a.View().Card.ID, answer))
	require.NoError(t, <-answered)
	return ticket
}

func TestApprovalCoversItsOwnRunUntilControlEnds(t *testing.T) {
	for name, end := range map[string]func(*Authority, *Ticket){
		"the run ends": func(_ *Authority, ticket *Ticket) { ticket.Close() },
		"revoke":       func(a *Authority, _ *Ticket) { _ = a.RevokeLease("local") },
		"corner":       func(a *Authority, _ *Ticket) { a.ReachCorner(); a.ResetCorner() },
		"lock":         func(a *Authority, _ *Ticket) { a.LockScreen() },
		"stop":         func(a *Authority, _ *Ticket) { a.Stop(); a.Resume() },
	} {
		inBubble(t, func(t *testing.T, a *Authority) {
			ticket := approved(t, a, Answer{}, "", click, paste)
			require.NoError(t, errors.Join(ticket.Check(click.Need()), ticket.Check(paste.Need())))
			assert.Equal(t, MustAsk, basisOf(a, "local", "", click))
			end(a, ticket)
			assert.Error(t, ticket.Check(click.Need()), name)
			assert.Error(t, ticket.Check(paste.Need()), name)
		})
	}
}

func TestLeaseFromACardCoversNoHighRiskAndNoCommand(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		approved(t, a, Answer{AlsoFor: 15 * time.Minute}, "", click).Close()
		assert.Equal(t, []Basis{ByLease, MustAsk, MustAsk}, []Basis{basisOf(a, "local", "", click), basisOf(a, "local", "", click, paste), basisOf(a, "local", "", command)})
	})
}

func TestStandingConsentIsForOneConversationOneRiskAndThirtyMinutes(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		approved(t, a, Answer{Standing: true}, "chat", click).Close()
		time.Sleep(StandingLength - time.Second)
		assert.Equal(t, ByStanding, basisOf(a, "local", "chat", click))
		for _, other := range []Basis{basisOf(a, "local", "", click), basisOf(a, "local", "other", click), basisOf(a, "local", "chat", paste), basisOf(a, "local", "chat", command)} {
			assert.Equal(t, MustAsk, other)
		}
		time.Sleep(time.Second)
		assert.Equal(t, MustAsk, basisOf(a, "local", "chat", click))
	})
}

func TestCardGivesOnlyWhatItOffers(t *testing.T) {
	for _, c := range []struct {
		conversation string
		step         action.Step
		answer       Answer
	}{
		{"", click, Answer{Standing: true}},
		{"chat", command, Answer{Standing: true}},
		{"", paste, Answer{AlsoFor: time.Hour}},
		{"", click, Answer{AlsoFor: UntilStopped}},
	} {
		inBubble(t, func(t *testing.T, a *Authority) {
			askFor(t, a.Ticket("local", []action.Step{c.step}, c.conversation))
			time.Sleep(AnswerDelay)
			c.answer.Approve = true
			assert.ErrorIs(t, a.Answer(a.View().Card.ID, c.answer), ErrNotOffered)
		})
	}
}

func TestCardGoesWithTheGrantThatItNeeds(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		answered := askFor(t, a.Ticket("local", []action.Step{click}, ""))
		require.NoError(t, a.Change("local", Change{Shell: new(false)}))
		require.NotNil(t, a.View().Card)
		require.NoError(t, a.Change("local", Change{ClearApps: true, AddApps: []string{"other"}}))
		assert.ErrorContains(t, <-answered, "not allowed")
	})
}
