package mindroom

import (
	"encoding/json"
	"maps"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/matrix"
	"deskbridge/backend/visible"
)

// fields is a JSON object of a reply.
type fields = map[string]any

type response struct {
	ids
	Version    int           `json:"v"`
	OK         bool          `json:"ok"`
	Result     fields        `json:"result"`
	Error      string        `json:"error,omitempty"`
	Screenshot *matrix.Media `json:"screenshot,omitempty"`
}

func (i ids) success(result fields) response {
	return response{ids: i, Version: version, OK: true, Result: result}
}

// maxErrorLength is in characters.
const maxErrorLength = 2048

func (i ids) failure(why error) response {
	cause := action.AsError(why)
	return response{
		ids: i, Version: version, Error: visible.Cut(cause.Message, maxErrorLength),
		Result: fields{"code": cause.Code, "retryable": cause.Retryable()},
	}
}

// unknown is a success on the wire: the cloud takes a failure to mean that nothing happened.
func (c command) unknown(warning string) response {
	return c.success(fields{"action": c.Action, "action_outcome": "unknown", "warning": warning})
}

func outcomeIsUnknown(reply []byte) bool {
	var decoded struct {
		Result struct {
			Outcome string `json:"action_outcome"`
		} `json:"result"`
	}
	return json.Unmarshal(reply, &decoded) == nil && decoded.Result.Outcome == "unknown"
}

func (r response) withMetrics(elapsed time.Duration) response {
	var screenshotBytes int
	if r.Screenshot != nil {
		screenshotBytes = r.Screenshot.Size
	}
	metrics := fields{"elapsed_ms": elapsed.Milliseconds(), "structured_bytes": len(encode(r.Result)), "screenshot_bytes": screenshotBytes}
	r.Result = maps.Clone(r.Result)
	r.Result["metrics"] = metrics
	return r
}

func (r response) encode() []byte { return encode(r) }

func encode(value any) []byte {
	encoded, err := matrix.Marshal(value)
	if err != nil {
		panic(err) // Replies hold only strings, finite numbers and booleans.
	}
	return encoded
}
