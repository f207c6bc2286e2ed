//go:build linux

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultyCommandsAreAnsweredAndDoNothing(t *testing.T) {
	s := newScene(t)
	a := s.agent
	parameters := a.aimed(inBody)
	changed := func(changes object) object { return object{"parameters": with(parameters, changes)} }
	now := time.Now().UnixMilli()
	for want, changes := range map[string]object{
		"not allowed on this computer":          {"requester_id": "@other:localhost\x1b[2J"},
		"This requester and agent":              {"agent_name": "other"},
		"had expired":                           {"issued_at_ms": now - 9000, "expires_at_ms": now - 1},
		"dated in the future":                   {"issued_at_ms": now + 100_000, "expires_at_ms": now + 110_000},
		"within 120 seconds":                    {"issued_at_ms": now, "expires_at_ms": now + 120_001},
		"out of order":                          {"sequence": 0},
		"v must be at least 2":                  {"v": 1},
		"sequence must be an integer":           {"sequence": "9"},
		"parameters must be an object":          {"parameters": []int{}},
		"does not know the action":              {"action": "format_disk"},
		"unknown or has expired":                {"session_id": "another"},
		"Unexpected desktop parameters: X, zz.": changed(object{"zz": 1, "X": 2}),
		"x must be an integer":                  changed(object{"x": 1.5}),
		"y must be an integer":                  changed(object{"y": nil}),
		"x must be at most 1000":                changed(object{"x": 1001}),
		"button must be one of":                 changed(object{"button": "back"}),
		"larger than 16384 bytes":               changed(object{"button": strings.Repeat("x", 17_000)}),
		`"org.example.Other" is not allowed`:    changed(object{"app": "org.example.Other"}),
		"emergency stop":                        changed(object{"x": 0, "y": 0}),
	} {
		response := a.exchange(with(a.command("click", parameters), changes))
		assert.Contains(t, response.Get("error").Str, want)
	}
	for _, content := range []any{nil, 5, []int{}, object{}, object{"request_id": 1, "session_id": " "}} {
		a.send(commandType, content)
	}
	assert.False(t, a.ok("status", nil).Get("bridge.emergency_stop_latched").Bool())
	assert.Empty(t, s.pad.Events())
	assert.NotContains(t, s.bridge.printed()+s.succeed("audit"), "\x1b")
}

func TestRepeatedCommandActsOnce(t *testing.T) {
	s := newScene(t)
	a := s.agent
	click := a.command("click", a.aimed(with(inBody, object{"settle_ms": 300})))
	encrypted := a.encrypt(a.payload(commandType, click))
	a.deliver("m.room.encrypted", encrypted)
	a.deliver("m.room.encrypted", encrypted)
	first := a.exchange(click)
	require.True(t, first.Get("ok").Bool(), first.Raw)

	s.bridge.signal(syscall.SIGKILL)
	s.run("--allow-control")
	assert.Equal(t, first.Raw, a.exchange(click).Raw)
	receipt := a.ok("request_status", object{"request_id": click["request_id"]})
	assert.Equal(t, "completed", receipt.Get("state").Str)
	assert.Equal(t, first.Raw, receipt.Get("response").Raw)
	a.inbox = nil
	assert.Contains(t, a.exchange(with(click, object{"parameters": a.aimed(inBody)})).Get("error").Str, "different command")
	assert.Len(t, s.pad.Events(), 2)
}

var slowDrag = object{"start_x": 200, "start_y": 400, "end_x": 400, "end_y": 600, "duration_ms": 2000}

// startSlowTyping returns with the typing under way, and held up until resume is called.
func (s *scene) startSlowTyping() (command object, resume func()) {
	parameters := s.agent.aimed(object{"text": strings.Repeat("0123456789", 200)})
	require.NoError(s.t, s.pad.Process.Signal(syscall.SIGSTOP))
	command = s.agent.start("type_text", parameters)
	platformtest.Eventually(s.t, "the typing to start", func() bool {
		return s.agent.ok("request_status", object{"request_id": command["request_id"]}).Get("state").Str == "running"
	})
	s.agent.ok("status", nil) // It does not wait behind input.
	return command, func() { require.NoError(s.t, s.pad.Process.Signal(syscall.SIGCONT)) }
}

func TestCrashLeavesAnUnknownOutcomeAndLosesNoQueuedCommand(t *testing.T) {
	s := newScene(t)
	a := s.agent
	drag := a.start("drag", a.aimed(slowDrag))
	queued := a.start("get_app_state", object{"app": screen})
	assert.Equal(t, "queued", a.ok("request_status", object{"request_id": queued["request_id"]}).Get("state").Str)
	platformtest.Eventually(t, "the press", func() bool { return len(s.pad.Events()) > 0 })
	s.bridge.signal(syscall.SIGKILL)

	s.run("--allow-control")
	assert.Equal(t, "unknown", a.response(drag).Get("result.action_outcome").Str)
	a.picture(a.response(queued))
	assert.Equal(t, "unknown", a.ok("request_status", object{"request_id": drag["request_id"]}).Get("state").Str)
	assert.Equal(t, "unknown", a.exchange(drag).Get("result.action_outcome").Str)
	platformtest.Eventually(t, "the release", func() bool { return len(s.pad.Events()) > 1 })
	require.Len(t, s.pad.Events(), 2, "one press, and its release")
	assert.Contains(t, s.pad.Events()[1], "release 1")
}

func TestStopEndsTypingAndAnswersEveryCommand(t *testing.T) {
	s := newScene(t)
	a := s.agent
	parameters := a.aimed(inBody)
	typing, resume := s.startSlowTyping()
	click := a.start("click", parameters)
	a.ok("status", nil)
	assert.Equal(t, 0, s.bridge.signal(syscall.SIGINT))
	resume()

	assert.Contains(t, a.response(typing).Get("result.warning").Str, "The first 64 of 2000 characters")
	assert.Contains(t, a.response(click).Get("error").Str, "stopped Deskbridge")
	platformtest.Becomes(t, 64, func() int { return len(s.pad.Body()) })
	assert.Empty(t, s.pad.Events())
}

func TestCommandLineNarrowsAtOnceAndWidensAtTheNextStart(t *testing.T) {
	s := newScene(t)
	a := s.agent
	s.succeed("access", "--clear-apps")
	assert.Contains(t, a.refused("get_app_state", object{"app": screen}), "not allowed")
	assert.False(t, a.ok("status", nil).Get("screen").Exists())
	s.succeed("access", "--for", agentName, "--allow-app", screen)
	a.refused("get_app_state", object{"app": screen})

	s.bridge.signal(syscall.SIGTERM)
	s.run()
	assert.Contains(t, a.refused("click", a.aimed(inBody)), "observe-only")
}
