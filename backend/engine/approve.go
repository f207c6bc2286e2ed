package engine

import (
	"context"
	"slices"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/shell"
)

const (
	// inputRest is how long after agent input a card waits, so that nothing still on its way can land on it.
	inputRest = time.Second
	// maxWait bounds each wait of a run for others: for its turn, or for their cards.
	maxWait = consent.MaxSilence + 30*time.Second
)

var errWaitedLong = action.Errorf(action.Busy, "Other work kept the desktop for too long, so nothing was done. Try again.")

func await(ctx context.Context, ready <-chan struct{}) error {
	select {
	case <-ready:
	case <-ctx.Done():
	case <-time.After(maxWait):
		return errWaitedLong
	}
	return context.Cause(ctx)
}

// approve returns once the run has its lanes and its consent, and names that consent. It keeps no
// lane of work while it waits for the person, so that others are not held up.
func (x *execution) approve(ctx context.Context) (consent.Basis, error) {
	if err := await(ctx, x.order.turn); err != nil {
		return "", err
	}
	for first := true; ; first = false {
		if err := await(ctx, x.work.turn); err != nil {
			return "", err
		}
		basis, err := x.ticket.Assess()
		if err == nil && first {
			err = x.markStarted()
		}
		if err != nil {
			return "", err
		}
		again, blocked := x.authority.CheckInput()
		switch {
		case basis != consent.MustAsk && (blocked == nil || !x.couldAnswerCard()):
			return basis, nil
		case basis != consent.MustAsk && !x.patient:
			return "", blocked
		}
		x.leave(x.work)
		if basis == consent.MustAsk {
			err = x.ask(ctx)
		} else {
			err = await(ctx, again)
		}
		if x.work = x.join(x.workLanes()...); err != nil {
			return "", err
		}
	}
}

// couldAnswerCard reports whether the run has input other than launching an app. A page may hold the terminal that asks.
func (x *execution) couldAnswerCard() bool {
	return slices.ContainsFunc(x.run.Steps, func(step action.Step) bool {
		return step.Kind == action.Input && step.Name != action.AppLaunch.Name || step.Kind == action.Effect && usesPage(step)
	})
}

// ask puts the run to the person, unless the caller's last card has given it what it needs.
func (x *execution) ask(ctx context.Context) error {
	card := x.join("card " + string(x.run.Caller))
	defer x.leave(card)
	if err := await(ctx, card.turn); err != nil {
		return err
	}
	if basis, err := x.ticket.Assess(); basis != consent.MustAsk {
		return err
	}
	if action.RiskOf(x.run.Steps) == action.Critical {
		if err := x.parts.Shell.CheckRoom(); err != nil {
			return err
		}
	}
	approval, err := x.askAfterInput(ctx, func() (*consent.Approval, error) {
		within := consent.MaxSilence
		if deadline, ok := ctx.Deadline(); ok {
			within = time.Until(deadline)
		}
		return x.ticket.Ask(x.explained(), within)
	})
	if err != nil {
		return err
	}
	x.progress(Asking)
	x.restAfterInput(ctx)
	if x.parts.Apps != nil && slices.ContainsFunc(x.run.Steps, usesWholeScreen) {
		x.restoreFocus = x.parts.Apps.KeepFocus()
	}
	return approval.Wait(ctx)
}

// usesWholeScreen reports whether a step's keys go to whichever window has the focus.
func usesWholeScreen(step action.Step) bool {
	return step.Kind == action.Input && step.Need().App == action.PrimaryScreen
}

// askAfterInput opens an approval in the input lane: earlier input ends first, and later input finds it open.
func (e *Engine) askAfterInput(ctx context.Context, open func() (*consent.Approval, error)) (*consent.Approval, error) {
	input := e.join(inputLane)
	defer e.leave(input)
	if err := await(ctx, input.turn); err != nil {
		return nil, err
	}
	return open()
}

func (e *Engine) restAfterInput(ctx context.Context) {
	e.mu.Lock()
	rest := inputRest - time.Since(e.inputEnded)
	e.mu.Unlock()
	action.Sleep(ctx, rest)
}

// explained returns the steps as the person is to read them.
func (x *execution) explained() []action.Step {
	steps := slices.Clone(x.run.Steps)
	refsKnown := true // Until the run takes a snapshot of its own.
	for i, step := range steps {
		refsKnown = refsKnown && step.Name != action.BrowserSnapshot.Name
		if command, ok := step.Params.(action.Execute); ok {
			command.Dir = shell.Dir(command)
			steps[i].Params = command
		} else if step.Scope == action.ScopeBrowser && refsKnown {
			steps[i] = x.parts.Browser.Explain(x.call(context.Background()), step)
		} else if x.parts.Apps != nil {
			steps[i] = x.parts.Apps.Explain(x.call(context.Background()), step)
		}
	}
	return steps
}

var errWithdrawn = action.Errorf(action.Interrupted, "The command was cancelled by its caller before it started.")

// kill also withdraws a request whose command has not started.
func (e *Engine) kill(call action.Call, params action.Kill) (action.Handle, error) {
	killed, err := e.parts.Shell.Kill(call, params)
	if err != nil || killed.State != action.NoSuch {
		return killed, err
	}
	asked := func(run Run) bool {
		return string(run.Caller) == call.Owner && run.ID == params.Request && action.RiskOf(run.Steps) == action.Critical
	}
	if !e.Cancel(asked, errWithdrawn) {
		return killed, nil
	}
	if killed, err = e.parts.Shell.Kill(call, params); killed.State == action.NoSuch { // Unless it has started meanwhile.
		killed.State = action.Killed
	}
	return killed, err
}
