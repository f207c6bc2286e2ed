package engine

import (
	"cmp"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
)

// Record audits a request that a door answered by itself: refused it if err is not nil. The run may
// have no steps.
func (e *Engine) Record(run Run, err error) {
	report, decision := Report{Steps: []action.Outcome{{Status: action.Completed}}}, string(consent.ByGrant)
	if err != nil {
		report = Refused(run, err)
		decision = string(report.Refusal.Code)
	}
	e.record(run, decision, report)
}

// RecordInterrupted audits a run that was under way when Deskbridge last ended.
func (e *Engine) RecordInterrupted(run Run) {
	var report Report
	for range run.Steps {
		report.Steps = append(report.Steps, action.Outcome{Status: action.Unknown})
	}
	e.record(run, "before_restart", report)
}

func (e *Engine) record(run Run, decision string, report Report) {
	for i, outcome := range report.Steps {
		e.audit(run, i, time.Now(), decision, outcome.Status)
	}
	e.observers.Feed.end(e.observers.Feed.add(run, func() []action.Step { return run.Steps }), decision, report)
}

func (e *Engine) audit(run Run, step int, began time.Time, decision string, status action.Status) {
	entry := journal.AuditEntry{
		Time: began, Caller: run.CallerName, Door: run.Door, Decision: decision, Outcome: string(status), DurationMs: time.Since(began).Milliseconds(),
	}
	if step < len(run.Steps) {
		entry.Action = run.Steps[step].Name
	}
	entry.Action = cmp.Or(entry.Action, "unknown")
	if err := e.db.Audit(entry); err != nil {
		e.log.Error("Could not write the audit log", "cause", err)
	}
	e.observers.Audited(entry)
}
