package agentapi

import (
	"context"

	"deskbridge/backend/consent"
)

// The callers that need no pairing.
const (
	Local  consent.CallerID = "local"  // Holds the desktop token.
	Anyone consent.CallerID = "anyone" // Reaches the LAN server while that asks for no token.
)

// LocalName is how the local caller is shown to the person.
const LocalName = "Local agents"

// Caller is whom a request has been found to come from.
type Caller struct {
	ID   consent.CallerID
	Name string
	Door string // For the audit log, in place of what the request says; may be empty.
}

type callerKey struct{}

// As returns the context of a request that has been authenticated.
func As(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns a context's caller. With none it is empty, and the engine knows no such caller.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
