// Package engine is the one path from a door to an effect. A door authenticates a caller, builds a
// [Run], and passes it to [Engine.Admit] and [Engine.Submit]. The engine asks consent, orders the
// work, marks it started in the journal, executes it and audits it.
package engine

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/browser"
	"deskbridge/backend/consent"
	"deskbridge/backend/folders"
	"deskbridge/backend/journal"
	"deskbridge/backend/shell"
)

// Run is one request of one caller.
type Run struct {
	Caller       consent.CallerID
	CallerName   string
	Door         string
	Peer         string // The name of the computer that it is sent on to, if any.
	ID           string // The caller's own name for the request.
	Session      string
	Conversation string            // Set only for a run that a chat turn ordered.
	Command      journal.CommandID // Zero when the door has not journaled it.

	Steps   []action.Step
	Settle  time.Duration // An extra wait after the steps.
	Closing *action.Step  // An observation, made once all steps have completed.

	Deadline  time.Time     // Of the whole run; may be zero.
	StepLimit time.Duration // Of each step; may be zero.

	// Slots, if set, bounds how many runs execute at once. One that waits for its turn or for the
	// person takes none.
	Slots chan struct{}
	// Progress, if set, is called with the index of each step as it starts, and with Asking while the
	// person is being asked. It must not block.
	Progress func(step int)
}

// Asking is the Progress of a run that waits for the person.
const Asking = -1

// Report is how a run ended.
type Report struct {
	Steps   []action.Outcome
	Closing action.Outcome
	Refusal *action.Error // Why no step was started.
}

// Refused returns the report of a run that never started.
func Refused(run Run, why error) Report {
	refusal := action.AsError(why)
	outcomes := slices.Repeat([]action.Outcome{{Status: action.NotExecuted}}, max(1, len(run.Steps)))
	outcomes[0].Err = refusal
	return Report{Steps: outcomes, Refusal: refusal}
}

// Capabilities are what the engine can do things with.
type Capabilities struct {
	Apps      *apps.Apps // Nil when there is no display.
	NoDesktop error      // Why there is none.
	Folders   *folders.Folders
	Shell     *shell.Shell
	Browser   *browser.Browser
}

// Observers are told what the engine does.
type Observers struct {
	Audited func(journal.AuditEntry)
	Feed    *Feed // Nil when nobody watches.
}

// Engine executes runs. It is safe for concurrent use.
type Engine struct {
	authority *consent.Authority
	db        *journal.DB
	log       *slog.Logger
	parts     Capabilities
	observers Observers
	handlers  map[string]handler

	mu         sync.Mutex
	lanes      lanes
	inputEnded time.Time
	live       map[*execution]bool // Submitted and not yet ended.
	ending     sync.WaitGroup
}

// New returns an engine.
func New(authority *consent.Authority, db *journal.DB, log *slog.Logger, parts Capabilities, observers Observers) *Engine {
	e := &Engine{authority: authority, db: db, log: log, parts: parts, observers: observers, lanes: lanes{}, live: map[*execution]bool{}}
	e.handlers = e.bind()
	return e
}

// Admit returns why a run could not start now, even if the person were asked, or nil. It has no
// effect and does not block, so a door may call it inside a transaction.
func (e *Engine) Admit(run Run) error {
	for _, step := range run.Steps {
		if err := step.Validate(); err != nil {
			return err
		}
	}
	_, err := e.authority.Ticket(run.Caller, run.Steps, run.Conversation).Assess()
	return err
}

// Knows reports, as Admit would, whether the person has let a caller in at all.
func (e *Engine) Knows(caller consent.CallerID) error {
	return e.Admit(Run{Caller: caller, Steps: []action.Step{action.SystemInfo.With(action.None{})}})
}

// Submit gives the run its place behind the earlier ones that it must follow, and returns at once.
// The report comes on the channel. Consent is asked again when the run's turn has come, and before
// each effect. The run halts when ctx ends.
func (e *Engine) Submit(ctx context.Context, run Run) <-chan Report {
	x := &execution{
		Engine: e, run: run, ticket: e.authority.Ticket(run.Caller, run.Steps, run.Conversation),
		patient: e.authority.View().Caller(run.Caller).Asks,
	}
	ctx, x.cancel = context.WithCancelCause(ctx)
	x.entry = e.observers.Feed.add(run, x.explained)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.live[x] = true
	x.order, x.work = e.lanes.join(x.orderLanes()), e.lanes.join(x.workLanes())
	reported := make(chan Report, 1)
	e.ending.Go(func() {
		defer x.cancel(nil)
		reported <- x.execute(ctx)
		x.finishAfterwards(ctx)
		e.mu.Lock()
		delete(e.live, x)
		e.mu.Unlock()
		e.leave(x.work)
		e.leave(x.order)
	})
	return reported
}

// Stop withdraws all authority, cancels what runs or waits, and lets go of the browser.
func (e *Engine) Stop() {
	e.authority.Stop()
	e.Cancel(func(Run) bool { return true }, consent.ErrStopped)
	e.parts.Browser.Keep(nil)
}

// Cancel halts the runs that match, and reports whether there were any.
func (e *Engine) Cancel(matches func(Run) bool, why error) (found bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for x := range e.live {
		if matches(x.run) {
			found = true
			x.cancel(why)
		}
	}
	return found
}

// Close stops the engine, and returns once nothing uses a capability. The doors must be shut.
func (e *Engine) Close() {
	e.Stop()
	e.ending.Wait()
}
