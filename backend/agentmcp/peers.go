package agentmcp

import (
	"context"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
)

// node is a computer that calls can run on. Its id never comes to mean another.
type node struct{ id, name string }

var here = node{agentapi.Here, agentapi.Here}

// choice is a session's default peer.
type choice struct {
	node
	explicit bool // Otherwise it is the lone peer that the session has met.
}

func (s *server) listPeers(ctx context.Context) ([]agentapi.PeerInfo, error) {
	return ask[[]agentapi.PeerInfo](ctx, s, agentapi.ListPeers, action.None{})
}

// resolve returns the computer that a call is for: the one it names, else the session's choice, else
// the only peer, else with no peers this one. Whatever is in doubt is an error.
func (s *server) resolve(named string, paired []agentapi.PeerInfo) (node, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != "" && s.chosen.id == "" && len(paired) == 1 { // Also when it is named, so that its going is noticed.
		s.chosen.node = node{paired[0].ID, paired[0].Name}
	}
	names := []string{agentapi.Here}
	for _, peer := range paired {
		if names = append(names, peer.Name); strings.EqualFold(strings.TrimSpace(named), peer.Name) || named == peer.ID {
			return node{peer.ID, peer.Name}, nil
		}
	}
	all := strings.Join(names, ", ")
	gone := s.chosen.id != "" && s.chosen.node != here && !slices.ContainsFunc(paired, func(p agentapi.PeerInfo) bool { return p.ID == s.chosen.id })
	switch {
	case !agentapi.MeansHere(named):
		return node{}, action.Errorf(action.NotFound, "No peer is named %.80q, so nothing was run. There are: %s.", named, all)
	case strings.TrimSpace(named) != "":
		return here, nil
	case gone:
		return node{}, action.Errorf(action.NotFound, "The default peer, %s, is no longer paired, so nothing was run. Choose one of %s with deskbridge_use, or pass peer.", s.chosen.name, all)
	case s.chosen.explicit:
		return s.chosen.node, nil
	case len(paired) == 0:
		return here, nil
	case s.session == "":
		return node{}, action.Errorf(action.Ambiguous, "Peers are paired, and this connection has no session to keep a default in. Pass peer: one of %s.", all)
	case len(paired) > 1:
		return node{}, action.Errorf(action.Ambiguous, "Several peers are paired and none is the default, so nothing was run. Choose one of %s with deskbridge_use, or pass peer.", all)
	}
	return s.chosen.node, nil
}

// where resolves a call's peer. It also reports whether there are any, so that results must say where they ran.
func (s *server) where(ctx context.Context, named string) (at node, several bool, err error) {
	paired, err := s.listPeers(ctx)
	if err != nil {
		return node{}, false, err
	}
	at, err = s.resolve(named, paired)
	return at, len(paired) > 0, err
}
