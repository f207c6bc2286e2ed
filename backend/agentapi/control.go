package agentapi

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/functions"
)

// ControlCommand is the command that takes a whole run.
const ControlCommand = "remote.control"

// Control is its arguments: a list of actions, or one action with its params.
type Control struct {
	Actions        []action.Written `json:"actions,omitempty" min:"1" max:"64"`
	Action         string           `json:"action,omitempty" doc:"In place of actions: one action, which returns its own result"`
	Params         action.Object    `json:"params,omitempty"`
	Observe        string           `json:"observe,omitempty" enum:"screenshot,tree,none" doc:"What a list of actions ends with. Default: screenshot"`
	TimeoutSeconds *float64         `json:"timeoutSeconds,omitempty" doc:"For each action, clamped to 1-120. Default: 30"`
	Peer           string           `json:"peer,omitempty" doc:"A paired computer to run on. Default: local, which is this one"`
	Origin         string           `json:"origin,omitempty" doc:"chat, if a person's own turn in a conversation ordered the run"`
	Conversation   string           `json:"conversation,omitempty" doc:"With origin chat: the conversation that standing consent belongs to"`
	Frames         []Frame          `json:"frames,omitempty" doc:"For steps with coordinates and no frame"`
}

// Frame is a caller's latest picture of an app.
type Frame struct {
	App   string `json:"app"`
	Frame string `json:"frame"`
}

// The time limit of an action.
const (
	shortestLimit = time.Second
	defaultLimit  = 30 * time.Second
	longestLimit  = 120 * time.Second
)

// order is a command, understood.
type order struct {
	control Control
	run     engine.Run
	frames  map[string]string
	single  bool // The reply is the one step's own.
}

func (d *Door) parse(caller Caller, call Call) (o order, known bool, err error) {
	var control Control
	if definition, isAction := action.Lookup(call.Name); isAction {
		control = Control{Action: definition.Name, Params: call.Args}
	} else if strings.EqualFold(call.Name, ControlCommand) {
		err = action.DecodeExplained(call.Args, &control)
	} else if control, known, err = d.expand(caller, call); !known {
		return o, false, nil
	}
	if err == nil {
		o, err = control.order()
	}
	return o, true, err
}

// expand returns the run that a named function stands for.
func (d *Door) expand(caller Caller, call Call) (control Control, known bool, err error) {
	saved, err := d.saved(caller)
	index := slices.IndexFunc(saved, func(f functions.Function) bool { return strings.EqualFold(f.Name, call.Name) })
	if err != nil || index < 0 {
		return control, err != nil, err
	}
	f := saved[index]
	if control.Observe = f.Observe; f.TimeoutSeconds != 0 {
		control.TimeoutSeconds = &f.TimeoutSeconds
	}
	control.Actions, err = f.Expand(call.Args)
	return control, true, err
}

func (c Control) order() (order, error) {
	o := order{control: c, single: c.Action != "", frames: map[string]string{}}
	written := c.Actions
	switch {
	case o.single == (c.Actions != nil), !o.single && c.Params != nil:
		return o, action.Errorf(action.Invalid, "Give either actions, or one action with its params.")
	case o.single:
		written = []action.Written{{Action: c.Action, Params: c.Params}}
	}
	for i, w := range written {
		step, err := w.Parse()
		if err == nil && !o.single && step.Name == action.RequestStatus.Name {
			err = action.Errorf(action.Invalid, "It is a command of its own, and no step of a run.")
		}
		if err != nil && !o.single {
			err = action.Errorf(action.Invalid, "Step %d (%.60s): %v", i+1, w.Action, err)
		}
		if err != nil {
			return o, err
		}
		o.run.Steps = append(o.run.Steps, step)
	}
	for _, frame := range c.Frames {
		o.frames[frame.App] = frame.Frame
	}
	if strings.EqualFold(c.Origin, "chat") {
		o.run.Conversation = c.Conversation
	}
	switch observe := cmp.Or(c.Observe, "screenshot"); {
	case o.single:
	case observe == "screenshot":
		o.run.Closing = new(action.ScreenCapture.With(action.Capture{}))
	case observe == "tree":
		o.run.Closing = new(action.ScreenQuery.With(action.Query{}))
	}
	o.run.StepLimit = c.limit(o.run.Steps)
	return o, nil
}

// limit is the caller's, or else leaves room for the longest wait that a step asks for.
func (c Control) limit(steps []action.Step) time.Duration {
	if c.TimeoutSeconds != nil {
		return time.Duration(min(max(*c.TimeoutSeconds, shortestLimit.Seconds()), longestLimit.Seconds()) * float64(time.Second))
	}
	limit := defaultLimit
	for _, step := range steps {
		if step.Scope == action.ScopeBrowser { // The browser has a limit of its own.
			limit = longestLimit
		}
		switch params := step.Params.(type) {
		case action.Execute:
			limit = max(limit, time.Duration(params.WaitSeconds+5)*time.Second)
		case action.Wait:
			limit = max(limit, time.Duration(params.TimeoutMs)*time.Millisecond)
		}
	}
	return limit
}
