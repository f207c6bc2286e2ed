package peers

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/visible"
)

// OfflineAfter is how long a computer can go unheard before it counts as offline.
const OfflineAfter = 2 * time.Minute

// haltLimit is how long a halted run gets to say where it ended.
const haltLimit = 1500 * time.Millisecond

// peer is one computer of a directory.
type peer struct {
	options Options
	client  *agentapi.Client
	life    context.Context //nolint:containedctx // It ends when the peer is unpaired.
	end     context.CancelCauseFunc
	wake    chan struct{} // The next heartbeat is not to wait.
	calls   sync.RWMutex  // Each call holds it for reading.
	used    atomic.Bool   // It has been called since the last release.
	owed    atomic.Bool   // A release has not reached it yet.
	telling chan struct{} // Held while that is sent.

	mu         sync.Mutex
	computer   Computer
	connection context.Context //nolint:containedctx // It ends, and is replaced, at each Disconnect.
	disconnect context.CancelCauseFunc
	heard      time.Time // Or when the watch began.
	answering  bool
	refused    bool // It has said that it does not know this computer.
	problem    string
	active     bool
}

func newPeer(computer Computer, options Options) *peer {
	p := &peer{options: options, computer: computer, heard: time.Now(), wake: make(chan struct{}, 1), telling: make(chan struct{}, 1)}
	p.client = &agentapi.Client{Name: computer.Name, Transport: options.Reach(computer)}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.connection, p.disconnect = context.WithCancelCause(p.life)
	return p
}

func (p *peer) described() Computer {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.computer
}

// Info implements [agentapi.Peer].
func (p *peer) Info() agentapi.PeerInfo {
	p.mu.Lock()
	defer p.mu.Unlock()
	info := p.computer.Info()
	info.Active, info.Problem = p.active, p.problem
	switch {
	case p.refused || time.Since(p.heard) >= OfflineAfter:
	case p.answering:
		info.State = agentapi.Online
	default:
		info.State = agentapi.Connecting
	}
	return info
}

// note records how a heartbeat or a call went.
func (p *peer) note(problem *agentapi.Problem) {
	before := p.Info()
	p.mu.Lock()
	if p.answering = problem == nil; p.answering {
		p.heard, p.refused, p.problem = time.Now(), false, ""
	} else {
		p.refused = p.refused || isRefusal(problem)
		if p.problem = visible.Escape(visible.Cut(problem.Message, 300)); p.refused {
			p.problem = p.computer.Name + " no longer knows this computer. A person can pair the two again."
		}
	}
	p.mu.Unlock()
	if problem != nil || p.Info() != before {
		p.options.Changed()
	}
}

func isRefusal(problem *agentapi.Problem) bool { return problem.Code == "http_401" }

func (p *peer) noteSign(address string) {
	p.mu.Lock()
	p.computer.Address = cmp.Or(address, p.computer.Address)
	answering := p.answering
	p.mu.Unlock()
	if !answering {
		p.hurry()
	}
}

func (p *peer) hurry() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *peer) currentConnection() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.connection
}

// Call implements [agentapi.Peer].
func (p *peer) Call(ctx context.Context, call agentapi.Call, data any) agentapi.Reply {
	p.calls.RLock()
	defer p.calls.RUnlock()
	info := p.Info()
	if info.State != agentapi.Online {
		p.hurry()
	}
	if info.State == agentapi.Offline {
		message := strings.TrimSpace(info.Name + " is not connected, so nothing was run. " + info.Problem)
		return agentapi.Reply{Error: &agentapi.Problem{Code: action.Unavailable, Message: message}}
	}
	p.mu.Lock()
	p.active = true
	connection := p.connection
	p.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(connection, func() { cancel(context.Cause(connection)) })()
	untold := p.settle(ctx)
	if why := cmp.Or(context.Cause(ctx), context.Cause(connection)); why != nil {
		return agentapi.Reply{Error: &agentapi.Problem{Code: action.AsError(why).Code, Message: action.AsError(why).Message}}
	}
	if untold != nil {
		return agentapi.Reply{Error: &agentapi.Problem{Code: action.Unavailable, Message: "Nothing was run. " + untold.Error(), Retryable: true}}
	}
	p.used.Store(true)
	reply := p.send(ctx, call, data)
	if reply.Error != nil && isRefusal(reply.Error) {
		p.note(reply.Error)
		p.used.Store(false)
		reply.Error = &agentapi.Problem{Code: action.UnknownCaller, Message: "Nothing was run. " + p.Info().Problem}
	}
	return reply
}

