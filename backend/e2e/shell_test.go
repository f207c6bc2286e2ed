//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"deskbridge/platform/platformtest"
)

var unasked = []string{"--shell-auto-approve-minutes", "30"}

func shell(command string) object { return object{"command": command} }

// background returns the handle of a command that outlasts its wait.
func (w *workshop) background(parameters object) object {
	result := w.agent.ok("run_shell", with(parameters, object{"timeout_seconds": 1}))
	require.Equal(w.t, "running", result.Get("state").Str)
	return object{"handle": result.Get("handle").Str}
}

func (w *workshop) awaitEnd(handle object) (result gjson.Result) {
	platformtest.Eventually(w.t, "the command to end", func() bool {
		result = w.agent.ok("check_shell", handle)
		return result.Get("state").Str != "running"
	})
	return result
}

func sequence(last int) string {
	var lines strings.Builder
	for n := range last {
		fmt.Fprintln(&lines, n+1)
	}
	return lines.String()
}

func TestCommandResults(t *testing.T) {
	w := newWorkshop(t, unasked...)
	a := w.agent
	result := a.ok("run_shell", object{"command": `pwd; printf 'a\377b' >&2; cat; test -t 0 || exit 3`, "cwd": w.folder})
	output := w.folder + "\na\ufffdb"
	assert.JSONEq(t, fmt.Sprintf(`["completed", null, 3, %q, %d, false, null, 0, %[2]d]`, output, len(output)),
		result.Get("[state,handle,exit_code,output,output_bytes,output_truncated,output_attachment,output_start,next_offset]").Raw)
	assert.False(t, result.Get("stderr").Exists())

	assert.JSONEq(t, `["completed", -9]`, a.ok("run_shell", shell("kill -9 $$")).Get("[state,exit_code]").Raw)
	assert.JSONEq(t, `["killed", -9, true]`,
		a.ok("run_shell", object{"command": "trap '' TERM; sleep 600", "max_runtime_seconds": 0.2}).Get("[state,exit_code,timed_out]").Raw)
	assert.Contains(t, a.refused("run_shell", object{"command": "true", "cwd": "/no/such"}), "is not a folder")
	assert.Equal(t, "Unexpected desktop parameters: observation.", a.refused("run_shell", object{"command": "true", "observation": "tree"}))

	both := a.ok("run_shell", object{"command": "echo out; seq 50000 >&2", "separate_stderr": true})
	assert.Equal(t, "out\n", both.Get("output").Str+both.Get("stderr").Str)
	assert.Equal(t, sequence(50_000), string(a.download(both.Get("stderr_attachment"))))
	assert.Equal(t, both.Get("stderr_bytes").Raw, both.Get("stderr_next_offset").Raw)

	capped := a.ok("run_shell", shell("yes 世界 | head -c 30000000"))
	assert.True(t, capped.Get("output_truncated").Bool())
	assert.Equal(t, strings.Repeat("世界\n", (10<<20)/7)+"世", string(a.download(capped.Get("output_attachment"))))
}

func TestHandleIsReadByOffsetAndForgottenAtItsEnd(t *testing.T) {
	w := newWorkshop(t, unasked...)
	a := w.agent
	want := "é" + sequence(20_000)
	handle := w.background(shell("printf é; seq 20000; sleep 600"))
	newest := a.ok("check_shell", handle)
	assert.Equal(t, want[newest.Get("output_start").Int():], newest.Get("output").Str)
	assert.True(t, newest.Get("output_truncated").Bool())
	var got string
	for len(got) < len(want) {
		got += a.ok("check_shell", with(handle, object{"offset": len(got)})).Get("output").Str
	}
	assert.Equal(t, want, got)
	for _, offset := range []int{-1, 1, len(want) + 1} {
		a.refused("check_shell", with(handle, object{"offset": offset}))
	}
	assert.JSONEq(t, `[["printf é; seq 20000; sleep 600", "running"]]`, a.ok("status", nil).Get("bridge.shell.handles.#.[command_preview,state]").Raw)

	assert.Equal(t, "killed", a.ok("kill_shell", handle).Get("state").Str)
	last := w.awaitEnd(with(handle, object{"offset": len(want) - 6}))
	assert.JSONEq(t, `["killed", -15, "20000\n"]`, last.Get("[state,exit_code,output]").Raw)
	assert.Contains(t, a.refused("check_shell", handle), "Unknown shell handle")
}

func TestOutputThatCannotBeUploadedIsKeptForPaging(t *testing.T) {
	t.Parallel()
	g, c := newGateway(t), newHeadless(t)
	c.server = g.URL
	w := c.withFolder(unasked...)
	g.answer("/media/", http.StatusRequestEntityTooLarge)
	page := w.agent.ok("run_shell", shell("seq 20000"))
	handle, got := object{"handle": page.Get("handle").Str}, page.Get("output").Str
	for page.Get("warning").Exists() {
		page = w.agent.ok("check_shell", with(handle, object{"offset": page.Get("next_offset").Int()}))
		got += page.Get("output").Str
	}
	assert.Equal(t, sequence(20_000), got)
	w.agent.refused("check_shell", handle)
}

