package engine

import (
	"context"
	"errors"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
)

// Relay watches over a run that send carries to the peer that the run names. It is shown and audited
// here too, and Stop ends the context of send. That is given a function like [Run.Progress], or nil
// if nobody can watch.
func (e *Engine) Relay(ctx context.Context, run Run, send func(context.Context, func(step int)) Report) Report {
	x := &execution{Engine: e, run: run}
	ctx, x.cancel = context.WithCancelCause(ctx)
	defer x.cancel(nil)
	e.mu.Lock()
	e.live[x] = true
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.live, x)
	}()
	if err := e.authority.CheckRelay(run.Caller); err != nil {
		e.Record(run, err)
		return Refused(run, err)
	}
	began, decision := time.Now(), "sent to "+run.Peer
	entry := e.observers.Feed.add(run, func() []action.Step { return run.Steps })
	e.observers.Feed.advance(entry, 0)
	var advance func(int)
	if entry != nil {
		advance = func(step int) { e.observers.Feed.advance(entry, step) }
	}
	report := send(ctx, advance)
	for i, outcome := range report.Steps {
		e.audit(run, i, began, decision, outcome.Status)
	}
	e.observers.Feed.end(entry, decision, report)
	return report
}

// AskFor puts a peer's card to the person here, as carefully as one of this computer's. Stop rejects it.
func (e *Engine) AskFor(ctx context.Context, card consent.Relayed) (consent.Answer, error) {
	approval, err := e.askAfterInput(ctx, func() (*consent.Approval, error) { return e.authority.AskFor(card) })
	if err != nil {
		return consent.Answer{}, err
	}
	e.restAfterInput(ctx)
	if err := approval.Wait(ctx); err != nil && !errors.Is(err, consent.ErrStopped) {
		return consent.Answer{}, err
	}
	return approval.Given(), nil
}
