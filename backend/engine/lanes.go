package engine

import "deskbridge/backend/action"

// lanes keeps runs that share a lane in the order of their arrival. It maps each busy lane to the
// last run in it.
type lanes map[string]*place

type place struct {
	names []string
	turn  chan struct{} // Closed when all earlier runs in its lanes have left.
	left  chan struct{}
}

const inputLane = "input"

// lanesOf names a run's lanes. Input is serial. An observation follows the input to its own app,
// so that it shows the effect. A caller starts one shell command at a time, and so has one card.
// Everything else waits for nothing.
func lanesOf(run Run) []string {
	var names []string
	if run.Step.Kind == action.Input {
		names = append(names, inputLane)
	}
	if run.Step.Risk == action.Critical {
		names = append(names, "shell "+string(run.Caller))
	}
	if app := run.Step.Need().App; app != "" {
		names = append(names, "app "+app)
	}
	return names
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
