package peers

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/matrix"
)

// maxServed bounds the requests that are being answered. The door has its own, lower bound for commands.
const maxServed = 256

// served is a request that is being answered.
type served struct {
	halt    context.CancelFunc
	silence *time.Timer
	done    chan struct{}
}

// take deals with a client's frame. Only a paired peer's are looked at.
func (t *Tunnel) take(key exchangeKey, f frame) {
	caller, paired := t.options.Identify(key.device)
	t.mu.Lock()
	s, full := t.serving[key], len(t.serving) >= maxServed
	t.mu.Unlock()
	switch {
	case f.Kind == hangUp && s != nil:
		s.halt()
	case f.Kind == hangUp, !paired:
	case f.Kind == waiting && s != nil:
		s.silence.Reset(commandLife)
		t.signal(key, frame{Kind: working})
	case f.Kind == waiting:
		t.signal(key, frame{Kind: lost})
	case s != nil:
	case full || f.Method != http.MethodGet && time.Now().UnixMilli() > f.Expires:
		t.signal(key, frame{Kind: expired})
	default:
		t.start(agentapi.As(t.life, caller), key, f)
	}
}

func (t *Tunnel) start(ctx context.Context, key exchangeKey, f frame) {
	ctx, halt := context.WithCancel(ctx)
	s := &served{halt: halt, silence: time.AfterFunc(map[bool]time.Duration{true: beatLimit, false: commandLife}[f.Method == http.MethodGet], halt), done: make(chan struct{})}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.serving[key] = s
	t.busy.Go(func() {
		t.serve(ctx, key, f)
		s.silence.Stop()
		halt()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.serving, key)
		close(s.done)
	})
}

func (t *Tunnel) serve(ctx context.Context, key exchangeKey, f frame) {
	w := &writer{tunnel: t, key: key, header: http.Header{}}
	var r *http.Request
	body, err := t.bodyOf(ctx, f, agentapi.MaxBody+1)
	if err == nil {
		r, err = http.NewRequestWithContext(ctx, f.Method, f.Path, bytes.NewReader(body))
	}
	if err != nil {
		agentapi.Fail(w, http.StatusBadRequest, "The request could not be read: "+err.Error()+".")
	} else {
		if f.Header != nil {
			r.Header = f.Header
		}
		t.options.Handler.ServeHTTP(w, r)
	}
	if err := t.send(t.life, key, frame{Kind: response, Status: max(w.status, http.StatusOK), Body: w.body}); err != nil {
		problem := &agentapi.Problem{Code: action.Unavailable, Message: "The reply could not be sent: " + err.Error() + ".", Partial: true}
		body, _ := json.Marshal(agentapi.Reply{Error: problem})
		t.signal(key, frame{Kind: response, Status: http.StatusBadGateway, Body: body})
	}
}

// lastAnswers bounds the wait of Dismiss.
const lastAnswers = 2 * time.Second

// Dismiss tells a device that has been unpaired so, after the answers to what it had asked.
func (t *Tunnel) Dismiss(device matrix.Pin) {
	defer t.signal(exchangeKey{device: device}, frame{Kind: unpaired})
	var open []*served
	t.mu.Lock()
	for key, s := range t.serving {
		if key.device == device {
			open = append(open, s)
		}
	}
	t.mu.Unlock()
	limit, cancel := context.WithTimeout(t.life, lastAnswers)
	defer cancel()
	for _, s := range open {
		select {
		case <-s.done:
		case <-limit.Done():
			s.halt()
		}
	}
}

// writer is an [http.ResponseWriter] that sends progress at once, and keeps the rest.
type writer struct {
	tunnel *Tunnel
	key    exchangeKey
	header http.Header
	status int
	body   []byte
}

func (w *writer) Header() http.Header { return w.header }

func (w *writer) WriteHeader(status int) {
	if w.status = status; status < http.StatusOK {
		w.tunnel.signal(w.key, frame{Kind: response, Status: status, Header: w.header})
	}
}

func (w *writer) Write(data []byte) (int, error) {
	w.body = append(w.body, data...)
	return len(data), nil
}