func TestHandlesBelongToTheirCallerAndAreLimited(t *testing.T) {
	t.Parallel()
	w := newHeadless(t).withFolder(append(slices.Clone(unasked), "--allow-agent", agentName, "--allow-agent", "other")...)
	a := w.agent
	asOther := func(action string, parameters object) gjson.Result {
		return a.exchange(with(a.command(action, parameters), object{"agent_name": "other"}))
	}
	var handles []object
	for range 16 {
		handles = append(handles, w.background(shell("sleep 600")))
	}
	unknown := a.refused("check_shell", object{"handle": "shell:00000000"})
	assert.Equal(t, unknown, asOther("check_shell", handles[0]).Get("error").Str)
	assert.Equal(t, unknown, asOther("kill_shell", handles[0]).Get("error").Str)
	assert.Equal(t, "[]", asOther("status", nil).Get("result.bridge.shell.handles").Raw)
	assert.Contains(t, asOther("run_shell", shell("true")).Get("error").Str, "16 commands are still running")

	for ended, index := range []int{5, 2} {
		a.ok("kill_shell", with(handles[index], object{"force": true}))
		platformtest.Becomes(t, ended+1, func() int { return len(a.ok("status", nil).Get(`bridge.shell.handles.#(state=="killed")#`).Array()) })
	}
	a.ok("run_shell", shell("true"))
	a.refused("check_shell", handles[5])
	assert.EqualValues(t, -9, a.ok("check_shell", handles[2]).Get("exit_code").Int())
}

// family starts a child, a grandchild in a group of its own, and a daemon, which each note their process id.
const family = `sleep 600 & echo $! >> pids; timeout 600 sh -c 'echo $$ >> pids; exec sleep 600' &
(setsid sh -c 'echo $$ >> pids; trap "" TERM HUP; exec sleep 600' &); while [ $(wc -l < pids) -lt 3 ]; do sleep 0.01; done`

// survivors counts the family's living processes, once all have started.
func (c *computer) survivors() (count int) {
	var pids []string
	platformtest.Eventually(c.t, "the family to start", func() bool {
		noted, _ := os.ReadFile(filepath.Join(c.home, "pids"))
		pids = strings.Fields(string(noted))
		return len(pids) == 3
	})
	for _, pid := range pids {
		if number, _ := strconv.Atoi(pid); syscall.Kill(number, 0) == nil {
			count++
		}
	}
	return count
}

func TestNothingThatACommandStartedOutlivesItsAuthority(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(w *workshop, request object){
		"its own end": func(w *workshop, _ object) { w.write("go", "") },
		"revocation":  func(w *workshop, _ object) { w.succeed("access", "--no-shell") },
		"stop":        func(w *workshop, _ object) { w.succeed("stop") },
		"kill -9":     func(w *workshop, _ object) { w.bridge.signal(syscall.SIGKILL) },
		"kill by request id": func(w *workshop, request object) {
			w.agent.ok("kill_shell", object{"request_id": request["request_id"]})
			assert.Equal(w.t, "killed", w.agent.response(request).Get("result.state").Str)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkshop(t, unasked...)
			request := w.agent.start("run_shell", shell(family+"; until [ -e notes/go ]; do sleep 0.01; done"))
			require.Equal(t, 3, w.survivors())
			assert.Equal(t, request["request_id"], w.agent.ok("status", nil).Get("bridge.shell.active_request_id").Str)
			end(w, request)
			platformtest.Becomes(t, 0, w.survivors)
		})
	}
}

func TestCommandsGetTheLoginEnvironmentWithoutOurCredentials(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	c.env = append(c.env, "SHELL=/bin/bash", "BRIDGE_ONLY=leak")
	profile := "echo noise; read answer </dev/tty; echo once >> ~/captures\nexport FROM_PROFILE='a\nb' MINDROOM_DESKTOP_MATRIX_PASSWORD=leak\n"
	require.NoError(t, os.WriteFile(filepath.Join(c.home, ".profile"), []byte(profile), 0o600))
	w := c.withFolder(unasked...)
	for range 2 {
		environment := w.agent.ok("run_shell", shell("env")).Get("output").Str
		assert.Contains(t, environment, "FROM_PROFILE=a\nb\n")
		assert.NotContains(t, environment, "leak")
	}
	assert.Equal(t, "once\n", w.agent.ok("run_shell", shell("cat captures")).Get("output").Str)
}

func TestProfileThatHangsGivesAMinimalEnvironment(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	c.env = append(c.env, "SHELL=/bin/bash")
	require.NoError(t, os.WriteFile(filepath.Join(c.home, ".profile"), []byte(family+"; sleep 600"), 0o600))
	w := c.withFolder(unasked...)
	assert.Contains(t, w.agent.ok("run_shell", shell("echo $PATH")).Get("output").Str, c.home+"/.local/bin")
	assert.Zero(t, c.survivors())
}
