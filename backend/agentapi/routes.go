package agentapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"deskbridge/backend/action"
)

// The headers that a command may have.
const (
	keyHeader      = "Idempotency-Key"
	sessionHeader  = "Deskbridge-Session"
	doorHeader     = "Deskbridge-Door"
	progressHeader = "Deskbridge-Progress" // Asks for, and carries, a 102 response at each step.
	// picturesHeader asks for a run's JPEGs after the JSON and not in it, which saves Client several passes over them.
	picturesHeader = "Deskbridge-Pictures"
)

func (s *Server) routes(mcp http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/info", s.info)
	routes.HandleFunc("GET "+statusPath, s.status)
	routes.Handle("POST /api/v1/commands", withJSON(s.command))
	routes.Handle("POST /api/v1/command/{name}", withJSON(func(w http.ResponseWriter, r *http.Request, body []byte) {
		s.serve(w, r, r.PathValue("name"), body)
	}))
	routes.Handle("POST /mcp", withJSON(func(w http.ResponseWriter, r *http.Request, body []byte) {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		mcp.ServeHTTP(w, r)
	}))
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", http.MethodPost) // That is how an MCP client learns that there is no stream.
		write(w, failed(http.StatusMethodNotAllowed, "MCP takes POST here, and has no sessions."))
	})
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		write(w, failed(http.StatusNotFound, "There is no such route. GET /api/v1/info names them."))
	})
	return routes
}

func withJSON(serve func(http.ResponseWriter, *http.Request, []byte)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			write(w, failed(http.StatusUnsupportedMediaType, "The Content-Type must be application/json."))
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			write(w, failed(http.StatusRequestEntityTooLarge, "The body is larger than 64 KiB."))
		} else if err == nil {
			serve(w, r, bytes.TrimPrefix(body, []byte("\ufeff")))
		}
	})
}

func (s *Server) command(w http.ResponseWriter, r *http.Request, body []byte) {
	var (
		members action.Object
		command struct {
			Name string          `json:"name"`
			Args json.RawMessage `json:"args,omitempty"`
		}
	)
	if json.Unmarshal(body, &members) != nil || action.Decode(members, &command) != nil {
		write(w, failed(http.StatusBadRequest, "The body must be a JSON object with name and args, and no other keys."))
		return
	}
	s.serve(w, r, command.Name, command.Args)
}

var headerWord = regexp.MustCompile(`^[ -~]{0,256}$`)

func (s *Server) serve(w http.ResponseWriter, r *http.Request, name string, arguments []byte) {
	call := Call{Name: name, Args: action.Object{}, Key: r.Header.Get(keyHeader), Session: r.Header.Get(sessionHeader), Door: "rest"}
	if len(bytes.TrimSpace(arguments)) > 0 && (json.Unmarshal(arguments, &call.Args) != nil || call.Args == nil) {
		write(w, failed(http.StatusBadRequest, "The arguments must be a JSON object."))
		return
	}
	if !headerWord.MatchString(call.Key) || !headerWord.MatchString(call.Session) {
		write(w, failed(http.StatusBadRequest, "An Idempotency-Key or a session has at most 256 printable ASCII characters."))
		return
	}
	if door := r.Header.Get(doorHeader); door == "mcp" || door == "cli" {
		call.Door = door
	}
	if r.Header.Get(progressHeader) != "" {
		call.Progress = func(progress Progress) { // This handler waits meanwhile, and writes nothing.
			encoded, _ := json.Marshal(progress)
			w.Header().Set(progressHeader, string(encoded))
			w.WriteHeader(http.StatusProcessing)
			w.Header().Del(progressHeader)
		}
	}
	reply := s.door.Call(r.Context(), call)
	var pictures [][]byte
	if run, ok := reply.Data.(*RunResult); ok && r.Header.Get(picturesHeader) != "" {
		for _, seen := range run.pictured() {
			pictures, seen.Image = append(pictures, seen.Image), nil
		}
	}
	writeJSON(w, reply.Status, reply, pictures...)
}

func write(w http.ResponseWriter, reply Reply) { writeJSON(w, reply.Status, reply) }

func writeJSON(w http.ResponseWriter, status int, value any, after ...[]byte) {
	encoded, err := json.Marshal(value)
	if err != nil {
		write(w, failed(http.StatusInternalServerError, "The reply could not be written as JSON."))
		return
	}
	encoded = slices.Concat(append([][]byte{encoded}, after...)...)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(encoded)))
	w.WriteHeader(status)
	_, _ = w.Write(encoded) // The client has gone.
}

// Info describes the server.
type Info struct {
	Name       string         `json:"name"`
	Version    int            `json:"version"`
	MCP        string         `json:"mcp"`
	REST       string         `json:"rest"`
	LegacyREST string         `json:"legacyRest"`
	Commands   []string       `json:"commands" doc:"The actions, remote.control and the named functions"`
	Functions  []FunctionInfo `json:"functions"`
	Limits     Limits         `json:"limits"`
}

// FunctionInfo describes a named function.
type FunctionInfo struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  any    `json:"parameters" doc:"A JSON Schema"`
}

// Limits are the server's bounds.
type Limits struct {
	BodyBytes      int `json:"bodyBytes"`
	ActiveCommands int `json:"activeCommands"`
	QueuedCommands int `json:"queuedCommands"`
}

func (s *Server) info(w http.ResponseWriter, r *http.Request) {
	info := Info{
		Name: "deskbridge", Version: 1, MCP: "/mcp", REST: "/api/v1/commands", LegacyREST: "/api/v1/command/{name}",
		Commands: []string{ControlCommand}, Limits: Limits{MaxBody, maxRunning, maxWaiting},
	}
	var err error
	if info.Functions, err = s.door.Functions(r.Context()); err != nil {
		write(w, s.door.refusal(err))
		return
	}
	for _, definition := range action.Catalogue() {
		info.Commands = append(info.Commands, definition.Name)
	}
	for _, f := range info.Functions {
		info.Commands = append(info.Commands, f.Name)
	}
	writeJSON(w, http.StatusOK, info)
}

// Transport says how the server is reached. It holds no secret.
type Transport struct {
	Name                   string `json:"name"`
	Version                int    `json:"version"`
	Mode                   string `json:"mode"`
	AuthenticationRequired bool   `json:"authenticationRequired"`
	AgentBaseURL           string `json:"agentBaseURL"`
	Transport              string `json:"transport"`
	TransportEncrypted     bool   `json:"transportEncrypted"`
}

func (s *Server) status(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, Transport{Name: "deskbridge", Version: 1, Mode: "local", AuthenticationRequired: true, AgentBaseURL: s.BaseURL, Transport: "loopback-http"})
}
