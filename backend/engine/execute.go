package engine

import (
	"cmp"
	"context"
	"runtime/debug"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
)

// execute carries out a run, and returns with its report what allowed or refused it.
func (e *Engine) execute(ctx context.Context, run Run, place *place) (report Report, decision string) {
	select {
	case <-place.turn:
	case <-ctx.Done():
	}
	commandLife := e.authority.CommandLife(run.Caller)
	err := cmp.Or(context.Cause(ctx), e.Admit(run))
	if err == nil {
		err = e.markStarted(run)
	}
	if err == nil {
		decision, err = e.approve(ctx, run)
	}
	if err != nil {
		refusal := action.AsError(err)
		return Report{Step: action.Outcome{Status: action.NotExecuted, Err: refusal}}, string(refusal.Code)
	}

	call := action.Call{Context: ctx, Owner: string(run.Caller), Session: run.Session, Request: run.ID, CommandLife: commandLife}
	if report.Step = e.step(call, run.Step); report.Step.Status != action.Completed {
		return report, decision
	}
	if run.Settle > 0 {
		action.Sleep(ctx, run.Settle)
	}
	if run.Closing != nil {
		report.Closing = e.step(call, action.ScreenCapture.With(*run.Closing))
	}
	return report, decision
}

// markStarted waits for the disk only before an effect: a read that is lost can do no harm twice.
func (e *Engine) markStarted(run Run) error {
	if run.Command == 0 {
		return nil
	}
	write := e.db.Write
	if run.Step.Kind == action.Read {
		write = e.db.WriteLazily
	}
	return write(func(tx *journal.Tx) error { return tx.StartCommand(run.Command) })
}

func (e *Engine) step(call action.Call, step action.Step) action.Outcome {
	caller, need := consent.CallerID(call.Owner), step.Need()
	grant := e.authority.View().Caller(caller).Grant
	call.Apps, call.Folders, call.Clipboard = grant.Apps, grant.Folders, grant.Clipboard
	call.Permit = func() error { return cmp.Or(context.Cause(call), e.authority.Check(caller, need)) }
	result, err := e.invoke(call, step)
	if err == nil && step.Kind == action.Read {
		err = call.Permit() // What was read while the person said stop stays here.
	}
	if err == nil {
		return action.Outcome{Status: action.Completed, Result: result}
	}
	outcome := action.Outcome{Status: action.Failed, Err: action.AsError(err)}
	if outcome.Err.Partial {
		outcome.Status = action.Unknown
	}
	return outcome
}

func (e *Engine) invoke(call action.Call, step action.Step) (result any, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			e.log.Error("An action crashed", "action", step.Name, "cause", fault, "stack", string(debug.Stack()))
			err = &action.Error{Code: action.Internal, Message: "Deskbridge met a fault of its own.", Partial: step.Kind != action.Read}
		}
	}()
	if err := call.Permit(); err != nil {
		return nil, err
	}
	return e.handlers[step.Name](call, step.Params)
}
