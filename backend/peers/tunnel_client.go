package peers

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/matrix"
)

// inboxSize has room for the progress of every step of a run.
const inboxSize = 128

var (
	errNoAnswer = errors.New("it does not answer over Matrix")
	errLost     = errors.New("it has lost the request")
)

// RoundTrip sends a request to a device, as [agentapi.Client] needs it.
func (t *Tunnel) RoundTrip(to matrix.Pin, r *http.Request) (*http.Response, error) {
	asked := frame{Kind: request, Method: r.Method, Path: r.URL.RequestURI(), Header: r.Header}
	if r.Body != nil {
		asked.Body, _ = io.ReadAll(r.Body) // It is in memory.
	}
	limited, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	if err := t.channel.EnsureSession(limited, to); err != nil {
		return nil, err
	}
	trace := httptrace.ContextClientTrace(r.Context())
	answer, sent, err := t.exchange(r.Context(), to, asked, trace)
	if err == nil && answer.Kind == expired { // Its clock is known now.
		answer, sent, err = t.exchange(r.Context(), to, asked, trace)
	}
	if err == nil && answer.Kind == expired {
		return nil, errNoAnswer
	}
	if sent {
		trace.WroteHeaders()
	}
	if err != nil {
		return nil, err
	}
	body, err := t.bodyOf(r.Context(), answer, agentapi.MaxReply)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: answer.Status, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// exchange returns the frame that ends a request, and whether the device may have acted on that.
func (t *Tunnel) exchange(ctx context.Context, to matrix.Pin, asked frame, trace *httptrace.ClientTrace) (answer frame, sent bool, err error) {
	key, inbox := exchangeKey{to, rand.Text()}, make(chan frame, inboxSize)
	t.mu.Lock()
	if t.refused[to] {
		t.mu.Unlock()
		return notPaired(), false, nil
	}
	t.sent[key] = inbox
	if clock, known := t.clocks[to]; known {
		asked.Expires = clock.theirs + (time.Since(clock.at) + commandLife).Milliseconds()
	}
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.sent, key)
	}()
	if err := t.send(ctx, key, asked); err != nil {
		return frame{}, false, err
	}
	var pulses <-chan time.Time // A heartbeat needs none of its own.
	if asked.Method != http.MethodGet {
		pulses = time.Tick(pulse)
	}
	if answer, err = t.await(ctx, key, inbox, pulses, trace); err != nil && pulses != nil {
		t.signal(key, frame{Kind: hangUp})
	}
	return answer, asked.Expires != 0 || err == nil, err
}

func notPaired() frame {
	w := &writer{header: http.Header{}}
	agentapi.Fail(w, http.StatusUnauthorized, NotPaired)
	return frame{Kind: response, Status: w.status, Body: w.body}
}

func (t *Tunnel) await(ctx context.Context, key exchangeKey, inbox <-chan frame, pulses <-chan time.Time, trace *httptrace.ClientTrace) (frame, error) {
	for heard := time.Now(); ; {
		select {
		case f := <-inbox:
			switch heard = time.Now(); {
			case f.Kind == unpaired && pulses == nil:
				return notPaired(), nil
			case f.Kind == lost, f.Kind == unpaired:
				return f, errLost
			case f.Kind == expired, f.Kind == response && f.Status >= http.StatusOK:
				return f, nil
			case f.Kind == response && trace.Got1xxResponse != nil:
				_ = trace.Got1xxResponse(f.Status, textproto.MIMEHeader(f.Header))
			}
		case <-pulses:
			if time.Since(heard) >= patience {
				return frame{}, errNoAnswer
			}
			t.signal(key, frame{Kind: waiting})
		case <-ctx.Done():
			return frame{}, context.Cause(ctx)
		case <-t.life.Done():
			return frame{}, errors.New("this computer is no longer connected to Matrix")
		}
	}
}
