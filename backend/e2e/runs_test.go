//go:build linux

package e2e

import (
	"context"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const control = "remote.control"

func TestRunIsApprovedOnceAndEndsWithItsPicture(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.install("google-chrome", "Name=Google Chrome\nStartupWMClass="+platformtest.PadClass)
	pad := c.session.OpenPad()
	c.session.OpenWindow("other", image.Rect(500, 300, 1000, 700), "red")
	s := c.serve([]string{"--allow-app", "google-chrome", "--allow-app", "other"})
	run := steps(step("app.focus", object{"name": "chrome"}), step("mouse.click", object{"x": 640, "y": 480, "button": "left"}), step("keyboard.type", object{"text": "Hello\x1b world"}))
	assert.Contains(t, s.command(control, run).Get("error.message").Str, "Step 3")
	assert.Equal(t, "ambiguous", s.code("screen.capture", nil))

	run["actions"].([]object)[2] = step("keyboard.type", object{"text": "Hello\u202e\nworld"})
	done := s.approving("a", control, run).Get("data")
	for _, shown := range []string{"medium risk", "1. app.focus", "app: google-chrome", "x: 640", `text: Hello\u202e\nworld`, "control for [15]/[60] minutes: "} {
		assert.Contains(t, s.bridge.printed(), shown)
	}
	require.Equal(t, "completed,completed,completed", statuses(done), done.Get("steps").Raw)
	assert.Equal(t, "Hello\u202e\nworld", pad.Body())
	assert.Equal(t, image.Pt(900, 700), decodePicture(t, done.Get("observation.image")).Bounds().Size())
	assert.Equal(t, done.Get("observation.window").Raw, done.Get("observation.region").Raw)

	refusal := s.approving("r", control, run)
	assert.JSONEq(t, `["not_approved", ["not_executed", "not_executed", "not_executed"]]`, refusal.Get("[error.code,data.steps.#.status]").Raw)
	assert.Equal(t, "Hello\u202e\nworld", pad.Body())
}

func TestRunHaltsAtItsFirstFailure(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	typed := func(text string) object { return step("keyboard.type", object{"text": text}) }
	run := s.ok(control, steps(typed("a"), step("mouse.click", object{"x": 900, "y": 10}), typed("b")))
	assert.Equal(t, "completed,failed,not_executed", statuses(run))
	assert.Contains(t, run.Get("steps.1.error.message").Str, "outside the target")
	assert.False(t, run.Get("observation").Exists())

	run = s.ok(control, with(steps(step("screen.waitFor", object{"name": "Never"}), typed("c")), object{"timeoutSeconds": -5}))
	assert.JSONEq(t, `["failed", "timed_out", "not_executed"]`, run.Get("[status,steps.0.error.code,steps.1.status]").Raw)
	assert.Equal(t, "not_granted", s.code(control, steps(typed("d"), step("shell.execute", shell("true")))))
	assert.Equal(t, "not_found", s.code(control, with(steps(typed("e")), object{"peer": "desk"})))

	assert.Equal(t, "az", s.ok(control, with(steps(typed("z")), object{"observe": "tree"})).Get(`observation.elements.#(name=="Body").value`).Str)
	assert.False(t, s.ok(control, with(steps(typed("!")), object{"observe": "none"})).Get("observation").Exists())
	assert.Equal(t, "{}", s.ok(control, typed("?")).Raw)
	assert.Equal(t, "az!?", pad.Body())
}

func TestRunIsHaltedByItsLimitItsCallerAndStop(t *testing.T) {
	t.Parallel()
	for name, halt := range map[string]func(*script, context.CancelFunc){
		"limit":         func(*script, context.CancelFunc) {},
		"disconnection": func(_ *script, hangUp context.CancelFunc) { hangUp() },
		"stop":          func(s *script, _ context.CancelFunc) { s.succeed("stop") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newHeadless(t).serve([]string{"--shell"}, unasked...)
			run := steps(step("shell.execute", shell(family+"; wait")), step("shell.execute", shell("touch second")))
			if name == "limit" {
				run["timeoutSeconds"] = 3
			}
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			go s.send(ctx, "POST", "/api/v1/command/"+control, encode(run))
			require.Positive(t, s.survivors())
			halt(s, hangUp)
			platformtest.Becomes(t, `["unknown","not_executed"]`, func() string { return gjson.Get(s.succeed("audit", "--json"), "#.outcome").Raw })
			platformtest.Becomes(t, 0, s.survivors)
			assert.NoFileExists(t, filepath.Join(s.home, "second"))
		})
	}
}

func TestCancelledRunEndsItsConversationsStandingConsent(t *testing.T) {
	s, _ := newScript(t)
	chat := object{"origin": "chat", "conversation": "one"}
	standing := func() bool { return gjson.Get(s.succeed("status", "--json"), "callers.0.standingSeconds").Int() > 0 }
	s.approving("c", control, with(steps(aClick), chat))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go s.send(ctx, "POST", "/api/v1/command/"+control, encode(with(steps(aClick, aWait), chat)))
	s.bridge.awaitClicks(2)
	require.True(t, standing())
	cancel()
	platformtest.Becomes(t, false, standing)
}

