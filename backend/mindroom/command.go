package mindroom

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/matrix"
)

// Limits of a command.
const (
	maxLifetime       = 120 * time.Second
	maxClockLead      = 30 * time.Second // How far the cloud's clock may be ahead of ours.
	maxParametersSize = 16_384
)

type object = map[string]json.RawMessage

// ids is the part of a command without which it cannot be answered.
type ids struct {
	RequestID string `json:"request_id" max:"128"`
	SessionID string `json:"session_id" max:"128"`
}

type command struct {
	ids
	Version    int    `json:"v" min:"2" max:"2"`
	Sequence   int64  `json:"sequence" min:"0"`
	IssuedAt   int64  `json:"issued_at_ms" min:"0"`
	ExpiresAt  int64  `json:"expires_at_ms" min:"0"`
	Action     string `json:"action"`
	Requester  string `json:"requester_id" max:"255"`
	Agent      string `json:"agent_name" max:"128"`
	Parameters object `json:"parameters,omitempty"`
}

// parseCommand reads a command. If it is faulty but can be answered, the result has its ids.
func parseCommand(content []byte) (command, error) {
	var (
		members object
		c       command
	)
	if json.Unmarshal(content, &members) != nil {
		return command{}, action.Errorf(action.Invalid, "The command is not an object.")
	}
	if err := action.DecodeKnown(members, &c.ids); err != nil || blank(c.RequestID) || blank(c.SessionID) {
		return command{}, action.Errorf(action.Invalid, "The command has no usable request_id and session_id.")
	}
	malformed := func(why string) (command, error) {
		return command{ids: c.ids}, action.Errorf(action.Invalid, "The command is malformed. %s", why)
	}
	if err := action.DecodeKnown(members, &c); err != nil {
		return malformed(err.Error())
	}
	if life := c.ExpiresAt - c.IssuedAt; life < 1 || life > maxLifetime.Milliseconds() {
		return malformed("It must expire within 120 seconds of its issue.")
	}
	if c.Parameters == nil {
		c.Parameters = object{}
	}
	return c, nil
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// canonical returns JSON with sorted keys, no spaces and no needless escapes.
func canonical(value any) []byte {
	var generic any
	encoded, _ := json.Marshal(value) // Only what came from JSON is passed in.
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&generic)
	encoded, _ = matrix.Marshal(generic)
	return encoded
}

// digest is the same for two commands that mean the same, however they were written.
func (c command) digest() []byte {
	sum := sha256.Sum256(canonical(c))
	return sum[:]
}

func (c command) checkTime(now time.Time) error {
	switch {
	case time.UnixMilli(c.IssuedAt).After(now.Add(maxClockLead)):
		return action.Errorf(action.Expired, "The command is dated in the future. The person should check the computer's clock.")
	case c.ExpiresAt <= now.UnixMilli():
		return action.Errorf(action.Expired, "The command had expired when it arrived, and was not run. If this repeats, the person should check the computer's clock.")
	}
	return nil
}

// deadline leaves a little of the command's life for its reply to arrive in.
func (c command) deadline() time.Time {
	life := time.Duration(c.ExpiresAt-c.IssuedAt) * time.Millisecond
	return time.UnixMilli(c.ExpiresAt).Add(-min(time.Second, life/10))
}
