package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
)

// execution is a run from Submit to its end. One goroutine works on it.
type execution struct {
	*Engine
	run     Run
	ticket  *consent.Ticket
	patient bool // Its caller can be made to wait for the person.
	cancel  context.CancelCauseFunc
	entry   *Activity

	order, work  *place
	restoreFocus func(action.Call)
	afterwards   []func(context.Context)
}

func (x *execution) execute(ctx context.Context) Report {
	defer x.ticket.Close()
	began := time.Now()
	if !x.run.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, x.run.Deadline)
		defer cancel()
	}
	call := x.call(ctx)
	call.CommandLife = x.authority.CommandLife(x.run.Caller)
	basis, err := x.approve(ctx)
	if err == nil && x.run.Slots != nil {
		select {
		case x.run.Slots <- struct{}{}:
			defer func() { <-x.run.Slots }()
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	report, decision := Report{}, string(basis)
	if err == nil {
		report = x.steps(call, decision, began)
	} else {
		report = Refused(x.run, err)
		decision = string(report.Refusal.Code)
		for i := range x.run.Steps {
			x.audit(x.run, i, began, decision, action.NotExecuted)
		}
	}
	if x.run.Conversation != "" && errors.Is(context.Cause(ctx), context.Canceled) {
		x.ticket.Abandon()
	}
	x.observers.Feed.end(x.entry, decision, report)
	return report
}

func (x *execution) call(ctx context.Context) action.Call {
	return action.Call{
		Context: ctx, Owner: string(x.run.Caller), Name: x.run.CallerName, Session: x.run.Session, Request: x.run.ID, ReplyBy: x.run.Deadline,
		Permit:     func() error { return context.Cause(ctx) },
		Afterwards: func(do func(context.Context)) { x.afterwards = append(x.afterwards, do) },
	}
}

// steps executes in order, up to the first step that does not complete.
func (x *execution) steps(call action.Call, decision string, began time.Time) (report Report) {
	if x.restoreFocus != nil {
		limited, cancel := x.limited(call)
		x.restoreFocus(limited)
		cancel()
	}
	halted := false
	for i, step := range x.run.Steps {
		outcome := action.Outcome{Status: action.NotExecuted}
		if !halted {
			x.progress(i)
			outcome = x.step(call, step)
			halted = outcome.Status != action.Completed
		}
		report.Steps = append(report.Steps, outcome)
		x.observers.Feed.note(x.entry, i, outcome)
		x.audit(x.run, i, began, decision, outcome.Status)
		began = time.Now()
	}
	if !halted && x.run.Closing != nil {
		x.finishAfterwards(call)
		action.Sleep(call, x.run.Settle)
		report.Closing = x.step(call, *x.run.Closing)
	} else if !halted && x.run.Settle > 0 {
		action.Sleep(call, x.run.Settle)
	}
	return report
}

func (x *execution) progress(step int) {
	x.observers.Feed.advance(x.entry, step)
	if x.run.Progress != nil {
		x.run.Progress(step)
	}
}

func (x *execution) finishAfterwards(ctx context.Context) {
	for _, do := range x.afterwards {
		do(ctx)
	}
	x.afterwards = nil
}

// markStarted waits for the disk only before an effect: a read that is lost can do no harm twice.
func (x *execution) markStarted() error {
	if x.run.Command == 0 {
		return nil
	}
	write := x.db.WriteLazily
	if HasEffect(x.run.Steps) {
		write = x.db.Write
	}
	return write(func(tx *journal.Tx) error { return tx.StartCommand(x.run.Command) })
}

// limited returns the call with a step's time limit.
func (x *execution) limited(call action.Call) (action.Call, context.CancelFunc) {
	ctx, cancel := call.Context, func() {}
	if x.run.StepLimit > 0 {
		ctx, cancel = context.WithTimeout(ctx, x.run.StepLimit)
	}
	call.Context, call.Permit = ctx, func() error { return context.Cause(ctx) }
	return call, cancel
}

func (x *execution) step(call action.Call, step action.Step) action.Outcome {
	x.finishAfterwards(call)
	call, cancel := x.limited(call)
	defer cancel()
	need, grant := step.Need(), x.authority.View().Caller(x.run.Caller).Grant
	call.Apps, call.Folders, call.Clipboard, call.Browser = grant.Apps, grant.Folders, grant.Clipboard, grant.Browser
	call.Permit = func() error { return cmp.Or(context.Cause(call), x.overdue(), x.ticket.Check(need)) }
	if err := call.Permit(); err != nil {
		return action.Outcome{Status: action.NotExecuted, Err: action.AsError(err)}
	}
	result, err := x.invoke(call, step)
	if err == nil && step.Kind == action.Read {
		err = call.Permit() // What was read while the person said stop stays here.
	}
	if step.Kind == action.Input {
		x.mu.Lock()
		x.inputEnded = time.Now()
		x.mu.Unlock()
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

func (x *execution) overdue() error {
	if !x.run.Deadline.IsZero() && x.authority.Passed(x.run.Deadline) {
		return context.DeadlineExceeded
	}
	return nil
}

func (e *Engine) invoke(call action.Call, step action.Step) (result any, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			e.log.Error("An action crashed", "action", step.Name, "cause", fault, "stack", string(debug.Stack()))
			err = &action.Error{Code: action.Internal, Message: "Deskbridge met a fault of its own.", Partial: step.Kind != action.Read}
		}
	}()
	return e.handlers[step.Name](call, step.Params)
}
