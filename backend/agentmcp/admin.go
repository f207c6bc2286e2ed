package agentmcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// adminTool is a tool about peers. None of them pairs: a code must never pass through a model.
type adminTool struct {
	*mcp.Tool
	answer func(*server, context.Context, action.Object) (string, error)
}

var steers = &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true}

var adminTools = []adminTool{
	administer("peers", reads, "List this computer and the paired ones.", (*server).peers),
	administer("discover", reads, "Look for Deskbridges on the LAN. Only a person can pair one.", (*server).discover),
	administer("use", steers, "Set the default peer; local is this computer.", (*server).use),
	administer("status", reads, "Show the default peer and open connections.", (*server).status),
	administer("capabilities", reads, "Show a peer's system and what it allows you.", (*server).capabilities),
	administer("disconnect", steers, "Close the connection to a peer, or to all.", (*server).disconnect),
}

func administer[A any](name string, annotations *mcp.ToolAnnotations, description string, answer func(*server, context.Context, A) (string, error)) adminTool {
	described := &mcp.Tool{Name: adminPrefix + name, Description: description, Annotations: annotations, InputSchema: action.SchemaOf(reflect.TypeFor[A]())}
	return adminTool{described, func(s *server, ctx context.Context, given action.Object) (string, error) {
		var arguments A
		if err := action.DecodeExplained(given, &arguments); err != nil {
			return "", err
		}
		return answer(s, ctx, arguments)
	}}
}

const adminPrefix = "deskbridge_"

// ask sends a command whose data is a T.
func ask[T any](ctx context.Context, s *server, name string, arguments any) (data T, err error) {
	reply := s.backend.call(ctx, agentapi.Call{Name: name, Args: action.ObjectOf(arguments), Session: s.session, Door: "mcp"}, &data)
	if reply.Error != nil {
		return data, reply.Error
	}
	if own, ok := reply.Data.(*T); ok {
		data = *own
	}
	return data, nil
}

func (s *server) peers(ctx context.Context, _ action.None) (string, error) {
	paired, err := s.listPeers(ctx)
	if err != nil {
		return "", err
	}
	usual, doubt := s.resolve("", paired)
	mark := func(id string) string { return map[string]string{usual.id: " [" + s.describeDefault() + "]"}[id] }
	lines := []string{agentapi.Here + mark(agentapi.Here) + ": this computer"}
	for _, p := range paired {
		active := map[bool]string{true: " [active]"}[p.Active]
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s%s%s (%s): %s, by %s. %s", p.Name, mark(p.ID), active, p.Fingerprint, p.State, p.Via, p.Problem)))
	}
	if doubt != nil {
		lines = append(lines, "There is no default, so calls must name a peer.")
	}
	return strings.Join(lines, "\n"), nil
}

func (s *server) describeDefault() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return map[bool]string{true: "default", false: "default (implicit)"}[s.chosen.explicit]
}

func (s *server) discover(ctx context.Context, search agentapi.Search) (string, error) {
	seen, err := ask[[]agentapi.Sighting](ctx, s, agentapi.DiscoverPeers, search)
	if len(seen) == 0 {
		return "No other Deskbridge answered on the LAN.", err
	}
	var lines []string
	for _, found := range seen {
		state := map[bool]string{true: "not paired", false: "paired as " + found.PairedAs}[found.PairedAs == ""]
		lines = append(lines, fmt.Sprintf("%s at %s (%s): %s", found.Name, found.Address, found.Fingerprint, state))
	}
	return strings.Join(lines, "\n"), nil
}

// use keeps the choice even if the peer cannot be reached, so that the next call cannot land on the one before.
func (s *server) use(ctx context.Context, named agentapi.NamedPeer) (string, error) {
	if s.session == "" {
		return "", action.Errorf(action.Invalid, "This connection has no session to keep a default in. Pass peer on each call, or connect through deskbridge mcp.")
	}
	at, _, err := s.where(ctx, named.Peer)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	s.chosen = choice{at, true}
	s.mu.Unlock()
	told := "The default peer is now " + at.name + "."
	if _, err := s.standing(ctx, at); err != nil {
		return "", action.Errorf(action.Unavailable, "%s But: %v", told, err)
	}
	return told, nil
}

func (s *server) standing(ctx context.Context, at node) (any, error) {
	run, err := ask[agentapi.RunResult](ctx, s, agentapi.ControlCommand, agentapi.Control{
		Actions: []action.Written{action.SystemInfo.With(action.None{}).Written()}, Observe: "none", Peer: at.id,
	})
	if err != nil {
		return nil, err
	}
	if problem := run.Steps[0].Error; problem != nil {
		return nil, problem
	}
	return run.Steps[0].Result, nil
}

func (s *server) status(ctx context.Context, _ action.None) (string, error) {
	paired, err := s.listPeers(ctx)
	if err != nil {
		return "", err
	}
	first, open := "There is no default peer, so calls must name one.", []string{}
	if usual, err := s.resolve("", paired); err == nil {
		first = fmt.Sprintf("Calls go to %s [%s].", usual.name, s.describeDefault())
	}
	for _, p := range paired {
		if p.Active {
			open = append(open, fmt.Sprintf("%s (%s)", p.Name, p.State))
		}
	}
	return fmt.Sprintf("%s\nOpen connections: %s.", first, cmp.Or(strings.Join(open, ", "), "none")), nil
}

func (s *server) capabilities(ctx context.Context, named place) (string, error) {
	at, _, err := s.where(ctx, named.Peer)
	if err != nil {
		return "", err
	}
	standing, err := s.standing(ctx, at)
	encoded, _ := json.Marshal(standing)
	return ranOn(at) + string(encoded), err
}

func (s *server) disconnect(ctx context.Context, named place) (string, error) {
	paired, err := s.listPeers(ctx)
	if err == nil && named.Peer != "" {
		var at node
		at, err = s.resolve(named.Peer, paired)
		paired = slices.DeleteFunc(paired, func(p agentapi.PeerInfo) bool { return p.ID != at.id })
	}
	var closed []string
	for _, p := range paired {
		if _, failure := ask[agentapi.PeerInfo](ctx, s, agentapi.DisconnectPeer, agentapi.NamedPeer{Peer: p.ID}); failure == nil {
			closed = append(closed, p.Name)
		}
	}
	if closed == nil {
		return "There is no connection to close.", err
	}
	return "Disconnected from " + strings.Join(closed, ", ") + ". The default is unchanged, and the next call connects again.", nil
}
