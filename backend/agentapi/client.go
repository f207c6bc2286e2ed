package agentapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync"
	"sync/atomic"

	"deskbridge/backend/action"
)

// Client calls a Deskbridge's API.
type Client struct {
	// Transport is given requests whose URL has only a path. It reports through httptrace when one may
	// have left: until then, a failure means that nothing was done.
	Transport http.RoundTripper
	// Name starts a sentence about the other end.
	Name string
}

// MaxReply bounds what is read of a response.
const MaxReply = 128 << 20

// Call carries out a command. The reply's data is decoded into data, if that is not nil. No progress
// is reported once it has returned.
func (c *Client) Call(ctx context.Context, call Call, data any) Reply {
	headers := http.Header{sessionHeader: {call.Session}, doorHeader: {call.Door}}
	if call.Key != "" {
		headers.Set(keyHeader, call.Key)
	}
	if call.Peer != "" {
		headers.Set(peerHeader, call.Peer)
	}
	if call.Progress != nil {
		headers.Set(progressHeader, "1")
		var open sync.RWMutex // The transport can still report on a request that has been given up.
		defer open.Lock()
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(_ int, interim textproto.MIMEHeader) error {
			var progress Progress
			if json.Unmarshal([]byte(interim.Get(progressHeader)), &progress) == nil && open.TryRLock() {
				defer open.RUnlock()
				call.Progress(progress)
			}
			return nil
		}})
	}
	run, isRun := data.(*RunResult)
	if isRun {
		headers.Set(picturesHeader, "after")
	}
	reply := Reply{Data: data}
	rest, problem := c.exchange(ctx, http.MethodPost, "/api/v1/commands", headers, map[string]any{"name": call.Name, "args": call.Args}, &reply)
	if problem != nil {
		if problem.Partial {
			problem.Message += " This may or may not have been done; observe before you go on."
		}
		return Reply{Error: problem}
	}
	if isRun {
		for _, seen := range run.pictured() {
			size := min(seen.SizeBytes, len(rest))
			seen.Image, rest = rest[:size], rest[size:]
		}
	}
	return reply
}

// Functions describes the named functions.
func (c *Client) Functions(ctx context.Context) ([]FunctionInfo, error) {
	var info Info
	err := c.Do(ctx, http.MethodGet, "/api/v1/info", nil, &info)
	return info.Functions, err
}

// Halt is as [Door.Halt].
func (c *Client) Halt(ctx context.Context, id string) bool {
	return c.Do(ctx, http.MethodPost, haltPath, halting{id}, &Reply{}) == nil
}

// Do uses a route that takes and gives JSON. Its error is a *Problem.
func (c *Client) Do(ctx context.Context, method, path string, body, into any) error {
	var (
		raw     json.RawMessage
		refusal Reply
	)
	_, problem := c.exchange(ctx, method, path, http.Header{}, body, &raw)
	switch {
	case problem != nil:
		return problem
	case json.Unmarshal(raw, &refusal) == nil && refusal.Error != nil:
		return refusal.Error
	case json.Unmarshal(raw, into) != nil:
		return &Problem{Code: action.Internal, Message: c.Name + " gave an answer that could not be understood."}
	}
	return nil
}

// exchange decodes the JSON of the response, and returns what follows it.
func (c *Client) exchange(ctx context.Context, method, path string, headers http.Header, body, into any) (rest []byte, _ *Problem) {
	var (
		encoded bytes.Buffer
		sent    atomic.Bool
		err     error
	)
	if body != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false) // What was under the size limit must stay under it.
		err = encoder.Encode(body)
		headers.Set("Content-Type", "application/json")
	}
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	request, requestErr := http.NewRequestWithContext(traced, method, path, &encoded)
	if err = cmp.Or(err, requestErr); err == nil {
		request.Header = headers
		rest, err = c.read(request, into)
	}
	if err == nil {
		return rest, nil
	}
	known, explained := errors.AsType[*action.Error](err)
	if ctx.Err() != nil {
		known, explained = action.AsError(context.Cause(ctx)), true
	}
	problem := &Problem{Code: action.Unavailable, Message: c.Name + " cannot be reached: " + err.Error() + "."}
	if sent.Load() {
		problem = &Problem{Code: action.Interrupted, Message: c.Name + " stopped answering.", Partial: true}
	}
	if explained {
		problem.Code, problem.Message = known.Code, known.Message
	}
	problem.Retryable = !problem.Partial && problem.Code == action.Unavailable
	return nil, problem
}

func (c *Client) read(request *http.Request, into any) (rest []byte, err error) {
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer := bytes.NewBuffer(make([]byte, 0, min(max(0, response.ContentLength), MaxReply)+bytes.MinRead))
	if _, err := io.Copy(answer, io.LimitReader(response.Body, MaxReply)); err != nil {
		return nil, err
	}
	whole := answer.Bytes()
	decoder := json.NewDecoder(answer)
	err = decoder.Decode(into)
	return whole[decoder.InputOffset():], err
}
