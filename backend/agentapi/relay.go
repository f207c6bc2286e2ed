package agentapi

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
)

// relay has a peer carry out an order. The peer is settled here, once, so the run stays on it.
func (d *Door) relay(ctx context.Context, name string, call Call, o order) Reply {
	peer, err := d.findPeer(ctx, name)
	if err != nil {
		d.engine.Record(o.run, err)
		return d.refusal(err)
	}
	o.run.Peer, o.control.Peer = peer.Info().Name, ""
	sent := Call{Name: ControlCommand, Key: o.run.ID, Args: action.ObjectOf(o.control), Session: call.Session}

	var reply *Reply
	report := d.engine.Relay(ctx, o.run, func(ctx context.Context, advance func(int)) engine.Report {
		sent.Progress = o.follow(call.Progress, advance)
		reply = new(o.complete(peer.Call(ctx, sent, o.data())))
		return o.reportOf(*reply)
	})
	if reply == nil {
		reply = new(d.render(o, report))
	}
	reply.Peer = o.run.Peer
	return *reply
}

// follow returns what is to be told of a peer's progress, or nil. A single step's is not worth a
// message of its own unless the caller asks.
func (o order) follow(caller func(Progress), advance func(step int)) func(Progress) {
	if advance == nil || caller == nil && len(o.run.Steps) == 1 {
		return caller
	}
	return func(p Progress) {
		if p == progressOf(o.run.Steps, engine.Asking) {
			advance(engine.Asking)
		} else {
			advance(min(max(p.Step, 0), len(o.run.Steps)-1))
		}
		if caller != nil {
			caller(p)
		}
	}
}

// data returns what a peer's data is decoded into.
func (o order) data() any {
	if o.single {
		return &json.RawMessage{}
	}
	return &RunResult{}
}

// complete gives a peer's reply, or the lack of one, the shape of this computer's own.
func (o order) complete(reply Reply) Reply {
	run, _ := reply.Data.(*RunResult)
	raw, _ := reply.Data.(*json.RawMessage)
	whole := run != nil && len(run.Steps) == len(o.run.Steps) || raw != nil && len(*raw) > 0
	if reply.Error == nil && !whole {
		reply.Error = &Problem{Code: action.Internal, Message: "The peer's reply could not be understood.", Partial: true}
	}
	if reply.OK = reply.Error == nil; reply.OK {
		reply.Status = http.StatusOK
		return reply
	}
	if reply.Status = http.StatusUnprocessableEntity; whole {
		return reply
	}
	reply.Data = nil
	if !engine.HasEffect(o.run.Steps) {
		reply.Error.Partial = false
	}
	if reply.Error.Partial {
		reply.RequestID = o.run.ID
		reply.Error.Message += " Once it answers again, request.status there tells what came of " + o.run.ID + "."
	}
	if !o.single {
		status := map[bool]action.Status{true: action.Unknown, false: action.NotExecuted}[reply.Error.Partial]
		lost := &RunResult{Status: status}
		for _, step := range o.run.Steps {
			lost.Steps = append(lost.Steps, StepResult{Action: step.Name, Status: status})
		}
		lost.Steps[0].Error, reply.Data = reply.Error, lost
	}
	return reply
}

var statuses = []action.Status{action.Completed, action.Failed, action.NotExecuted}

// reportOf returns as much of a complete reply as the activity and the audit log show.
func (o order) reportOf(reply Reply) (report engine.Report) {
	run, _ := reply.Data.(*RunResult)
	if run == nil {
		outcome := action.Outcome{Status: action.Completed, Err: reply.Error.asError()}
		if outcome.Err != nil {
			outcome.Status = map[bool]action.Status{true: action.Unknown, false: action.Failed}[outcome.Err.Partial]
		}
		return engine.Report{Steps: []action.Outcome{outcome}}
	}
	for _, step := range run.Steps {
		if !slices.Contains(statuses, step.Status) {
			step.Status = action.Unknown
		}
		report.Steps = append(report.Steps, action.Outcome{Status: step.Status, Err: step.Error.asError()})
	}
	for _, seen := range run.pictured() {
		report.Closing.Result = action.Observation{Picture: &action.Picture{JPEG: seen.Image}}
	}
	return report
}
