//go:build linux

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deskbridge/backend/action"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// gate is one action as each door names it, with what it needs beyond a grant. A door with no name for it cannot reach it.
type gate struct {
	action, params string
	needs          string // "", "lease" or "approval".
	tool, given    string
	wire, sent     string
}

const (
	spot   = `"x": 300, "y": 300`
	onPad  = `"app": "` + platformtest.PadClass + `"`
	framed = onPad + `, "state_id": "s"`
)

var gates = []gate{
	{"screen.capture", ``, "", "screenshot", ``, "screenshot", onPad},
	{"screen.region", spot, "", "screenshot", `"region": [0, 0, 9, 9]`, "", ``},
	{"screen.monitors", ``, "", "window", `"action": "monitors"`, "", ``},
	{"screen.queryElements", ``, "", "ui", `"action": "get_tree"`, "get_app_state", onPad},
	{"screen.ocr", ``, "", "ocr", ``, "", ``},
	{"screen.waitFor", ``, "", "ui", `"action": "wait"`, "", ``},
	{"mouse.move", spot, "lease", "mouse", `"action": "move", ` + spot, "hover", framed + ", " + spot},
	{"mouse.click", spot, "lease", "mouse", `"action": "click", ` + spot, "click", framed + ", " + spot},
	{"mouse.drag", spot + `, "endX": 9, "endY": 9`, "lease", "mouse", `"action": "drag", "end_x": 9, "end_y": 9, ` + spot, "drag", framed + `, "start_x": 9, "start_y": 9, "end_x": 9, "end_y": 9`},
	{"mouse.scroll", `"deltaY": 50`, "lease", "mouse", `"action": "scroll", "direction": "up"`, "scroll", framed + `, "direction": "up"`},
	{"keyboard.type", `"text": "x"`, "lease", "keyboard", `"action": "type", "text": "x"`, "type_text", framed + `, "text": "x"`},
	{"keyboard.press", `"keys": "enter"`, "lease", "keyboard", `"action": "press", "key": "enter"`, "keypress", framed + `, "keys": ["enter"]`},
	{"keyboard.hotkey", `"keys": ["ctrl", "s"]`, "lease", "keyboard", `"action": "hotkey", "keys": ["ctrl", "s"]`, "", ``},
	{"keyboard.press", `"keys": "alt+f4"`, "approval", "ui", `"action": "press_key", "key": "f4", "modifiers": ["alt"]`, "keypress", framed + `, "keys": ["alt", "f4"]`},
	{"keyboard.hotkey", `"keys": ["Cmd", "Q"]`, "approval", "keyboard", `"action": "hotkey", "keys": ["super", "l"]`, "keypress", framed + `, "keys": ["ctrl", "q"]`},
	{"element.click", `"name": "Save"`, "lease", "ui", `"action": "click", "title": "Save"`, "click_element", framed + `, "element_index": 1`},
	{"element.setValue", `"name": "Title", "value": "x"`, "lease", "ui", `"action": "set_value", "title": "Title", "text": "x"`, "set_value", framed + `, "element_index": 1, "value": "x"`},
	{"element.perform", `"name": "Save", "action": "Press"`, "lease", "ui", `"action": "perform", "title": "Save", "perform": "Press"`, "perform_action", framed + `, "element_index": 1, "action_name": "AXPress"`},
	{"element.scroll", `"name": "Body", "deltaY": 50`, "lease", "ui", `"action": "scroll", "title": "Body"`, "scroll_element", framed + `, "element_index": 1, "direction": "up"`},
	{"window.list", ``, "", "window", `"action": "list"`, "", ``},
	{"window.focus", ``, "lease", "window", `"action": "focus"`, "", ``},
	{"window.move", spot, "lease", "window", `"action": "move", ` + spot, "", ``},
	{"window.resize", `"width": 99, "height": 99`, "lease", "window", `"action": "resize", "width": 99, "height": 99`, "", ``},
	{"window.minimize", ``, "lease", "window", `"action": "minimize"`, "", ``},
	{"window.maximize", ``, "lease", "window", `"action": "maximize"`, "", ``},
	{"app.list", ``, "", "app", `"action": "list"`, "list_apps", ``},
	{"app.launch", ``, "lease", "app", `"action": "open"`, "launch_app", onPad},
	{"app.focus", ``, "lease", "app", `"action": "focus"`, "", ``},
	{"app.close", ``, "approval", "app", `"action": "close"`, "", ``},
	{"clipboard.read", ``, "approval", "clipboard", `"action": "read"`, "", ``},
	{"clipboard.write", `"text": "x"`, "approval", "clipboard", `"action": "write", "text": "x"`, "", ``},
	{"notify.show", `"message": "x"`, "", "", ``, "", ``},
	{"file.roots", ``, "", "files", `"action": "roots"`, "list_folders", ``},
	{"file.list", ``, "", "files", `"action": "list"`, "list_directory", `"root_id": "r"`},
	{"file.read", `"path": "a"`, "", "files", `"action": "read", "path": "a"`, "read_file", `"root_id": "r", "path": "a"`},
	{"system.processes", ``, "approval", "", ``, "", ``},
	{"shell.execute", `"command": "touch ran"`, "approval", "shell", `"command": "touch ran"`, "run_shell", `"command": "touch ran"`},
	{"shell.check", `"handle": "h"`, "", "shell", `"action": "check", "handle": "h"`, "check_shell", `"handle": "h"`},
	{"shell.kill", `"handle": "h"`, "", "shell", `"action": "kill", "handle": "h"`, "kill_shell", `"handle": "h"`},
	browserGate("status", ``, "", "status", ``),
	browserGate("profiles", ``, "", "profiles", ``),
	browserGate("tabs", ``, "", "tabs", ``),
	browserGate("snapshot", ``, "", "snapshot", ``),
	browserGate("screenshot", ``, "", "screenshot", ``),
	browserGate("console", ``, "", "console", ``),
	browserGate("start", ``, "lease", "start", ``),
	browserGate("stop", ``, "lease", "stop", ``),
	browserGate("close", ``, "lease", "close", ``),
	browserGate("pdf", ``, "lease", "pdf", ``),
	browserGate("open", `"url": "http://localhost/"`, "lease", "open", `"targetUrl": "http://localhost/"`),
	browserGate("navigate", `"url": "http://localhost/"`, "lease", "navigate", `"targetUrl": "http://localhost/"`),
	browserGate("focus", `"tab": 1`, "lease", "focus", `"targetId": "1"`),
	browserGate("dialog", `"accept": true`, "lease", "dialog", `"accept": true`),
	browserGate("upload", `"paths": ["a"]`, "approval", "upload", `"paths": ["a"]`),
	browserGate("wait", `"text": "x"`, "", "act", `"request": {"kind": "wait", "text": "x"}`),
	browserGate("click", `"ref": "a"`, "lease", "act", `"request": {"kind": "click", "ref": "a"}`),
	browserGate("hover", `"ref": "a"`, "lease", "act", `"request": {"kind": "hover", "ref": "a"}`),
	browserGate("type", `"ref": "a", "text": "x"`, "lease", "act", `"request": {"kind": "type", "ref": "a", "text": "x"}`),
	browserGate("press", `"keys": "enter"`, "lease", "act", `"request": {"kind": "press", "key": "Enter"}`),
	browserGate("press", `"keys": "ctrl+w"`, "approval", "act", `"request": {"kind": "press", "key": "ControlOrMeta+w"}`),
	browserGate("drag", `"ref": "a", "endRef": "b"`, "lease", "act", `"request": {"kind": "drag", "startRef": "a", "endRef": "b"}`),
	browserGate("select", `"ref": "a", "values": ["x"]`, "lease", "act", `"request": {"kind": "select", "ref": "a", "values": ["x"]}`),
	browserGate("fill", `"fields": [{"ref": "a", "value": "x"}]`, "lease", "act", `"request": {"kind": "fill", "fields": [{"ref": "a", "value": "x"}]}`),
	browserGate("evaluate", `"function": "1"`, "approval", "act", `"request": {"kind": "evaluate", "fn": "1"}`),
}

