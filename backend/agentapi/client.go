package agentapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"os"
	"path/filepath"
	"time"

	"deskbridge/backend/action"
)

// Client calls the server of a storage folder. It reads the discovery file for each call, and so
// follows a restart and a new token.
type Client struct {
	storage string
	running func() bool
	http    *http.Client
}

// NewClient returns a client that uses no proxy and follows no redirect. It sends nothing unless
// running says that a Deskbridge holds the folder: after a crash, the port may be anyone's.
func NewClient(storage string, running func() bool) *Client {
	return &Client{storage: storage, running: running, http: &http.Client{
		// Idle connections go before the server would drop them, since a command is never sent twice.
		Transport:     &http.Transport{IdleConnTimeout: 3 * time.Second, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

var errNotRunning = &Problem{
	Code: action.Unavailable, Retryable: true,
	Message: "Deskbridge's agent server is not running. The person at the computer can open Deskbridge, turn on Local agents and press Start, " +
		"or run: deskbridge server local && deskbridge run",
}

// Call carries out a command. The reply's data is decoded into data, if that is not nil.
func (c *Client) Call(ctx context.Context, call Call, data any) Reply {
	body, err := json.Marshal(map[string]any{"name": call.Name, "args": call.Args})
	if err != nil {
		return failed(http.StatusBadRequest, "The arguments are not JSON.")
	}
	headers := http.Header{"Content-Type": {"application/json"}, sessionHeader: {call.Session}, doorHeader: {call.Door}}
	if call.Key != "" {
		headers.Set(keyHeader, call.Key)
	}
	if call.Progress != nil {
		headers.Set(progressHeader, "1")
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(_ int, interim textproto.MIMEHeader) error {
			var progress Progress
			if json.Unmarshal([]byte(interim.Get(progressHeader)), &progress) == nil {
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
	rest, err := c.exchange(ctx, http.MethodPost, "/api/v1/commands", headers, body, &reply)
	if err == nil && isRun {
		for _, seen := range run.pictured() {
			size := min(seen.SizeBytes, len(rest))
			seen.Image, rest = rest[:size], rest[size:]
		}
	}
	if err != nil {
		problem, known := errors.AsType[*Problem](err)
		if !known {
			problem = &Problem{Code: action.Interrupted, Partial: true, Message: "Deskbridge ended before it answered, so this may or may not have been done. Observe before you go on."}
		}
		return Reply{Error: problem}
	}
	return reply
}

// Functions describes the named functions.
func (c *Client) Functions(ctx context.Context) ([]FunctionInfo, error) {
	var info Info
	_, err := c.exchange(ctx, http.MethodGet, "/api/v1/info", http.Header{}, nil, &info)
	return info.Functions, err
}

// exchange decodes the JSON of the response, and returns what follows it.
func (c *Client) exchange(ctx context.Context, method, path string, headers http.Header, body []byte, into any) (rest []byte, err error) {
	var server Discovery
	if saved, err := os.ReadFile(filepath.Join(c.storage, DiscoveryFile)); err != nil || json.Unmarshal(saved, &server) != nil || !c.running() {
		return nil, errNotRunning
	}
	request, err := http.NewRequestWithContext(ctx, method, server.BaseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, errNotRunning
	}
	request.Header = headers
	request.Header.Set("Authorization", "Bearer "+server.Token)
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return nil, errNotRunning
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer := bytes.NewBuffer(make([]byte, 0, max(0, response.ContentLength)+bytes.MinRead))
	if _, err := io.Copy(answer, response.Body); err != nil {
		return nil, err
	}
	whole := answer.Bytes()
	decoder := json.NewDecoder(answer)
	err = decoder.Decode(into)
	return whole[decoder.InputOffset():], err
}
