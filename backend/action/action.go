// Package action is the catalogue: everything an agent can ask for, each declared once with its
// parameters, result, scope and risk.
//
// A door builds a [Step] with an action's With method, or from JSON with [Written.Parse]. The engine checks it with [Step.Validate],
// and asks consent about its [Step.Need].
package action

import (
	"context"
	"time"
)

// Risk says what an action needs beyond its caller's grant.
type Risk int

// The risks, in rising order.
const (
	Low      Risk = iota // Nothing.
	Medium               // A lease, or approval of the run.
	High                 // The person's approval, lease or not.
	Critical             // Approval of the exact command.
)

func (r Risk) String() string {
	return [...]string{"low", "medium", "high", "critical"}[r]
}

// Scope is the part of a grant that an action draws on.
type Scope int

// The scopes.
const (
	ScopeStatus  Scope = iota // Open to every caller.
	ScopeAny                  // Any grant that is not empty.
	ScopeAppList              // Any app.
	ScopeApp                  // The app that the parameters name.
	ScopeFolders
	ScopeShell
	ScopeClipboard
	ScopeBrowser
)

// Kind says how an action touches the computer.
type Kind int

// The kinds.
const (
	Read   Kind = iota // Changes nothing, so an interrupted one has simply failed.
	Input              // Operates the desktop, one run at a time.
	Effect             // Changes something without the desktop.
)

// Spec describes one action.
type Spec struct {
	Name  string
	Scope Scope
	Risk  Risk
	Kind  Kind
}

// Action is a Spec with the types of its parameters and result.
type Action[P, R any] struct{ Spec }

// With returns a step that runs the action.
func (a Action[P, R]) With(params P) Step {
	return Step{Spec: a.Spec, Params: params}
}

// Result returns the result of a completed step of this action.
func (Action[P, R]) Result(outcome Outcome) R {
	result, _ := outcome.Result.(R)
	return result
}

// Status is how a step ended.
type Status string

// The ways a step ends.
const (
	Completed   Status = "completed"
	Failed      Status = "failed"  // Nothing was changed.
	Unknown     Status = "unknown" // It may have had some or all of its effect.
	NotExecuted Status = "not_executed"
)

// Outcome is how a step ended, with its result or error.
type Outcome struct {
	Status Status
	Result any
	Err    *Error
}

// None is the parameters or result of an action that has none.
type None struct{}

// Call is what a capability knows of the caller for whom it acts.
type Call struct {
	context.Context //nolint:containedctx // A Call lives for one step, as its context does.

	Owner   string // The caller. What one owner creates, no other can use.
	Name    string // The caller, as the person knows it.
	Session string // States belong to one session of their owner.

	Request string    // The id that the caller gave this request.
	ReplyBy time.Time // When the caller stops listening; zero if it waits.

	Apps      []string // From the grant.
	Folders   []string
	Clipboard bool
	Browser   BrowserMode

	// CommandLife ends when the caller's shell commands must, which may be long after the step.
	CommandLife context.Context //nolint:containedctx // As above.

	// Permit returns an error once the step may no longer go on. Long work asks before each effect.
	Permit func() error

	// Afterwards has something done before the run's next step or observation, and before any later
	// run's in its lanes. A reply that shows nothing does not wait for it.
	Afterwards func(func(context.Context))
}

// Sleep waits within a step, and returns early when the step's context ends.
func Sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
