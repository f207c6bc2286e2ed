// Package engine is the one path from a door to an effect. A door authenticates a caller, builds a
// [Run], and passes it to [Engine.Admit] and [Engine.Submit]. The engine asks consent, orders the
// work, marks it started in the journal, executes it and audits it.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/consent"
	"deskbridge/backend/folders"
	"deskbridge/backend/journal"
	"deskbridge/backend/shell"
)

// Run is one request of one caller.
type Run struct {
	Caller     consent.CallerID
	CallerName string
	Door       string
	ID         string // The caller's own name for the request.
	Session    string
	Deadline   time.Time
	Command    journal.CommandID // Zero when the door has not journaled it.

	Step    action.Step
	Settle  time.Duration   // An extra wait after the step.
	Closing *action.Capture // Observed once the step has completed.
}

// Report is how a run ended.
type Report struct {
	Step    action.Outcome
	Closing action.Outcome
}

// Capabilities are what the engine can do things with.
type Capabilities struct {
	Apps      *apps.Apps // Nil when there is no display.
	NoDesktop error      // Why there is none.
	Folders   *folders.Folders
	Shell     *shell.Shell
}

// Engine executes runs. It is safe for concurrent use.
type Engine struct {
	authority *consent.Authority
	db        *journal.DB
	log       *slog.Logger
	parts     Capabilities
	handlers  map[string]handler
	audited   func(journal.AuditEntry)

	mu            sync.Mutex
	lanes         lanes
	inputEnded    time.Time
	shellRequests map[requestKey]context.CancelCauseFunc // Submitted and not yet ended.
	runs          context.Context                        //nolint:containedctx // The parent of every run since the last Stop.
	cancel        context.CancelCauseFunc
}

// New returns an engine. It calls audited with each entry that it adds to the audit log.
func New(authority *consent.Authority, db *journal.DB, log *slog.Logger, parts Capabilities, audited func(journal.AuditEntry)) *Engine {
	e := &Engine{authority: authority, db: db, log: log, parts: parts, audited: audited}
	e.lanes, e.shellRequests = lanes{}, map[requestKey]context.CancelCauseFunc{}
	e.handlers = e.bind()
	e.runs, e.cancel = context.WithCancelCause(context.Background())
	return e
}

// Admit returns why a run could not start now, or nil. It has no effect and does not block, so a
// door may call it inside a transaction.
func (e *Engine) Admit(run Run) error {
	if err := run.Step.Validate(); err != nil {
		return err
	}
	return e.authority.Check(run.Caller, run.Step.Need())
}

// Knows reports, as Admit would, whether the person has let a caller in at all.
func (e *Engine) Knows(caller consent.CallerID) error {
	return e.authority.Check(caller, action.Need{Scope: action.ScopeStatus})
}

// Submit gives the run its place behind the earlier ones that it must follow, and returns at once.
// The report comes on the channel. Consent is asked again when the run's turn has come.
func (e *Engine) Submit(run Run) <-chan Report {
	e.mu.Lock()
	defer e.mu.Unlock()
	ctx, withdraw := context.WithCancelCause(e.runs)
	key := requestKey{run.Caller, run.ID}
	if run.Step.Risk == action.Critical {
		e.shellRequests[key] = withdraw
	}
	place := e.lanes.join(lanesOf(run))
	reported := make(chan Report, 1)
	go func() {
		defer withdraw(nil)
		ctx, cancel := context.WithDeadline(ctx, run.Deadline)
		defer cancel()
		began := time.Now()
		report, decision := e.execute(ctx, run, place)
		e.mu.Lock()
		delete(e.shellRequests, key)
		if run.Step.Kind == action.Input && report.Step.Status != action.NotExecuted {
			e.inputEnded = time.Now()
		}
		e.mu.Unlock()
		e.audit(run, began, decision, report.Step.Status)
		reported <- report
		e.leave(place)
	}()
	return reported
}

func (e *Engine) leave(place *place) {
	<-place.turn // A run that gave up while waiting must not let later ones overtake earlier ones.
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lanes.leave(place)
}

// Stop withdraws all authority, and cancels what runs or waits.
func (e *Engine) Stop() {
	e.authority.Stop()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cancel(consent.ErrStopped)
	e.runs, e.cancel = context.WithCancelCause(context.Background())
}

// Record audits a request that a door answered by itself: refused it if err is not nil. The run's
// step may be empty.
func (e *Engine) Record(run Run, err error) {
	if err != nil {
		e.audit(run, time.Now(), string(action.AsError(err).Code), action.NotExecuted)
	} else {
		e.audit(run, time.Now(), "granted", action.Completed)
	}
}

// RecordInterrupted audits a run that was under way when Deskbridge last ended.
func (e *Engine) RecordInterrupted(run Run) {
	e.audit(run, time.Now(), "before_restart", action.Unknown)
}

func (e *Engine) audit(run Run, began time.Time, decision string, status action.Status) {
	entry := journal.AuditEntry{
		Time: began, Caller: run.CallerName, Door: run.Door, Action: cmp.Or(run.Step.Name, "unknown"),
		Decision: decision, Outcome: string(status), DurationMs: time.Since(began).Milliseconds(),
	}
	if err := e.db.Audit(entry); err != nil {
		e.log.Error("Could not write the audit log", "cause", err)
	}
	e.audited(entry)
}