func TestCardOffersALeaseAndStandingConsent(t *testing.T) {
	s, pad := newScript(t)
	typed := with(steps(step("keyboard.type", object{"text": "a"})), object{"observe": "none"})
	chat := with(typed, object{"origin": "chat", "conversation": "one"})
	assert.Equal(t, "completed", statuses(s.approving("c", control, chat).Get("data")))
	assert.Equal(t, "completed", statuses(s.ok(control, chat)))
	s.approving("a", control, with(chat, object{"conversation": "two"}))
	offers := strings.Count(s.bridge.printed(), "[c]onversation")
	s.approving("15", control, with(chat, object{"origin": "cron"}))
	assert.Equal(t, offers, strings.Count(s.bridge.printed(), "[c]onversation"))
	s.ok(control, typed)
	assert.Equal(t, "aaaaa", pad.Body())
	assert.Equal(t, `["approved","standing_consent","approved","approved","lease"]`, gjson.Get(s.succeed("audit", "--json"), "#.decision").Raw)
}

func TestCardHoldsUpInputAndNothingElseAndGoesWithItsCaller(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	pad := c.session.OpenPad()
	a := app{c.pair(padGrant...), platformtest.PadClass}
	s := c.serve(padGrant, "--allow-control")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	go s.send(ctx, "POST", "/api/v1/command/app.close", "{}")
	s.bridge.awaitText("1. app.close (high)", 1)

	waiting := s.later("keyboard.type", object{"text": "after"})
	assert.Contains(t, a.refused("type_text", a.aimed(object{"text": "x"})), "waiting for the person")
	s.ok("screen.capture", nil)
	assert.Empty(t, pad.Body())
	hangUp()
	s.bridge.awaitText("was withdrawn", 1)
	assert.Equal(t, 200, (<-waiting).status)
	assert.Equal(t, "after", pad.Body())
}

func TestApprovedKeysGoToTheWindowThatHadTheFocus(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	answeredIn := c.session.OpenWindow("terminal", image.Rect(1200, 100, 1700, 600))
	pad := c.session.OpenPad()
	s := c.serve([]string{"--allow-app", screen})
	typing := s.later("keyboard.type", object{"text": "hello"})
	s.bridge.awaitText(anyChoices, 1)
	c.session.Person("windowactivate", "--sync", answeredIn.Window)
	time.Sleep(consent.AnswerDelay)
	s.bridge.press("a\n")
	assert.Equal(t, 200, (<-typing).status)
	assert.Equal(t, []string{"hello", ""}, []string{pad.Body(), answeredIn.Body()})
}

func TestCornerAndShortcutEndAnApprovedRun(t *testing.T) {
	s, pad := newScript(t)
	run := steps(step("keyboard.type", object{"text": "a"}), step("mouse.drag", object{"x": 300, "y": 400, "endX": 500, "endY": 400, "durationMs": 2000}), step("keyboard.type", object{"text": "b"}))
	go func() {
		platformtest.Eventually(t, "the drag", func() bool { return len(pad.Events()) > 0 })
		s.session.Person("mousemove", "0", "0")
	}()
	assert.Equal(t, "completed,unknown,not_executed", statuses(s.approving("a", control, run).Get("data")))
	assert.Equal(t, "emergency_stop", s.code("keyboard.type", object{"text": "c"}))
	s.session.Person("key", "ctrl+alt+Escape", "key", "ctrl+shift+Escape")
	s.ok("screen.capture", nil)
	s.session.Person("key", "ctrl+alt+shift+Escape")
	assert.Equal(t, 0, s.bridge.wait())
	assert.Equal(t, "a", pad.Body())
}

func TestFunctionIsListedFilledInAndGated(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	file := filepath.Join(s.home, "fill.json")
	require.NoError(t, os.WriteFile(file, []byte("\ufeffHere it is:\r\n```json\r\n"+`{"name": "Fill_Title", "description": "Sets the title", "observe": "none",
		"parameters": [{"name": "title"}, {"name": "mark", "default": "!"}],
		"actions": [{"action": "element.setValue", "params": {"name": "Title", "value": "{{title}}{{mark}}"}}, {"action": "element.click", "params": {"name": "Save"}}],
	}`+"\r\n```"), 0o600))
	client := s.connect("1", false)
	assert.NotContains(t, client.exchange(nil).Get("tools.#.name").Raw, "fill_title")
	s.succeed("function", "add", file)
	assert.Contains(t, s.fail("function", "add", file), "already")
	assert.Contains(t, s.send(t.Context(), "GET", "/api/v1/info", "").Get("commands").Raw, `"fill_title"`)
	assert.Equal(t, `["title"]`, client.exchange(nil).Get(`tools.#(name=="fill_title").inputSchema.required`).Raw)

	assert.Equal(t, "completed,completed", statuses(s.ok("fill_title", object{"title": `"{{mark}}`})))
	assert.Equal(t, `"{{mark}}!`, pad.Title())
	client.ok("fill_title", object{"title": "two", "mark": "?"})
	assert.Equal(t, "two?", pad.Title())
	assert.Equal(t, "http_400", s.code("fill_title", nil))
	s.succeed("access", "--for", "local", "--clear-apps")
	assert.Equal(t, "not_granted", s.code("fill_title", object{"title": "three"}))
	s.succeed("function", "remove", "FILL_TITLE")
	assert.Equal(t, "http_404", s.code("fill_title", nil))
	assert.NotContains(t, client.exchange(nil).Get("tools.#.name").Raw, "fill_title")
}
