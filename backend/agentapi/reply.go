package agentapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
)

// Reply is the answer to a command.
type Reply struct {
	Status    int      `json:"-"`
	OK        bool     `json:"ok"`
	Data      any      `json:"data,omitempty"` // The action's result, or a *RunResult.
	Error     *Problem `json:"error,omitempty"`
	RequestID string   `json:"requestId,omitempty"` // Of a command with an effect.
	Peer      string   `json:"peer,omitempty"`      // Where it ran, or was refused.
}

// Problem is a refusal or failure.
type Problem struct {
	Code      action.Code `json:"code"`
	Message   string      `json:"message"`
	Retryable bool        `json:"retryable"`
	Partial   bool        `json:"partial,omitempty" doc:"Some or all of the effect may have happened"`
}

func (p *Problem) Error() string { return p.Message }

func (p *Problem) asError() *action.Error {
	if p == nil {
		return nil
	}
	return &action.Error{Code: p.Code, Message: p.Message, Partial: p.Partial}
}

// RunResult is how a run ended.
type RunResult struct {
	Status           action.Status `json:"status" enum:"completed,failed,unknown,not_executed" doc:"That of the step at which it ended"`
	Steps            []StepResult  `json:"steps"`
	Observation      *Observed     `json:"observation,omitempty" doc:"The closing one, if all steps completed and the run had an app"`
	ObservationError *Problem      `json:"observationError,omitempty"`
}

// pictured lists the observations that have a picture.
func (r *RunResult) pictured() (list []*Observed) {
	for _, step := range append(slices.Clip(r.Steps), StepResult{Result: r.Observation}) {
		if seen, _ := step.Result.(*Observed); seen != nil && seen.SizeBytes > 0 {
			list = append(list, seen)
		}
	}
	return list
}

// StepResult is how one step ended.
type StepResult struct {
	Action string        `json:"action"`
	Status action.Status `json:"status" enum:"completed,failed,unknown,not_executed"`
	Result any           `json:"result,omitempty"` // A pointer to the action's ResultType.
	Error  *Problem      `json:"error,omitempty"`
}

// UnmarshalJSON gives the result its action's type.
func (s *StepResult) UnmarshalJSON(data []byte) error {
	var named struct{ Action string }
	if err := json.Unmarshal(data, &named); err != nil {
		return err
	}
	var typed any
	if definition, known := action.Lookup(named.Action); known {
		typed = reflect.New(ResultType(definition)).Interface()
	}
	type plain StepResult
	s.Result = typed
	err := json.Unmarshal(data, (*plain)(s))
	if s.Status != action.Completed {
		s.Result = nil
	}
	return err
}

// failed answers a request that was not understood.
func failed(status int, message string) Reply {
	return Reply{Status: status, Error: &Problem{Code: action.Code(fmt.Sprint("http_", status)), Message: message}}
}

func (d *Door) problem(err *action.Error) *Problem {
	if err == nil {
		return nil
	}
	return &Problem{Code: err.Code, Message: d.hide(err.Message), Retryable: err.Retryable(), Partial: err.Partial}
}

func (d *Door) refusal(err error) Reply {
	return Reply{Status: http.StatusUnprocessableEntity, Error: d.problem(action.AsError(err))}
}

func (d *Door) render(o order, report engine.Report) Reply {
	result := &RunResult{Status: action.Completed}
	for i, outcome := range report.Steps {
		step := StepResult{Action: o.run.Steps[i].Name, Status: outcome.Status, Error: d.problem(outcome.Err)}
		if outcome.Status == action.Completed {
			step.Result = d.shape(o.run.Steps[i], outcome.Result)
		} else if result.Status == action.Completed {
			result.Status = outcome.Status
		}
		result.Steps = append(result.Steps, step)
	}
	if seen, ok := report.Closing.Result.(action.Observation); ok {
		result.Observation = d.observed(seen)
	}
	result.ObservationError = d.problem(report.Closing.Err)
	switch only := result.Steps[0]; {
	case o.single && only.Error != nil:
		return Reply{Status: http.StatusUnprocessableEntity, Error: only.Error}
	case o.single:
		return Reply{Status: http.StatusOK, OK: true, Data: only.Result}
	case report.Refusal != nil:
		return Reply{Status: http.StatusUnprocessableEntity, Error: only.Error, Data: result}
	default:
		return Reply{Status: http.StatusOK, OK: true, Data: result}
	}
}
