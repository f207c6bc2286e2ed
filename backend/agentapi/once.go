package agentapi

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/journal"
)

const originPrefix = "api "

// origin separates one caller's request ids from another's.
func origin(caller consent.CallerID) string { return originPrefix + string(caller) }

// pending is what the journal keeps of a run until its reply takes its place.
type pending struct {
	Actions []string `json:"actions"`
	Single  bool     `json:"single"`
	Door    string   `json:"door"`
	Caller  string   `json:"caller"` // Its name.
}

type requestKey struct {
	caller consent.CallerID
	id     string
}

type underWay struct {
	halt  context.CancelFunc
	ended chan struct{}
}

// Halt ends a request with an effect of the context's caller, which still gets its reply. It reports
// whether that was under way.
func (d *Door) Halt(ctx context.Context, id string) bool {
	found, busy := d.inFlight.Load(requestKey{CallerOf(ctx).ID, id})
	if busy {
		found.(*underWay).halt() //nolint:forcetypeassert // Nothing else is stored.
	}
	return busy
}

// once carries out a run that has an effect, unless its request id has been seen before.
func (d *Door) once(ctx context.Context, call Call, o order) Reply {
	ctx, halt := context.WithCancel(ctx)
	defer halt()
	id, caller, own := o.run.ID, o.run.Caller, &underWay{halt, make(chan struct{})}
	for {
		other, busy := d.inFlight.LoadOrStore(requestKey{caller, id}, own)
		if !busy {
			break
		}
		select {
		case <-other.(*underWay).ended: //nolint:forcetypeassert // Nothing else is stored.
		case <-ctx.Done():
			return d.refusal(context.Cause(ctx))
		}
	}
	defer close(own.ended)
	defer d.inFlight.Delete(requestKey{caller, id})

	digest := digestOf(call)
	earlier, repeated, err := d.find(caller, id)
	switch {
	case err != nil:
		return d.refusal(err)
	case repeated && !bytes.Equal(earlier.Digest, digest):
		return d.refusal(action.Errorf(action.Replayed, "This Idempotency-Key was used before for a different command."))
	case repeated:
		return recorded(earlier)
	}
	if err := d.admit(&o); err != nil {
		return d.render(o, engine.Refused(o.run, err))
	}
	kept := pending{Single: o.single, Door: o.run.Door, Caller: o.run.CallerName}
	for _, step := range o.run.Steps {
		kept.Actions = append(kept.Actions, step.Name)
	}
	body, _ := json.Marshal(kept)
	// The engine's mark of the start waits for the disk, and takes this along.
	err = d.db.WriteLazily(func(tx *journal.Tx) (err error) {
		o.run.Command, err = tx.AddCommand(journal.Command{Origin: origin(caller), RequestID: id, Caller: string(caller), Digest: digest, Body: body})
		return err
	})
	if err != nil {
		return d.refusal(err)
	}
	return d.complete(o, <-d.engine.Submit(ctx, o.run))
}

// digestOf is the same for arguments that differ only in their spacing and the order of their keys.
func digestOf(call Call) []byte {
	var plain any
	encoded, _ := json.Marshal(call.Args)
	_ = json.Unmarshal(encoded, &plain)
	encoded, _ = json.Marshal([]any{strings.ToLower(call.Name), plain})
	sum := sha256.Sum256(encoded)
	return sum[:]
}

func (d *Door) find(caller consent.CallerID, id string) (command journal.Command, found bool, err error) {
	err = d.db.Read(func(tx *journal.Tx) error {
		command, found, err = tx.FindCommand(origin(caller), id)
		return err
	})
	return command, found, err
}

// maxRecorded bounds a reply in the journal. A larger one is kept without its results.
const maxRecorded = 256 << 10

