//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestServerAnswersEachBadRequestWithItsStatus(t *testing.T) {
	t.Parallel()
	s := newHeadless(t).serve(nil)
	const commands, good = "/api/v1/commands", `{"name": "system.info", "args": {}}`
	within := func(args string) string { return `{"name": "system.info", "args": ` + args + `}` }
	for name, c := range map[string]struct {
		status     int
		path, body string
		headers    []string
	}{
		"a BOM, a slash and other cases": {200, commands + "/", "\ufeff" + `{"name": "System.Info"}` + "\r\n", []string{"Authorization", "bearer " + s.token, "Content-Type", "Application/JSON; charset=utf-8"}},
		"the command in the path":        {200, "/api/v1/command/system.info", "", nil},
		"localhost":                      {200, commands, good, []string{"Host", strings.Replace(s.url, "http://127.0.0.1", "localhost", 1)}},
		"no token":                       {401, commands, good, []string{"Authorization", ""}},
		"a part of the token":            {401, "/mcp", good, []string{"Authorization", "Bearer " + s.token[1:]}},
		"a rebound name":                 {403, commands, good, []string{"Host", strings.Replace(s.url, "http://127.0.0.1", "site.invalid", 1)}},
		"a page":                         {403, "/mcp", good, []string{"Origin", s.url}},
		"no such route":                  {404, "/api/v2/commands", good, nil},
		"no such command":                {404, commands, `{"name": "clone"}`, nil},
		"too large":                      {413, commands, good + strings.Repeat(" ", 64<<10), nil},
		"a form":                         {415, commands, good, []string{"Content-Type", "text/plain"}},
		"not JSON":                       {400, commands, "{", nil},
		"another key":                    {400, commands, `{"name": "system.info", "id": 1}`, nil},
		"a list":                         {400, commands, within("[]"), nil},
		"an unknown parameter":           {400, commands, within(`{"verbose": true}`), nil},
		"65 steps":                       {400, "/api/v1/command/remote.control", encode(steps(slices.Repeat([]object{step("system.info", nil)}, 65)...)), nil},
		"not granted":                    {422, commands, `{"name": "file.roots"}`, nil},
	} {
		reply := s.send(t.Context(), "POST", c.path, c.body, c.headers...)
		assert.Equal(t, c.status, reply.status, name)
		assert.Equal(t, "no-store nosniff", reply.header.Get("Cache-Control")+" "+reply.header.Get("X-Content-Type-Options"), name)
		if c.status != 200 && c.status != 422 {
			assert.Equal(t, fmt.Sprint("http_", c.status), reply.Get("error.code").Str, name)
		}
	}
	for args, want := range map[string]string{
		`{"a": [{"githubAPIKey": "x"}]}`: "credential", `{"a": {"user_password": "x"}}`: "credential", `{"a": {"tokenizer": 1}}`: "Unknown parameters",
		`{"a": [[[[[[[[1]]]]]]]]}`: "nested", `{"a": [[[[[[[1]]]]]]]}`: "Unknown parameters", `{"a": [0` + strings.Repeat(",0", 100) + `]}`: "100 members",
	} {
		assert.Contains(t, s.send(t.Context(), "POST", commands, within(args)).Get("error.message").Str, want, args)
	}
	info := s.send(t.Context(), "GET", "/api/v1/info", "")
	assert.Len(t, info.Get("commands").Array(), len(action.Catalogue())+4)
	assert.JSONEq(t, `{"bodyBytes": 65536, "activeCommands": 8, "queuedCommands": 64}`, info.Get("limits").Raw)
	assert.NotContains(t, s.send(t.Context(), "GET", "/api/v1/remote/status", "", "Authorization", "").Raw, s.token)
	assert.Equal(t, 202, s.send(t.Context(), "POST", "/mcp", `{"jsonrpc": "2.0", "method": "notifications/initialized"}`).status)
	assert.Equal(t, "{}", s.send(t.Context(), "POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`).Get("result").Raw)
}

func TestServerIsOffByDefaultAndItsTokenCanBeEnded(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	discovery := filepath.Join(c.storage, "agent-server.json")
	a := c.pair()
	c.succeed("access", "--shell")
	alone := c.run()
	assert.NoFileExists(t, discovery)
	assert.Contains(t, c.succeed("server", "local"), "from the next start")
	assert.Contains(t, c.fail("call", "system.info"), "agent server is not running")
	alone.signal(syscall.SIGTERM)

	s := c.serve([]string{"--shell"}, unasked...)
	file, err := os.Stat(discovery)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), file.Mode())
	running := s.later("shell.execute", shell("touch started; sleep 600"))
	awaitFile(t, c.home, "started")
	c.succeed("server", "--new-token")
	assert.True(t, (<-running).Get("error.partial").Bool())
	assert.Equal(t, 401, s.command("system.info", nil).status)
	assert.False(t, s.discover().ok("system.info", nil).Get("autoApproval").Bool())

	c.succeed("server", "off")
	assert.NoFileExists(t, discovery)
	assert.Zero(t, s.command("system.info", nil).status)
	a.ok("run_shell", shell("true"))
}

