package engine

import (
	"cmp"
	"context"
	"runtime/debug"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/journal"
)

// execute carries out a run, and returns with its report what allowed or refused it.
func (e *Engine) execute(ctx context.Context, run Run, place *place) (report Report, decision string) {
	select {
	case <-place.turn:
	case <-ctx.Done():
	}
	err := cmp.Or(context.Cause(ctx), e.Admit(run))
	if err == nil {
		err = e.markStarted(run)
	}
	if err != nil {
		refusal := action.AsError(err)
		return Report{Step: action.Outcome{Status: action.NotExecuted, Err: refusal}}, string(refusal.Code)
	}

	report.Step = e.step(ctx, run, run.Step)
	if report.Step.Status == action.Completed && run.Settle > 0 {
		select {
		case <-time.After(run.Settle):
		case <-ctx.Done():
		}
	}
	if report.Step.Status == action.Completed && run.Closing != nil {
		report.Closing = e.step(ctx, run, action.ScreenCapture.With(*run.Closing))
	}
	return report, decisions[run.Step.Risk]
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

func (e *Engine) step(ctx context.Context, run Run, step action.Step) action.Outcome {
	need, grant := step.Need(), e.authority.View().Caller(run.Caller).Grant
	call := action.Call{
		Context: ctx, Owner: string(run.Caller), Session: run.Session, Apps: grant.Apps, Clipboard: grant.Clipboard,
		Permit: func() error { return cmp.Or(context.Cause(ctx), e.authority.Check(run.Caller, need)) },
	}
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
