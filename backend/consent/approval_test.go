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
		grant := Grant{Shell: true}
		test(t, New([]Caller{{"one", grant}, {"two", grant}}, SystemClock(), func() {}))
	})
}

func ask(t *testing.T, a *Authority, id CallerID) <-chan error {
	approval, err := a.Ask(id, action.Execute{Command: string(id)}, time.Hour)
	require.NoError(t, err)
	answered := make(chan error, 1)
	go func() { answered <- approval.Wait(t.Context()) }()
	synctest.Wait()
	return answered
}

func TestEachCardIgnoresAnswersAtFirst(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		first, second := ask(t, a, "one"), ask(t, a, "two")
		assert.Error(t, a.CheckInput())
		for _, answered := range []<-chan error{first, second} {
			card := a.View().Card.ID
			time.Sleep(AnswerDelay - time.Millisecond)
			require.ErrorIs(t, a.Answer(card, Answer{Approve: true}), ErrTooSoon)
			time.Sleep(time.Millisecond)
			require.NoError(t, a.Answer(card, Answer{Approve: true}))
			assert.NoError(t, <-answered)
			assert.ErrorIs(t, a.Answer(card, Answer{Approve: true}), ErrWithdrawn)
		}
		assert.NoError(t, a.CheckInput())
		assert.False(t, a.AutoApproves("one"))
	})
}

func TestSilenceIsANoAndARejectionPausesOnlyItsCaller(t *testing.T) {
	inBubble(t, func(t *testing.T, a *Authority) {
		start := time.Now()
		assert.ErrorIs(t, <-ask(t, a, "one"), errSilence)
		assert.Equal(t, maxSilence, time.Since(start))

		answered := ask(t, a, "one")
		time.Sleep(time.Second)
		require.NoError(t, a.Answer(a.View().Card.ID, Answer{}))
		assert.ErrorContains(t, <-answered, "rejected")
		time.Sleep(rejectionPause - time.Millisecond)
		_, err := a.Ask("one", action.Execute{}, time.Hour)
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
