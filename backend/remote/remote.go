// Package remote lets in what comes over the LAN. [Guard] finds each request's caller, and [Serve] adds
// the routes with which a device pairs, and those of the page that a phone shows.
package remote

import (
	"net/http"
	"strings"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/lan"
	"deskbridge/backend/peers"
)

// Callers says whom a credential belongs to.
type Callers interface {
	ByKey(key string) (agentapi.Caller, bool)
	ByToken(token string) (agentapi.Caller, bool)
	// Anyone returns the caller that needs no credential, while the person allows that.
	Anyone() (agentapi.Caller, bool)
}

// Guard looks the caller up for each request, so that unpairing takes effect at once.
func Guard(callers Callers, routes http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var (
			caller agentapi.Caller
			known  bool
		)
		switch key, path := lan.PeerKey(r), r.URL.Path; {
		case path == agentapi.StatusPath, path == agentapi.PairPath, path == peers.PairPath, path == PagePath, strings.HasPrefix(path, PagePath+"/"):
			known = true // With no caller, which can do nothing on other routes.
		case key != "":
			caller, known = callers.ByKey(key)
		case r.Header["Authorization"] != nil:
			caller, known = callers.ByToken(agentapi.Bearer(r))
		default:
			caller, known = callers.Anyone()
		}
		if !known {
			agentapi.Fail(w, http.StatusUnauthorized, peers.NotPaired)
			return
		}
		routes.ServeHTTP(w, r.WithContext(agentapi.As(r.Context(), caller)))
	})
}
