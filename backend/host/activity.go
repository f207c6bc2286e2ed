package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/journal"
	"deskbridge/backend/visible"

	"github.com/natefinch/atomic"
)

// Activity is one run, as the person watches it.
type Activity struct {
	ID         int             `json:"id"`
	Time       time.Time       `json:"time" ts_type:"string"`
	Caller     string          `json:"caller"`
	Door       string          `json:"door"`
	Peer       string          `json:"peer,omitempty"` // Where it ran, if not here.
	Risk       string          `json:"risk"`
	Actions    []string        `json:"actions"`
	App        string          `json:"app,omitempty"` // Of the first step that has one.
	Outcomes   []action.Status `json:"outcomes" ts_type:"string[]"`
	State      string          `json:"state"`   // queued, asking, running, or the status of the step at which it ended.
	Current    int             `json:"current"` // The step in progress.
	Decision   string          `json:"decision,omitempty"`
	Problem    string          `json:"problem,omitempty"`
	DurationMs int64           `json:"durationMs"`
	Pictures   int             `json:"pictures"` // How many the caller has got; zero once the last is no longer kept.
}

// Activities lists the newest runs since this process started, newest first.
func (h *Host) Activities() []Activity {
	list := []Activity{}
	for _, run := range h.feed.List() {
		list = append(list, describeActivity(run))
	}
	return list
}

func describeActivity(run engine.Activity) Activity {
	shown := Activity{
		ID: run.ID, Time: run.Time, Caller: run.Caller, Door: run.Door, Peer: run.Peer, Risk: action.RiskOf(run.Steps).String(), Actions: []string{},
		Outcomes: append([]action.Status{}, run.Outcomes...), State: stateOf(run), Current: run.Current, Decision: run.Decision,
		Problem: visible.Escape(visible.Cut(run.Problem, 500)), DurationMs: run.Duration.Milliseconds(),
	}
	for _, step := range run.Steps {
		if shown.Actions = append(shown.Actions, step.Name); shown.App == "" {
			shown.App = visible.Escape(visible.Cut(step.Need().App, 80))
		}
	}
	if run.Picture != nil {
		shown.Pictures = run.Pictures
	}
	return shown
}

func stateOf(run engine.Activity) string {
	switch halted := slices.IndexFunc(run.Outcomes, func(s action.Status) bool { return s != action.Completed }); {
	case run.Decision != "" && halted >= 0:
		return string(run.Outcomes[halted])
	case run.Decision != "":
		return string(action.Completed)
	case run.Current == engine.Queued:
		return "queued"
	case run.Current == engine.Asking:
		return "asking"
	default:
		return "running"
	}
}

var errForgotten = errors.New("that run is no longer kept")

func (h *Host) activity(id int) (engine.Activity, error) {
	for _, run := range h.feed.List() {
		if run.ID == id {
			return run, nil
		}
	}
	return engine.Activity{}, errForgotten
}

// activityValueLength is how much of each parameter the activity shows, in characters.
const activityValueLength = 400

// ActivitySteps returns a run's steps with their parameters.
func (h *Host) ActivitySteps(id int) ([]Step, error) {
	run, err := h.activity(id)
	return describeSteps(run.Steps, activityValueLength), err
}

// ActivityPicture returns the last JPEG that a run's caller got, or nothing.
func (h *Host) ActivityPicture(id int) []byte {
	run, _ := h.activity(id)
	return run.Picture
}

// ClearActivity forgets the runs that have ended, and their pictures. The audit log keeps its entries.
func (h *Host) ClearActivity() { h.feed.Clear() }

// Audit returns entries of the audit log, newest first.
func (h *Host) Audit(filter journal.AuditFilter) ([]journal.AuditEntry, error) {
	return h.store.DB.FindAudit(filter)
}

// ExportAudit writes entries, oldest first, to an owner-only file: as JSON if its name ends so, and otherwise as CSV.
func (h *Host) ExportAudit(filter journal.AuditFilter, path string) (count int, err error) {
	entries, err := h.Audit(filter)
	if err != nil {
		return 0, err
	}
	slices.Reverse(entries)
	var file bytes.Buffer
	if strings.EqualFold(filepath.Ext(path), ".json") {
		err = json.NewEncoder(&file).Encode(entries)
	} else {
		err = journal.WriteAuditCSV(&file, entries)
	}
	if err != nil {
		return 0, err
	}
	return len(entries), atomic.WriteFile(path, &file)
}