func browserGate(name, params, needs, verb, sent string) gate {
	wire := map[bool]string{true: "browser_observe", false: "browser_control"}[needs == "" && verb != "act"]
	given := strings.TrimSuffix(fmt.Sprintf(`"action": %q, %s`, name, params), ", ")
	return gate{"browser." + name, params, needs, "browser", given, wire, fmt.Sprintf(`"browser_action": %q, "browser_parameters": {%s}`, verb, sent)}
}

func members(text string) object { return gjson.Parse("{" + text + "}").Value().(object) }

// The bridge has no terminal here, so whatever needs the person's answer gets a no.
func TestEveryActionIsRefusedWithoutItsAuthorityOnEveryDoor(t *testing.T) {
	t.Parallel()
	for _, d := range action.Catalogue() {
		require.Equal(t, d.Scope != action.ScopeStatus, slices.ContainsFunc(gates, func(g gate) bool { return g.action == d.Name }), d.Name)
	}
	for lacking, refused := range map[string][]string{"grant": {"", "lease", "approval"}, "lease": {"lease"}, "approval": {"approval"}} {
		t.Run(lacking, func(t *testing.T) {
			t.Parallel()
			c := newComputer(t)
			pad, a := c.session.OpenPad(), c.pair()
			c.succeed("server", "local")
			for _, caller := range []string{"local", agentName} {
				if lacking != "grant" {
					c.succeed(slices.Concat([]string{"access", "--for", caller, "--shell", "--clipboard", "--allow-folder", t.TempDir()}, padGrant, separate)...)
				}
			}
			c.start("run", fmt.Sprint("--allow-control=", lacking != "lease")).awaitText(online, 1)
			s := (&script{computer: c}).discover()
			stdio, overHTTP := s.connect("1", false), s.connect("1", true)
			want := map[bool]string{true: "not_granted", false: "not_approved"}[lacking == "grant"]
			for _, g := range gates {
				if !slices.Contains(refused, g.needs) {
					continue
				}
				params, run := members(g.params), steps(step("system.info", nil), step(g.action, members(g.params)))
				got := map[string]string{
					"command": s.code(g.action, params), "run": s.code(control, run), "single": s.code(control, step(g.action, params)),
					"path":       s.send(t.Context(), "POST", "/api/v1/command/"+g.action, encode(params)).Get("error.code").Str,
					"call":       c.fail("call", g.action, encode(params)),
					"stdio, run": stdio.refused("remote_control", run), "HTTP, run": overHTTP.refused("remote_control", run),
				}
				if g.tool != "" {
					got["stdio"], got["HTTP"] = stdio.refused(g.tool, members(g.given)), overHTTP.refused(g.tool, members(g.given))
				}
				for door, refusal := range got {
					assert.Contains(t, refusal, want, "%s through %s", g.action, door)
				}
				if g.wire != "" {
					code := a.call(g.wire, members(g.sent)).Get("result.code").Str
					assert.Contains(t, []string{want, map[string]string{"lease": "no_lease", "grant": "not_approved"}[lacking]}, code, "%s through Matrix", g.action)
					assert.NotEmpty(t, code, g.action)
				}
			}
			outcomes := gjson.Get(c.succeed("audit", "--json", "--limit", "9999"), `#(outcome!="not_executed")#`)
			assert.Equal(t, "[]", outcomes.Raw)
			assert.Empty(t, slices.Concat(pad.Events(), pad.Keys()))
			assert.NoFileExists(t, filepath.Join(c.home, "ran"))
		})
	}
}