// send asks the peer to halt when ctx ends, so that its reply still says which steps were done.
// Where that fails it hangs up, which halts the run too.
func (p *peer) send(ctx context.Context, call agentapi.Call, data any) agentapi.Reply {
	wire, hangUp := context.WithCancelCause(context.Background())
	defer hangUp(nil)
	defer context.AfterFunc(ctx, func() {
		limited, cancel := context.WithTimeout(wire, haltLimit)
		defer cancel()
		if p.client.Halt(limited, call.Key) {
			<-limited.Done()
		}
		hangUp(context.Cause(ctx))
	})()
	reply := p.client.Call(wire, call, data)
	if ctx.Err() != nil {
		explainHalt(reply, action.AsError(context.Cause(ctx)))
	}
	return reply
}

// explainHalt gives the true cause, where the peer saw only a caller that cancelled.
func explainHalt(reply agentapi.Reply, cause *action.Error) {
	problems := []*agentapi.Problem{reply.Error}
	if run, ok := reply.Data.(*agentapi.RunResult); ok {
		for _, step := range run.Steps {
			problems = append(problems, step.Error)
		}
	}
	for _, problem := range problems {
		if problem != nil && problem.Code == action.Cancelled {
			problem.Code, problem.Message = cause.Code, cause.Message+strings.TrimPrefix(problem.Message, action.AsError(context.Canceled).Message)
		}
	}
}

var errDisconnected = action.Errorf(action.Cancelled, "An agent on this computer disconnected from that peer.")

// Disconnect implements [agentapi.Peer].
func (p *peer) Disconnect() {
	p.mu.Lock()
	p.disconnect(errDisconnected)
	p.connection, p.disconnect = context.WithCancelCause(p.life)
	p.active = false
	p.mu.Unlock()
	p.options.Changed()
}

// release waits for the calls, whose replies are to say that they were halted. One that is online
// is told even if it has had none, since its person can give a lease unasked.
func (p *peer) release() {
	p.calls.Lock()
	defer p.calls.Unlock()
	if p.used.Swap(false) || p.Info().State == agentapi.Online {
		p.owed.Store(true)
	}
	limited, cancel := context.WithTimeout(context.Background(), haltLimit)
	defer cancel()
	if err := p.settle(limited); err != nil {
		p.options.Log.Warn("A peer has not been told to end what agents here have there", "peer", p.described().Name, "cause", err)
	}
}

// settle sends the release that is owed, if any. No call may go out until it has returned nil, or
// that would run under a lease that the person here has ended.
func (p *peer) settle(ctx context.Context) error {
	select {
	case p.telling <- struct{}{}:
		defer func() { <-p.telling }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if !p.owed.Load() {
		return nil
	}
	err := p.client.Do(ctx, http.MethodPost, releasePath, action.None{}, &agentapi.Reply{})
	if problem, failed := errors.AsType[*agentapi.Problem](err); failed && !isRefusal(problem) {
		return err
	}
	p.owed.Store(false)
	return nil
}

func (p *peer) close(why error) {
	p.end(why)
	p.release()
	p.closeConnections()
}

func (p *peer) closeConnections() {
	(&http.Client{Transport: p.client.Transport}).CloseIdleConnections()
}
