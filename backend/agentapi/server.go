package agentapi

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"deskbridge/backend/action"

	"github.com/natefinch/atomic"
)

// Server serves the local caller on a loopback port.
type Server struct {
	BaseURL string

	door    *Door
	routes  http.Handler
	storage string
	port    int
	http    *http.Server

	mu        sync.Mutex
	reach     Reach
	token     string
	tokenLife context.Context //nolint:containedctx // It ends the requests that a token let in.
	endToken  context.CancelCauseFunc
}

// Listen starts a server on a random port, and writes the discovery file.
func Listen(door *Door, routes http.Handler, storage, token string, reach Reach) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port for the agent server: %w", err)
	}
	s := &Server{BaseURL: "http://" + listener.Addr().String(), door: door, routes: routes, storage: storage, reach: reach}
	s.port = listener.Addr().(*net.TCPAddr).Port //nolint:forcetypeassert // It listens on TCP.
	s.http = NewHTTPServer(s.guard)
	if err := s.SetToken(token); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go s.http.Serve(listener) //nolint:errcheck // It ends with Close.
	return s, nil
}

// Port returns the port that it listens on.
func (s *Server) Port() int { return s.port }

// SetToken replaces the token, and halts what the last one started.
func (s *Server) SetToken(token string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endToken != nil {
		s.endToken(action.Errorf(action.Stopped, "The person at the computer replaced the token."))
	}
	s.token = token
	s.door.secret.Store(&token)
	s.tokenLife, s.endToken = context.WithCancelCause(context.Background())
	return s.writeDiscovery()
}

// SetReach keeps the discovery file true.
func (s *Server) SetReach(reach Reach) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reach == s.reach || s.tokenLife.Err() != nil {
		return nil
	}
	s.reach = reach
	return s.writeDiscovery()
}

func (s *Server) writeDiscovery() error {
	encoded, _ := json.MarshalIndent(Discovery{
		Version: 2, PID: os.Getpid(), Port: s.port, BaseURL: s.BaseURL, MCPURL: s.BaseURL + "/mcp", RESTBaseURL: s.BaseURL + "/api/v1",
		AuthenticationRequired: true, Token: s.token, Reach: s.reach,
	}, "", "  ")
	return atomic.WriteFile(filepath.Join(s.storage, DiscoveryFile), bytes.NewReader(encoded)) // A new file is the owner's alone.
}

// ErrServerStopped halts the commands of a server that closes.
var ErrServerStopped = action.Errorf(action.ServerStopped, "The agent server was stopped.")

// Close halts every command, lets each answer, and removes the discovery file.
func (s *Server) Close() {
	s.mu.Lock()
	_ = os.Remove(filepath.Join(s.storage, DiscoveryFile)) // One left behind names a port that answers no token.
	s.endToken(ErrServerStopped)
	s.mu.Unlock()
	Shut(s.http)
}

// guard lets through only a program on this computer that has the token.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	token, tokenLife := s.token, s.tokenLife
	s.mu.Unlock()
	switch host := strings.ToLower(r.Host); {
	case host != fmt.Sprint("127.0.0.1:", s.port) && host != fmt.Sprint("localhost:", s.port):
		Fail(w, http.StatusForbidden, "The Host header must be the address that Deskbridge shows.")
	case r.Header["Origin"] != nil:
		Fail(w, http.StatusForbidden, "Web pages cannot use this server. Send no Origin header.")
	case r.URL.Path == StatusPath || r.URL.Path == PairPath:
		s.routes.ServeHTTP(w, r)
	case subtle.ConstantTimeCompare([]byte(Bearer(r)), []byte(token)) != 1:
		Fail(w, http.StatusUnauthorized, "The bearer token is missing or no longer valid. Copy the current one from Deskbridge.")
	default:
		ctx, cancel := context.WithCancelCause(As(r.Context(), Caller{ID: Local, Name: LocalName}))
		defer cancel(nil)
		defer context.AfterFunc(tokenLife, func() { cancel(context.Cause(tokenLife)) })()
		s.routes.ServeHTTP(w, r.WithContext(ctx))
	}
}
