package agentapi

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strings"
	"testing"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"

	"github.com/stretchr/testify/require"
)

type canned string

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, ContentLength: int64(len(c)), Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

func TestPeersProgressStaysWithinTheRun(t *testing.T) {
	o, err := Control{Actions: []action.Written{{Action: "screen.capture"}, {Action: "app.focus"}}}.order()
	require.NoError(t, err)
	var shown []int
	told := o.follow(nil, func(step int) { shown = append(shown, step) })
	for _, p := range []Progress{progressOf(o.run.Steps, engine.Asking), progressOf(o.run.Steps, 1), {Step: -2}, {Step: 99}} {
		told(p)
	}
	require.Equal(t, []int{engine.Asking, 1, 0, 1}, shown)
}

// slow is a computer that keeps the means to report progress.
type slow struct{ trace *httptrace.ClientTrace }

func (s *slow) RoundTrip(r *http.Request) (*http.Response, error) {
	s.trace = httptrace.ContextClientTrace(r.Context())
	s.report()
	return nil, io.ErrUnexpectedEOF
}

func (s *slow) report() {
	_ = s.trace.Got1xxResponse(http.StatusProcessing, textproto.MIMEHeader{progressHeader: {"{}"}})
}

func TestNoProgressFollowsTheReply(t *testing.T) {
	computer, reports := &slow{}, 0
	(&Client{Transport: computer}).Call(t.Context(), Call{Progress: func(Progress) { reports++ }}, nil)
	computer.report()
	require.Equal(t, 1, reports)
}

// Whatever a peer says, its caller gets one status for each step that was sent, or an error.
func FuzzPeersReply(f *testing.F) {
	f.Add(`{"ok": true, "data": {"status": "completed", "steps": [{"action": "screen.capture", "status": "completed", "result": {"sizeBytes": 9}}, {"action": "x"}]}}jpeg`)
	f.Add(`{"ok": true, "data": {"steps": []}}`)
	f.Add(`{"ok": true, "data": null}`)
	f.Add(`{"error": {"code": "x", "partial": true}}`)
	o, err := Control{Actions: []action.Written{{Action: "screen.capture"}, {Action: "app.focus"}}}.order()
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, sent string) {
		reply := o.complete((&Client{Transport: canned(sent)}).Call(t.Context(), Call{}, o.data()))
		require.Equal(t, reply.OK, reply.Error == nil)
		require.Len(t, reply.Data.(*RunResult).Steps, 2)
		require.Len(t, o.reportOf(reply).Steps, 2)
	})
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"actions": [{"action": "keyboard.type", "params": {"text": "x"}}], "peer": "mini", "timeoutSeconds": 1e9}`)
	f.Add(`{"action": "mouse.click", "params": {"x": 1, "y": 2}, "frames": [{"app": "a", "frame": "f"}]}`)
	f.Fuzz(func(t *testing.T, given string) {
		var arguments action.Object
		if json.Unmarshal([]byte(given), &arguments) != nil || CheckArguments(arguments) != nil {
			return
		}
		o, _, err := new(Door).parse(Caller{}, Call{Name: ControlCommand, Args: arguments})
		if err != nil {
			return
		}
		// What is sent on to a peer must mean the same there.
		again, _, err := new(Door).parse(Caller{}, Call{Name: ControlCommand, Args: action.ObjectOf(o.control)})
		require.NoError(t, err)
		require.Equal(t, o.run, again.run)
		require.True(t, o.run.StepLimit >= shortestLimit && o.run.StepLimit <= longestLimit)
	})
}
