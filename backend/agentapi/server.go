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
	"time"

	"deskbridge/backend/action"

	"github.com/natefinch/atomic"
)

// DiscoveryFile is in the storage folder while the server runs.
const DiscoveryFile = "agent-server.json"

// Discovery is what that file tells clients.
type Discovery struct {
	Version                int    `json:"version"`
	Mode                   string `json:"mode"`
	PID                    int    `json:"pid"`
	Port                   int    `json:"port"`
	BaseURL                string `json:"baseUrl"`
	MCPURL                 string `json:"mcpUrl"`
	RESTBaseURL            string `json:"restBaseUrl"`
	AuthenticationRequired bool   `json:"authenticationRequired"`
	Token                  string `json:"token"`
}

// Server serves a door on a loopback port.
type Server struct {
	BaseURL string

	door    *Door
	storage string
	port    int
	http    *http.Server

	mu        sync.Mutex
	token     string
	tokenLife context.Context //nolint:containedctx // It ends the requests that a token let in.
	endToken  context.CancelCauseFunc
}

// Listen starts a server on a random port, and writes the discovery file. The MCP handler is given
// only requests that have passed the server's own rules.
func Listen(door *Door, mcp http.Handler, storage, token string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port for the agent server: %w", err)
	}
	s := &Server{BaseURL: "http://" + listener.Addr().String(), door: door, storage: storage}
	s.port = listener.Addr().(*net.TCPAddr).Port //nolint:forcetypeassert // It listens on TCP.
	s.http = &http.Server{
		Handler: s.guard(s.routes(mcp)), MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 70 * time.Second, IdleTimeout: 5 * time.Second,
	}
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
	encoded, _ := json.MarshalIndent(Discovery{
		Version: 2, Mode: "local", PID: os.Getpid(), Port: s.port, BaseURL: s.BaseURL, MCPURL: s.BaseURL + "/mcp", RESTBaseURL: s.BaseURL + "/api/v1",
		AuthenticationRequired: true, Token: token,
	}, "", "  ")
	return atomic.WriteFile(filepath.Join(s.storage, DiscoveryFile), bytes.NewReader(encoded)) // A new file is the owner's alone.
}

// lastReplies is how long halted commands get to answer.
const lastReplies = 2 * time.Second

// Close halts every command, lets each answer, and removes the discovery file.
func (s *Server) Close() {
	s.mu.Lock()
	_ = os.Remove(filepath.Join(s.storage, DiscoveryFile)) // One left behind names a port that answers no token.
	s.endToken(action.Errorf(action.ServerStopped, "The agent server was stopped."))
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), lastReplies)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
}

var defensiveHeaders = map[string]string{
	"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer",
	"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'", "Cross-Origin-Resource-Policy": "same-origin",
}

const statusPath = "/api/v1/remote/status"

// guard lets through only a program on this computer that has the token.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range defensiveHeaders {
			w.Header().Set(name, value)
		}
		s.mu.Lock()
		token, tokenLife := s.token, s.tokenLife
		s.mu.Unlock()
		r.URL.Path, r.URL.RawPath = "/"+strings.Trim(r.URL.Path, "/"), ""
		scheme, given, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
		switch host := strings.ToLower(r.Host); {
		case host != fmt.Sprint("127.0.0.1:", s.port) && host != fmt.Sprint("localhost:", s.port):
			write(w, failed(http.StatusForbidden, "The Host header must be the address that Deskbridge shows."))
		case r.Header["Origin"] != nil:
			write(w, failed(http.StatusForbidden, "Web pages cannot use this server. Send no Origin header."))
		case r.URL.Path != statusPath && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(token)) != 1):
			w.Header().Set("WWW-Authenticate", "Bearer")
			write(w, failed(http.StatusUnauthorized, "The bearer token is missing or no longer valid. Copy the current one from Deskbridge."))
		default:
			ctx, cancel := context.WithCancelCause(r.Context())
			defer cancel(nil)
			defer context.AfterFunc(tokenLife, func() { cancel(context.Cause(tokenLife)) })()
			next.ServeHTTP(w, r.WithContext(ctx))
		}
	})
}
