package agentmcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"deskbridge/backend/agentapi"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessionless serves MCP over HTTP. Each POST stands alone.
type sessionless struct {
	plain, streaming http.Handler

	mu       sync.Mutex
	inFlight map[*context.CancelFunc]string // With the name under which each can be cancelled.
}

// lifeKey finds the context of a call's HTTP request, whose end the SDK keeps from older protocols' handlers.
type lifeKey struct{}

// Handler serves a door's tools. Its caller has authenticated the request, and bounded its body.
func Handler(door *agentapi.Door, version string) http.Handler {
	call := func(ctx context.Context, call agentapi.Call, _ any) agentapi.Reply {
		if life, ok := ctx.Value(lifeKey{}).(context.Context); ok {
			ctx = life
		}
		return door.Call(ctx, call)
	}
	build := func() *mcp.Server { return newServer(backend{call, door.Functions}, "", version).Server }
	known, anonymous := sync.OnceValue(build), sync.OnceValue(build) // Only the first has the named functions.
	get := func(r *http.Request) *mcp.Server {
		if agentapi.CallerOf(r.Context()).ID == agentapi.Anyone {
			return anonymous()
		}
		return known()
	}
	return &sessionless{
		plain:     mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}),
		streaming: mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}),
		inFlight:  map[*context.CancelFunc]string{},
	}
}

func (s *sessionless) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct {
			RequestID json.RawMessage
			Meta      struct{ ProgressToken any } `json:"_meta"`
		}
	}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &message) // The SDK answers what is malformed.
	r.Body = io.NopCloser(bytes.NewReader(body))
	client := string(agentapi.CallerOf(r.Context()).ID) + "\n" + r.UserAgent()
	if message.Method == "notifications/cancelled" {
		s.cancel(client + string(message.Params.RequestID))
	}
	life, end := context.WithCancel(r.Context())
	defer end()
	defer s.track(&end, client+string(message.ID))()

	handler := s.plain
	if message.Params.Meta.ProgressToken != nil && strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		handler = s.streaming
	}
	r.Header.Set("Accept", "application/json, text/event-stream") // A script that takes only JSON gets only that.
	// The reply must still go out when it is the token or the server that ends the call.
	handler.ServeHTTP(w, r.WithContext(context.WithValue(context.WithoutCancel(r.Context()), lifeKey{}, life)))
}

func (s *sessionless) track(end *context.CancelFunc, name string) (forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight[end] = name
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.inFlight, end)
	}
}

// cancel halts every call of that name. With no session, two clients' calls can share one; halting both is the safe side.
func (s *sessionless) cancel(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for end, other := range s.inFlight {
		if other == name {
			(*end)()
		}
	}
}
