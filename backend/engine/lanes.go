package engine

import (
	"slices"

	"deskbridge/backend/action"
)

// lanes keeps runs that share a lane in the order of their arrival. It maps each busy lane to the
// last run in it.
type lanes map[string]*place

type place struct {
	names []string
	turn  chan struct{} // Closed when all earlier runs in its lanes have left.
	left  chan struct{}
}

const inputLane = "input"

// workLanes names the lanes that a run holds while it executes. Input is serial. An observation
// follows the input to its own app, so that it shows the effect. So does what uses a browser's page.
// Everything else waits for nothing.
func (x *execution) workLanes() []string {
	var names []string
	run := x.run
	for _, step := range run.Steps {
		if step.Kind == action.Input {
			names = append(names, inputLane)
		}
		// A wait would keep out the very input that it waits for.
		if app := step.Need().App; app != "" && step.Name != action.ScreenWaitFor.Name {
			names = append(names, "app "+app)
		}
	}
	if run.Closing != nil && len(names) > 0 {
		names = append(names, "app "+run.Closing.Need().App)
	}
	if slices.ContainsFunc(run.Steps, usesPage) {
		names = append(names, "browser "+string(x.authority.View().Caller(run.Caller).Grant.Browser))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// besidePage are the browser's actions that a slow page must not hold up, or that would hold up others.
var besidePage = []string{action.BrowserStatus.Name, action.BrowserProfiles.Name, action.BrowserTabs.Name, action.BrowserWait.Name, action.BrowserStop.Name}

func usesPage(step action.Step) bool {
	return step.Scope == action.ScopeBrowser && !slices.Contains(besidePage, step.Name)
}

// orderLanes keeps in order the shell commands of a caller that sends them without waiting.
func (x *execution) orderLanes() []string {
	if !x.patient && action.RiskOf(x.run.Steps) == action.Critical {
		return []string{"shell " + string(x.run.Caller)}
	}
	return nil
}

// HasEffect reports whether any step changes something.
func HasEffect(steps []action.Step) bool {
	return slices.ContainsFunc(steps, func(step action.Step) bool { return step.Kind != action.Read })
}

func (e *Engine) join(names ...string) *place {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.lanes.join(names)
}

// leave gives a place up once its turn has come: a run that gave up while waiting must not let
// later ones overtake earlier ones.
func (e *Engine) leave(p *place) {
	go func() {
		<-p.turn
		e.mu.Lock()
		defer e.mu.Unlock()
		e.lanes.leave(p)
	}()
}

func (l lanes) join(names []string) *place {
	p := &place{names: names, turn: make(chan struct{}), left: make(chan struct{})}
	var ahead []chan struct{}
	for _, name := range names {
		if last, busy := l[name]; busy {
			ahead = append(ahead, last.left)
		}
		l[name] = p
	}
	go func() {
		for _, left := range ahead {
			<-left
		}
		close(p.turn)
	}()
	return p
}

func (l lanes) leave(p *place) {
	close(p.left)
	for _, name := range p.names {
		if l[name] == p {
			delete(l, name)
		}
	}
}
