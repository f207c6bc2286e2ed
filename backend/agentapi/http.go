package agentapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The routes that need no token.
const (
	StatusPath = "/api/v1/remote/status"
	PairPath   = "/api/v1/remote/pair"
)

var defensiveHeaders = map[string]string{
	"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer",
	"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'", "Cross-Origin-Resource-Policy": "same-origin",
}

// NewHTTPServer returns a server with the API's limits and headers, whose handler gets paths with no slash at the end.
func NewHTTPServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		MaxHeaderBytes: 16 << 10, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 70 * time.Second, IdleTimeout: 5 * time.Second,
		ErrorLog: log.New(io.Discard, "", 0), // Whoever can connect would decide what the person's terminal shows.
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for name, value := range defensiveHeaders {
				w.Header().Set(name, value)
			}
			r.URL.Path, r.URL.RawPath = "/"+strings.Trim(r.URL.Path, "/"), ""
			handler(w, r)
		}),
	}
}

// lastReplies is how long halted commands get to answer.
const lastReplies = 2 * time.Second

// Shut closes a server whose requests have been halted, once each has answered.
func Shut(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), lastReplies)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
}

// Bearer returns a request's token, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// WithJSON returns a handler that gives serve a body of the right type and size.
func WithJSON(serve func(http.ResponseWriter, *http.Request, []byte)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			Fail(w, http.StatusUnsupportedMediaType, "The Content-Type must be application/json.")
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			Fail(w, http.StatusRequestEntityTooLarge, "The body is larger than 64 KiB.")
		} else if err == nil {
			serve(w, r, bytes.TrimPrefix(body, []byte("\ufeff")))
		}
	})
}

// Fail answers a request that was not understood, or not let in.
func Fail(w http.ResponseWriter, status int, message string) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	WriteJSON(w, status, failed(status, message))
}

// WriteJSON answers with a value, and whatever is to come after it.
func WriteJSON(w http.ResponseWriter, status int, value any, after ...[]byte) {
	encoded, err := json.Marshal(value)
	if err != nil {
		Fail(w, http.StatusInternalServerError, "The reply could not be written as JSON.")
		return
	}
	encoded = slices.Concat(append([][]byte{encoded}, after...)...)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(encoded)))
	w.WriteHeader(status)
	_, _ = w.Write(encoded) // The client has gone.
}
