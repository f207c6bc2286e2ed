package agentapi

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"

	"deskbridge/backend/action"
)

// The headers that a command may have.
const (
	keyHeader      = "Idempotency-Key"
	sessionHeader  = "Deskbridge-Session"
	doorHeader     = "Deskbridge-Door"
	peerHeader     = "Deskbridge-Peer"
	progressHeader = "Deskbridge-Progress" // Asks for, and carries, a 102 response at each step.
	// picturesHeader asks for a run's JPEGs after the JSON and not in it, which saves Client several passes over them.
	picturesHeader = "Deskbridge-Pictures"
)

const haltPath = "/api/v1/peer/halt"

// Routes returns the door's routes, for requests whose context has a caller. The MCP handler is given
// only those that have passed the limits.
func Routes(d *Door, mcp http.Handler) *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/info", d.info)
	routes.Handle("POST /api/v1/commands", WithJSON(d.command))
	routes.Handle("POST /api/v1/command/{name}", WithJSON(func(w http.ResponseWriter, r *http.Request, body []byte) {
		d.serve(w, r, r.PathValue("name"), body)
	}))
	routes.Handle("POST "+haltPath, WithJSON(d.halt))
	routes.Handle("POST /mcp", WithJSON(func(w http.ResponseWriter, r *http.Request, body []byte) {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		mcp.ServeHTTP(w, r)
	}))
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", http.MethodPost) // That is how an MCP client learns that there is no stream.
		Fail(w, http.StatusMethodNotAllowed, "MCP takes POST here, and has no sessions.")
	})
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		Fail(w, http.StatusNotFound, "There is no such route. GET /api/v1/info names them.")
	})
	return routes
}

type halting struct {
	RequestID string `json:"requestId"`
}

func (d *Door) halt(w http.ResponseWriter, r *http.Request, body []byte) {
	var asked halting
	if json.Unmarshal(body, &asked) != nil || !d.Halt(r.Context(), asked.RequestID) {
		Fail(w, http.StatusNotFound, "No request with that requestId is under way.")
		return
	}
	WriteJSON(w, http.StatusOK, Reply{OK: true})
}

func (d *Door) command(w http.ResponseWriter, r *http.Request, body []byte) {
	var (
		members action.Object
		command struct {
			Name string          `json:"name"`
			Args json.RawMessage `json:"args,omitempty"`
		}
	)
	if json.Unmarshal(body, &members) != nil || action.Decode(members, &command) != nil {
		Fail(w, http.StatusBadRequest, "The body must be a JSON object with name and args, and no other keys.")
		return
	}
	d.serve(w, r, command.Name, command.Args)
}

var headerWord = regexp.MustCompile(`^[ -~]{0,256}$`)

func (d *Door) serve(w http.ResponseWriter, r *http.Request, name string, arguments []byte) {
	call := Call{Name: name, Args: action.Object{}, Peer: r.Header.Get(peerHeader), Key: r.Header.Get(keyHeader), Session: r.Header.Get(sessionHeader), Door: "rest"}
	if len(bytes.TrimSpace(arguments)) > 0 && (json.Unmarshal(arguments, &call.Args) != nil || call.Args == nil) {
		Fail(w, http.StatusBadRequest, "The arguments must be a JSON object.")
		return
	}
	if !headerWord.MatchString(call.Key) || !headerWord.MatchString(call.Session) {
		Fail(w, http.StatusBadRequest, "An Idempotency-Key or a session has at most 256 printable ASCII characters.")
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
	reply := d.Call(r.Context(), call)
	var pictures [][]byte
	if run, ok := reply.Data.(*RunResult); ok && r.Header.Get(picturesHeader) != "" {
		for _, seen := range run.pictured() {
			pictures, seen.Image = append(pictures, seen.Image), nil
		}
	}
	WriteJSON(w, reply.Status, reply, pictures...)
}

// Info describes the server.
type Info struct {
	Name       string         `json:"name"`
	Version    int            `json:"version"`
	MCP        string         `json:"mcp"`
	REST       string         `json:"rest"`
	LegacyREST string         `json:"legacyRest"`
	Commands   []string       `json:"commands" doc:"remote.control, the peers commands, the actions and the named functions"`
	Functions  []FunctionInfo `json:"functions"`
	Limits     Limits         `json:"limits"`
}

// FunctionInfo describes a named function.
type FunctionInfo struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Parameters  action.Schema `json:"parameters" doc:"A JSON Schema"`
}

// Limits are the server's bounds.
type Limits struct {
	BodyBytes      int `json:"bodyBytes"`
	ActiveCommands int `json:"activeCommands"`
	QueuedCommands int `json:"queuedCommands"`
}

func (d *Door) info(w http.ResponseWriter, r *http.Request) {
	info := Info{
		Name: "deskbridge", Version: 1, MCP: "/mcp", REST: "/api/v1/commands", LegacyREST: "/api/v1/command/{name}",
		Commands: []string{ControlCommand, ListPeers, DiscoverPeers, DisconnectPeer}, Limits: Limits{MaxBody, maxRunning, maxWaiting},
	}
	var err error
	if info.Functions, err = d.Functions(r.Context()); err != nil {
		WriteJSON(w, http.StatusUnprocessableEntity, d.refusal(err))
		return
	}
	for _, definition := range action.Catalogue() {
		info.Commands = append(info.Commands, definition.Name)
	}
	for _, f := range info.Functions {
		info.Commands = append(info.Commands, f.Name)
	}
	WriteJSON(w, http.StatusOK, info)
}
