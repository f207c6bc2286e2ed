package peers

import (
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"sync"
	"time"
)

// proofLimit is how long after its share a computer has to prove the key.
const proofLimit = 30 * time.Second

// Invitation is a code that is on show at the computer to be used. It takes one attempt.
type Invitation struct {
	Code string

	accept func(context.Context, Computer) error
	failed func(error)

	mu      sync.Mutex
	tried   bool
	joiner  Computer
	key     sessionKey // Until the proof has come.
	overdue *time.Timer
}

// Invite makes a code. A computer that knows it is put to accept, which asks the person and saves it.
// An attempt that does not get so far is reported to failed.
func Invite(accept func(context.Context, Computer) error, failed func(error)) *Invitation {
	number, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // It never fails.
	return &Invitation{Code: fmt.Sprintf("%06d", number), accept: accept, failed: failed}
}

// Answer takes a step from a computer. A nil invitation refuses every one.
func (i *Invitation) Answer(ctx context.Context, self, other Computer, step Step) Step {
	other.Name = CleanName(step.Name)
	answer, ok := Step{}, false
	switch {
	case i == nil:
	case step.Step == knock:
		i.mu.Lock()
		ok = !i.tried
		i.mu.Unlock()
	case step.Step == share:
		answer, ok = i.share(self, other, step.Share)
	case step.Step == prove:
		answer.Proof, ok = i.check(ctx, other, step.Proof)
	}
	if !ok {
		return Step{Step: step.Step, Matrix: self.Matrix, Refused: true}
	}
	answer.Step, answer.Name, answer.Matrix = step.Step, self.Name, self.Matrix
	return answer
}

// share uses the code up, since its answer lets the other side test one guess.
func (i *Invitation) share(self, other Computer, theirs []byte) (Step, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.tried {
		return Step{}, false
	}
	i.tried, i.joiner = true, other
	own, err := start(i.Code, inviting, other, self)
	if err == nil {
		i.key, err = agree(own, theirs)
	}
	if err != nil {
		i.failed(ErrWrongCode)
		return Step{}, false
	}
	i.overdue = time.AfterFunc(proofLimit, func() { i.failed(ErrWrongCode) })
	return Step{Share: own.Bytes(), Proof: i.key.proof(byInviter)}, true
}

func (i *Invitation) check(ctx context.Context, other Computer, proof []byte) ([]byte, bool) {
	i.mu.Lock()
	key, joiner := i.key, i.joiner
	expected := key != nil && joiner.Key == other.Key && joiner.Matrix == other.Matrix && i.overdue.Stop()
	if expected {
		i.key = nil
	}
	i.mu.Unlock()
	switch {
	case !expected:
		return nil, false
	case !key.proves(byJoiner, proof):
		i.failed(ErrWrongCode)
		return nil, false
	}
	return key.proof(accepted), i.accept(ctx, joiner) == nil
}