// complete records a run's reply, without anything that was observed, and returns it whole.
func (d *Door) complete(o order, report engine.Report) Reply {
	reply := d.render(o, report)
	reply.RequestID = o.run.ID
	kept := reply
	if run, ok := reply.Data.(*RunResult); ok {
		steps := slices.Clone(run.Steps)
		kept.Data = &RunResult{Status: run.Status, Steps: steps}
		room := maxRecorded
		for i, step := range o.run.Steps {
			if step.Kind == action.Read {
				steps[i].Result = nil
			}
			if encoded, _ := json.Marshal(steps[i].Result); len(encoded) > room {
				steps[i].Result = nil
			} else {
				room -= len(encoded)
			}
		}
	}
	body, _ := json.Marshal(kept)
	// If this is lost, the run counts as interrupted, and is still never started again.
	if err := d.db.Complete(o.run.Command, body); err != nil {
		d.log.Error("Could not store a reply", "cause", err)
	}
	return reply
}

var errInterrupted = &action.Error{
	Code: action.Interrupted, Partial: true,
	Message: "Deskbridge ended while it was doing this, and has not done it again. Observe before you go on.",
}

func recorded(command journal.Command) Reply {
	reply := Reply{Status: http.StatusUnprocessableEntity, Data: &json.RawMessage{}}
	if command.State != journal.Completed || json.Unmarshal(command.Body, &reply) != nil {
		return Reply{Status: reply.Status, Error: &Problem{Code: errInterrupted.Code, Message: errInterrupted.Message, Partial: true}}
	}
	if raw, _ := reply.Data.(*json.RawMessage); raw == nil || len(*raw) == 0 {
		reply.Data = nil
	}
	if reply.OK {
		reply.Status = http.StatusOK
	}
	return reply
}

// resume gives an outcome to the runs that were under way when Deskbridge last ended.
func (d *Door) resume() error {
	var unfinished []journal.Command
	err := d.db.Read(func(tx *journal.Tx) (err error) {
		unfinished, err = tx.UnfinishedCommands(originPrefix)
		return err
	})
	for _, command := range unfinished {
		var kept pending
		if json.Unmarshal(command.Body, &kept) != nil {
			continue
		}
		o := order{single: kept.Single, run: engine.Run{
			Caller: consent.CallerID(command.Caller), CallerName: kept.Caller, Door: kept.Door, ID: command.RequestID, Command: command.ID,
		}}
		var report engine.Report
		for _, name := range kept.Actions {
			o.run.Steps = append(o.run.Steps, action.Step{Spec: action.Spec{Name: name}})
			report.Steps = append(report.Steps, action.Outcome{Status: action.Unknown, Err: errInterrupted})
		}
		if command.State == journal.Queued {
			why := action.Errorf(action.Interrupted, "Deskbridge ended before it started this.")
			report = engine.Refused(o.run, why)
			d.engine.Record(o.run, why)
		} else {
			d.engine.RecordInterrupted(o.run)
		}
		d.complete(o, report)
	}
	return err
}

// RequestState says what came of a request.
type RequestState struct {
	RequestID string `json:"requestId"`
	State     string `json:"state" enum:"queued,running,completed,unknown,not_found"`
	Response  any    `json:"response,omitempty" doc:"Its reply, without what was observed"`
}

func (d *Door) requestStatus(caller consent.CallerID, id string) Reply {
	command, found, err := d.find(caller, id)
	if err != nil {
		return d.refusal(err)
	}
	state := &RequestState{RequestID: id, State: map[journal.State]string{journal.Queued: "queued", journal.Started: "running"}[command.State]}
	switch {
	case !found:
		state.State = "not_found"
	case command.State == journal.Completed:
		var outcome struct {
			Error Problem
			Data  struct{ Status action.Status }
		}
		_ = json.Unmarshal(command.Body, &outcome) // Other data has no status.
		if state.State, state.Response = "completed", json.RawMessage(command.Body); outcome.Error.Partial || outcome.Data.Status == action.Unknown {
			state.State = "unknown"
		}
	}
	return Reply{Status: http.StatusOK, OK: true, Data: state}
}
