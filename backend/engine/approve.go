package engine

import (
	"context"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/shell"
)

// inputRest is how long after agent input a card waits, so that nothing still on its way can land on it.
const inputRest = time.Second

// approve gets what a run needs beyond Admit, and names what allowed it.
func (e *Engine) approve(ctx context.Context, run Run) (decision string, err error) {
	command, critical := run.Step.Params.(action.Execute)
	switch {
	case run.Step.Name == action.AppLaunch.Name: // It cannot answer a card.
		return "lease", nil
	case run.Step.Kind == action.Input:
		return "lease", e.authority.CheckInput()
	case !critical:
		return "granted", nil
	}
	if err := e.parts.Shell.CheckRoom(); err != nil {
		return "", err
	}
	if e.authority.AutoApproves(run.Caller) {
		return "auto_approved", nil
	}
	command.Dir = shell.Dir(command)
	approval, err := e.askAfterInput(ctx, run, command)
	if err != nil {
		return "", err
	}
	e.mu.Lock()
	rest := inputRest - time.Since(e.inputEnded)
	e.mu.Unlock()
	action.Sleep(ctx, rest)
	return "approved", approval.Wait(ctx)
}

// askAfterInput opens the approval in the input lane: earlier input ends first, and later input finds it open.
func (e *Engine) askAfterInput(ctx context.Context, run Run, command action.Execute) (*consent.Approval, error) {
	e.mu.Lock()
	place := e.lanes.join([]string{inputLane})
	e.mu.Unlock()
	defer func() { go e.leave(place) }()
	select {
	case <-place.turn:
		return e.authority.Ask(run.Caller, command, time.Until(run.Deadline))
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

var errWithdrawn = action.Errorf(action.Interrupted, "The command was cancelled by its caller before it started.")

// kill also withdraws a request whose command has not started.
func (e *Engine) kill(call action.Call, params action.Kill) (action.Handle, error) {
	killed, err := e.parts.Shell.Kill(call, params)
	if err != nil || killed.State != action.NoSuch {
		return killed, err
	}
	e.mu.Lock()
	withdraw, waiting := e.shellRequests[requestKey{consent.CallerID(call.Owner), params.Request}]
	e.mu.Unlock()
	if !waiting {
		return killed, nil
	}
	withdraw(errWithdrawn)
	if killed, err = e.parts.Shell.Kill(call, params); killed.State == action.NoSuch { // Unless it has started meanwhile.
		killed.State = action.Killed
	}
	return killed, err
}

type requestKey struct {
	caller consent.CallerID
	id     string
}