func awaitFile(t testing.TB, path ...string) {
	t.Helper()
	platformtest.Eventually(t, filepath.Join(path...), func() bool {
		_, err := os.Stat(filepath.Join(path...))
		return err == nil
	})
}

func TestEightCommandsRunAndSixtyFourWait(t *testing.T) {
	t.Parallel()
	s := newHeadless(t).serve([]string{"--shell"}, unasked...)
	answers := make(chan answer, 80)
	for range cap(answers) {
		go func() { answers <- s.command("shell.execute", shell("echo >> started; sleep 600")) }()
	}
	for range 8 {
		assert.JSONEq(t, `["queue_full", true]`, (<-answers).Get("error.[code,retryable]").Raw)
	}
	started := func() int {
		lines, _ := os.ReadFile(filepath.Join(s.home, "started"))
		return len(lines)
	}
	platformtest.Becomes(t, 8, started)
	assert.Len(t, s.ok("system.info", nil).Get("handles").Array(), 8)
	assert.Equal(t, 0, s.bridge.signal(syscall.SIGTERM))
	for range 72 {
		assert.Equal(t, 422, (<-answers).status)
	}
	assert.Equal(t, 8, started())
}

func TestRepeatedKeyGetsTheFirstOutcomeEvenAfterACrash(t *testing.T) {
	t.Parallel()
	s := newHeadless(t).serve([]string{"--shell"}, unasked...)
	count := shell("echo x >> count; sleep 0.2; cat count")
	first, twin := s.later("shell.execute", count, "Idempotency-Key", "one"), s.later("shell.execute", count, "Idempotency-Key", "one")
	assert.Equal(t, "x\nx\n", (<-first).Get("data.output").Str+(<-twin).Get("data.output").Str)
	assert.Equal(t, "replayed", s.command("shell.execute", shell("true"), "Idempotency-Key", "one").Get("error.code").Str)

	cut := steps(step("shell.execute", shell("echo y >> count; touch started; sleep 600")), step("system.info", nil))
	s.later("remote.control", cut, "Idempotency-Key", "two")
	awaitFile(t, s.home, "started")
	assert.Equal(t, "running", s.ok("request.status", object{"requestId": "two"}).Get("state").Str)
	s.bridge.signal(syscall.SIGKILL)
	assert.Contains(t, s.fail("call", "system.info"), "agent server is not running")

	s = s.serve(nil, unasked...)
	assert.Equal(t, "unknown,unknown", statuses(s.command("remote.control", cut, "Idempotency-Key", "two").Get("data")))
	assert.Equal(t, "unknown", s.ok("request.status", object{"requestId": "two"}).Get("state").Str)
	assert.Equal(t, "x\n", gjson.Get(s.succeed("call", "shell.execute", encode(count), "--id", "one"), "data.output").Str)
	assert.Equal(t, "x\ny\n", s.ok("shell.execute", shell("cat count")).Get("output").Str)
}

