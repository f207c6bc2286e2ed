// Package agentapi is the door for programs, on this computer or a paired one. [Door.Call] takes one
// command: an action of the catalogue, a run, or a named function. [Routes] puts that on HTTP, [Listen]
// serves it on loopback, and [Client] is the other end.
package agentapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/functions"
	"deskbridge/backend/journal"
)

// How many commands execute at once, and how many more wait.
const (
	maxRunning = 8
	maxWaiting = 64
)

// Call is one command.
type Call struct {
	Name string
	Args action.Object

	Peer     string         // The computer to run on, unless the arguments name one; may be empty.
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
	peers     Peers

	secret   atomic.Pointer[string] // Kept out of results.
	admitted atomic.Int32
	slots    chan struct{}
	inFlight sync.Map // The *underWay of each request that has an effect, by its requestKey.
}

// New returns a door, having answered for the runs that the last one left unfinished.
func New(e *engine.Engine, db *journal.DB, log *slog.Logger, saved func() ([]functions.Function, error), peers Peers) (*Door, error) {
	d := &Door{engine: e, db: db, log: log, functions: saved, peers: peers, slots: make(chan struct{}, maxRunning)}
	return d, d.resume()
}

// saved returns the named functions. They are the person's own words, and so not for just anyone.
func (d *Door) saved(caller Caller) ([]functions.Function, error) {
	if caller.ID == Anyone {
		return nil, nil
	}
	return d.functions()
}

// Functions describes the named functions that the context's caller can use.
func (d *Door) Functions(ctx context.Context) ([]FunctionInfo, error) {
	saved, err := d.saved(CallerOf(ctx))
	list := []FunctionInfo{}
	for _, f := range saved {
		list = append(list, FunctionInfo{Name: f.Name, Description: f.Description, Parameters: *f.Schema()})
	}
	return list, err
}

// Call carries out a command of the context's caller. When ctx ends, the run halts.
func (d *Door) Call(ctx context.Context, call Call) Reply {
	if err := CheckArguments(call.Args); err != nil {
		return failed(http.StatusBadRequest, err.Error())
	}
	if reply, known := d.administer(ctx, call); known {
		return reply
	}
	caller := CallerOf(ctx)
	order, known, err := d.parse(caller, call)
	switch {
	case !known:
		return failed(http.StatusNotFound, "There is no such command. GET /api/v1/info lists them.")
	case err != nil && action.AsError(err).Code == action.Invalid:
		return failed(http.StatusBadRequest, d.hide(err.Error()))
	case err != nil:
		return d.refusal(err)
	}
	run := &order.run
	run.Caller, run.CallerName, run.Door, run.Session = caller.ID, caller.Name, cmp.Or(caller.Door, call.Door), call.Session
	if run.ID = call.Key; run.ID == "" {
		run.ID = rand.Text()
	}
	if peer, err := placeOf(order.control.Peer, call.Peer); err != nil {
		return failed(http.StatusBadRequest, err.Error())
	} else if !MeansHere(peer) {
		return d.relay(ctx, peer, call, order)
	}
	reply := d.runHere(ctx, call, order)
	reply.Peer = Here
	return reply
}

func (d *Door) runHere(ctx context.Context, call Call, order order) Reply {
	run := &order.run
	if asked, ok := run.Steps[0].Params.(action.Request); ok {
		d.engine.Record(*run, nil)
		return d.requestStatus(run.Caller, asked.ID)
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
