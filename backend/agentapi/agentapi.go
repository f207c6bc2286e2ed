// Package agentapi is the door for programs on this computer. [Door.Call] takes one command: an
// action of the catalogue, a run, or a named function. [Listen] serves that over HTTP, and [Client]
// is the other end.
package agentapi

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/functions"
	"deskbridge/backend/journal"
)

// Local is the caller that holds the desktop token.
const Local consent.CallerID = "local"

// LocalName is how that caller is shown to the person.
const LocalName = "Local agents"

// How many commands execute at once, and how many more wait.
const (
	maxRunning = 8
	maxWaiting = 64
)

// Call is one command.
type Call struct {
	Name string
	Args action.Object

	Key      string         // Names the request, so that a repeat gets the first outcome; may be empty.
	Session  string         // Keeps one client's frames and references apart from others'; may be empty.
	Door     string         // For the audit log.
	Progress func(Progress) // May be nil.
}

// Progress is how far a run has come.
type Progress struct {
	Step    int    `json:"step"` // How many have ended.
	Steps   int    `json:"steps"`
	Message string `json:"message"`
}

// Door turns commands into runs. It is safe for concurrent use.
type Door struct {
	engine    *engine.Engine
	db        *journal.DB
	log       *slog.Logger
	functions func() ([]functions.Function, error)

	secret   atomic.Pointer[string] // Kept out of results.
	admitted atomic.Int32
	slots    chan struct{}
	inFlight sync.Map // The request ids that are under way, each with a channel that is closed at its end.
}

// New returns a door, having answered for the runs that the last one left unfinished.
func New(e *engine.Engine, db *journal.DB, log *slog.Logger, saved func() ([]functions.Function, error)) (*Door, error) {
	d := &Door{engine: e, db: db, log: log, functions: saved, slots: make(chan struct{}, maxRunning)}
	return d, d.resume()
}

// Functions describes the named functions.
func (d *Door) Functions(context.Context) ([]FunctionInfo, error) {
	saved, err := d.functions()
	list := []FunctionInfo{}
	for _, f := range saved {
		list = append(list, FunctionInfo{Name: f.Name, Description: f.Description, Parameters: f.Schema()})
	}
	return list, err
}

// Call carries out a command. When ctx ends, the run halts.
func (d *Door) Call(ctx context.Context, call Call) Reply {
	if err := CheckArguments(call.Args); err != nil {
		return failed(http.StatusBadRequest, err.Error())
	}
	order, known, err := d.parse(call)
	switch {
	case !known:
		return failed(http.StatusNotFound, "There is no such command. GET /api/v1/info lists them.")
	case err != nil && action.AsError(err).Code == action.Invalid:
		return failed(http.StatusBadRequest, d.hide(err.Error()))
	case err != nil:
		return d.refusal(err)
	}
	run := &order.run
	run.Caller, run.CallerName, run.Door, run.Session = Local, LocalName, call.Door, call.Session
	if run.ID = call.Key; run.ID == "" {
		run.ID = rand.Text()
	}
	if asked, ok := run.Steps[0].Params.(action.Request); ok {
		d.engine.Record(*run, nil)
		return d.requestStatus(asked.ID)
	}
	if run.Steps[0].Scope != action.ScopeStatus || len(run.Steps) > 1 { // Status waits for nothing.
		defer d.admitted.Add(-1)
		if run.Slots = d.slots; d.admitted.Add(1) > maxRunning+maxWaiting {
			return d.refusal(action.Errorf(action.QueueFull, "Too many commands are under way. Try again in a moment."))
		}
	}
	if call.Progress != nil {
		run.Progress = func(step int) { call.Progress(progressOf(run.Steps, step)) }
	}
	if engine.HasEffect(run.Steps) {
		return d.once(ctx, call, order)
	}
	if err := d.admit(&order); err != nil {
		return d.render(order, engine.Refused(*run, err))
	}
	return d.render(order, <-d.engine.Submit(ctx, *run))
}

// admit names the run's targets, and audits a refusal.
func (d *Door) admit(order *order) error {
	err := d.engine.Plan(&order.run, order.frames)
	if err == nil {
		err = d.engine.Admit(order.run)
	}
	if err != nil {
		d.engine.Record(order.run, err)
	}
	return err
}

func progressOf(steps []action.Step, step int) Progress {
	if step == engine.Asking {
		return Progress{Steps: len(steps), Message: "Waiting for the person to approve"}
	}
	return Progress{Step: step, Steps: len(steps), Message: steps[step].Name}
}

// hide takes the desktop token out of what an app or the clipboard shows.
func (d *Door) hide(text string) string {
	if secret := d.secret.Load(); secret != nil {
		return strings.ReplaceAll(text, *secret, "[redacted]")
	}
	return text
}