func TestFileTextAndOutputArriveWholeAndUnaltered(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	text := "password=hunter2 Bearer abc " + strings.Repeat("ab", 32) + strings.Repeat("é世\n", 20_000)
	require.NoError(t, os.MkdirAll(filepath.Join(c.home, "notes"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(c.home, "notes", "a.txt"), []byte(text), 0o600))
	s := c.serve([]string{"--shell", "--allow-folder", filepath.Join(c.home, "notes")}, unasked...)
	var read, printed string
	for more := true; more; {
		page := s.ok("file.read", object{"path": filepath.Join(c.home, "notes", "a.txt"), "offset": len(read)})
		read, more = read+page.Get("text").Str, page.Get("more").Bool()
	}
	page := s.ok("shell.execute", shell("cat notes/a.txt; exit 3"))
	for printed = page.Get("output").Str; page.Get("more").Bool(); printed += page.Get("output").Str {
		page = s.ok("shell.check", object{"handle": page.Get("handle").Str, "offset": page.Get("nextOffset").Int()})
	}
	assert.True(t, read == text && printed == text)
	assert.EqualValues(t, 3, page.Get("exitCode").Int())
	assert.Equal(t, "a.txt", s.ok("file.list", object{"root": "notes"}).Get("entries.0.name").Str)
	assert.Equal(t, "unreadable", s.code("file.read", object{"path": filepath.Join(c.home, "notes") + "/../storage/agent-server.json"}))
}

func TestNewmanPassesTheCollection(t *testing.T) {
	t.Parallel()
	shop, c := newSite(t), newComputer(t).withPlaywright()
	c.session.OpenPad()
	c.showNotifications()
	require.NoError(t, os.MkdirAll(filepath.Join(c.home, "notes"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(c.home, "notes", "a.txt"), []byte("a"), 0o600))
	s := c.serve(append([]string{"--shell", "--clipboard", "--browser", "separate", "--allow-folder", filepath.Join(c.home, "notes")}, padGrant...), "--allow-control")

	arguments := []string{"clients/node_modules/newman/bin/newman.js", "run", "../../docs/api/postman.json", "--color", "off"}
	for _, setting := range []string{
		"agentBaseUrl=" + s.url, "agentToken=" + s.token, "app=" + platformtest.PadClass, "button=Save", "field=Body", "file=a.txt",
		"page=" + shop.URL + "/form", "option=Large",
	} {
		arguments = append(arguments, "--env-var", setting)
	}
	newman := &process{t: t, Cmd: exec.Command("node", arguments...)}
	newman.Env, newman.Stdout, newman.Stderr = s.env, newman, newman
	newman.exited = platformtest.Start(t, newman.Cmd)
	for answered := 0; ; time.Sleep(consent.AnswerDelay) {
		if strings.Count(s.bridge.printed(), anyChoices) > answered {
			time.Sleep(consent.AnswerDelay)
			s.bridge.press("a\n")
			answered++
		}
		select {
		case <-newman.exited:
			require.Equal(t, 0, newman.wait(), newman.printed())
			assert.Equal(t, len(action.Catalogue())+7, strings.Count(newman.printed(), "✓"))
			assert.Equal(t, 7, answered, "closing, the clipboard twice, the upload, the script, processes and the command")
			return
		default:
		}
	}
}

func TestInstallFindsAClientAndKeepsTheRestOfItsFile(t *testing.T) {
	t.Parallel()
	s := newHeadless(t)
	assert.Contains(t, s.fail("install"), "no MCP client was found")
	path := filepath.Join(s.home, ".cursor", "mcp.json")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(`{"mcpServers": {"other": {"command": "x"}}}`), 0o600))
	assert.Contains(t, s.succeed("install"), path)
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(saved), `"other": {"command": "x"}}}`)

	assert.JSONEq(t, encode(object{"command": filepath.Join(programs, "deskbridge"), "args": []string{"mcp", "--storage-path", s.storage}}),
		gjson.GetBytes(saved, "mcpServers.deskbridge").Raw)
}
