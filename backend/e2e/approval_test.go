//go:build linux

package e2e

import (
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"deskbridge/backend/consent"
	"deskbridge/platform/platformtest"
)

const choices = "[a]pprove once, [r]eject, [5]/[15]/[60] minutes, [u]ntil stopped:"

func (p *process) press(keys string) {
	_, err := io.WriteString(p.keyboard, keys)
	require.NoError(p.t, err)
}

// answer types a line once the choices have been shown that many times, and a card takes answers.
func (p *process) answer(times int, line string) {
	p.t.Helper()
	p.awaitText(choices, times)
	time.Sleep(consent.AnswerDelay)
	p.press(line + "\n")
}

func TestTerminalShowsTheExactCommandAndTakesOnlyADeliberateAnswer(t *testing.T) {
	w := newWorkshop(t)
	a := w.agent
	w.bridge.press("a\na\nu")
	request := a.start("run_shell", shell("touch ran # \x1b[2K\u202e\\n\n\u2800сat"))
	w.bridge.awaitText(choices, 1)
	for _, fact := range []string{`touch ran # \x1b[2K\u202e\\n\n\u2800сat`, "Folder: " + w.home, requester, agentName, "24 characters", "U+0441", "Expires in 11"} {
		assert.Contains(t, w.bridge.printed(), fact)
	}
	assert.True(t, a.ok("status", nil).Get("bridge.shell.pending").Bool())
	a.ok("read_file", w.at("a.txt", 0))
	assert.NotContains(t, w.bridge.printed(), "file.read", "nothing scrolls the command away")

	w.bridge.answer(1, "")
	w.bridge.answer(2, "yes")
	w.bridge.answer(3, " R ")
	assert.Contains(t, a.response(request).Get("error").Str, "rejected")
	assert.Contains(t, a.refused("run_shell", shell("touch ran")), "not asked again so soon")
	assert.NoFileExists(t, filepath.Join(w.home, "ran"))
}

func TestAnswerWithALengthCoversThatCallerOnly(t *testing.T) {
	w := newWorkshop(t, "--allow-agent", agentName, "--allow-agent", "other")
	a := w.agent
	once, second := a.start("run_shell", shell("echo 1")), a.start("run_shell", shell("echo 2"))
	assert.Equal(t, "queued", a.ok("request_status", object{"request_id": second["request_id"]}).Get("state").Str)
	w.bridge.answer(1, "a")
	w.bridge.answer(2, "15")
	assert.Equal(t, "1\n2\n", a.response(once).Get("result.output").Str+a.response(second).Get("result.output").Str)
	a.ok("run_shell", shell("true"))
	assert.InDelta(t, 900, a.ok("status", nil).Get("bridge.shell.auto_approve_remaining_seconds").Int(), 60)

	other := with(a.command("run_shell", shell("true")), object{"agent_name": "other"})
	a.send(commandType, other)
	w.bridge.awaitText(choices, 3)
	w.bridge.press("\x04")
	assert.Contains(t, a.response(other).Get("error").Str, "nobody can be asked")
	assert.Contains(t, a.exchange(with(a.command("run_shell", shell("true")), object{"agent_name": "other"})).Get("error").Str, "nobody can be asked")
}

func TestLongCommandIsPagedBeforeItCanBeApproved(t *testing.T) {
	w := newWorkshop(t)
	request := w.agent.start("run_shell", shell(": "+strings.Repeat("x", 3000)+"; echo the-end"))
	for page := 1; page <= 2; page++ {
		w.bridge.awaitText("There is more", page)
		assert.NotContains(t, w.bridge.printed(), choices)
		w.bridge.press("a\n")
	}
	w.bridge.awaitText("echo the-end", 1)
	w.bridge.answer(1, "a")
	assert.Equal(t, "the-end\n", w.agent.response(request).Get("result.output").Str)
}

func TestRequestThatExpiresOrIsWithdrawnNeverRuns(t *testing.T) {
	w := newWorkshop(t)
	a := w.agent
	for _, padded := range []string{"a" + strings.Repeat("\u3164", 65) + "b", "a\n \n\n\nb", "a" + strings.Repeat("\u0301", 9), " \t"} {
		a.refused("run_shell", shell(padded))
	}
	a.refused("run_shell", object{"command": "true", "cwd": "notes"})
	assert.NotContains(t, w.bridge.printed(), choices)

	brief := a.command("run_shell", shell("touch ran"))
	brief["expires_at_ms"] = brief["issued_at_ms"].(int64) + 2000
	assert.Contains(t, a.exchange(brief).Get("error").Str, "answered in time")

	withdrawn := a.start("run_shell", shell("touch ran"))
	w.bridge.awaitText(choices, 2)
	named := object{"request_id": withdrawn["request_id"]}
	assert.Equal(t, "killed", a.ok("kill_shell", named).Get("state").Str)
	assert.Contains(t, a.response(withdrawn).Get("error").Str, "cancelled")
	assert.Equal(t, "not_found", a.ok("kill_shell", named).Get("state").Str)
	w.bridge.answer(2, "a")

	w.bridge.signal(syscall.SIGINT)
	service := w.start("run")
	service.awaitText(online, 1)
	assert.Contains(t, a.refused("run_shell", shell("touch ran")), "nobody can be asked")
	assert.NoFileExists(t, filepath.Join(w.home, "ran"))
}

func TestCardWaitsForInputAndThenInputIsRefused(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	s := &scene{computer: c, pad: c.session.OpenPad(), agent: c.pair("--allow-app", screen)}
	c.succeed("access", "--shell")
	s.bridge = c.run("--allow-control")
	a := s.agent
	parameters := a.aimed(inBody)

	typing, resume := s.startSlowTyping()
	request := a.start("run_shell", shell("true"))
	a.ok("status", nil)
	behind := a.start("click", parameters)
	assert.NotContains(t, s.bridge.printed(), choices)
	resume()
	assert.True(t, a.response(typing).Get("result.action_completed").Bool())
	assert.Contains(t, a.response(behind).Get("error").Str, "waiting for the person")

	s.bridge.awaitText(choices, 1)
	assert.Contains(t, a.refused("type_text", a.aimed(object{"text": "a"})), "waiting for the person")
	a.picture(a.call("screenshot", object{"app": screen}))
	s.bridge.answer(1, "a")
	assert.True(t, a.response(request).Get("ok").Bool())
	a.ok("click", parameters)
	platformtest.Eventually(t, "the one click", func() bool { return len(s.pad.Events()) == 2 })
}

func TestWindowApprovesRejectsKillsAndRevokes(t *testing.T) {
	c := newComputer(t)
	a := c.pair()
	p := c.openWindow()
	p.click("Access")
	p.click("Shell commands")
	p.click("Home")
	p.click("Start")
	p.shows("You approve each command")

	request := a.start("run_shell", shell("echo '<b>hi</b>' # \u202e сat\necho again"))
	p.shows(`echo '<b>hi</b>' # \u202e сat\n`)
	p.shows("U+0441")
	p.find("Approve Once")
	p.photograph(t, "command")
	c.session.Person("key", "Return", "space")
	assert.True(t, a.ok("status", nil).Get("bridge.shell.pending").Bool(), "a card has no default button")
	p.click("Approve Once")
	assert.Equal(t, "<b>hi</b>\nagain\n", a.response(request).Get("result.output").Str)

	request = a.start("run_shell", object{"command": strings.Repeat(": line\n", 200) + "seq 30; echo working; sleep 600", "timeout_seconds": 1})
	p.find("Reject")
	p.shows("Scroll to the end")
	p.photograph(t, "long-card")
	assert.False(t, p.offers("Approve Once"))
	p.click("The request")
	c.session.Person("key", "End")
	p.click("5 Minutes")
	handle := object{"handle": a.response(request).Get("result.handle").Str}
	p.shows("Commands run without asking")
	p.click("Output")
	p.shows("working")
	p.photograph(t, "handles")
	p.click("Kill")
	p.shows("Killed after")
	assert.Equal(t, "killed", a.ok("check_shell", handle).Get("state").Str)

	request = a.start("run_shell", shell(family+"; sleep 600"))
	require.Equal(t, 3, c.survivors())
	p.click("Revoke")
	assert.Equal(t, "unknown", a.response(request).Get("result.action_outcome").Str)
	platformtest.Becomes(t, 0, c.survivors)

	request = a.start("run_shell", shell("touch ran"))
	p.click("Reject")
	assert.Contains(t, a.response(request).Get("error").Str, "rejected")
	assert.NoFileExists(t, filepath.Join(c.home, "ran"))

	p.click("Allow Without Asking…")
	p.click("Until Stopped")
	a.ok("run_shell", shell("true"))
	p.click("Stop")
	p.click("Resume")
	assert.False(t, a.ok("status", nil).Get("bridge.shell.auto_approve_until_revoked").Bool())
}

func TestWindowAddsAndRemovesAFolder(t *testing.T) {
	w := &workshop{computer: newComputer(t)}
	w.agent, w.folder = w.pair("--allow-app", screen), filepath.Join(w.home, "notes")
	w.write("a.txt", "a")
	p := w.openWindow()
	p.click("Start")
	p.click("Access")
	p.click("Add Folder…")
	w.session.Run("xdotool", "search", "--sync", "--onlyvisible", "--name", "Allow a Folder", "windowactivate", "--sync")
	w.session.Person("type", "/")
	// GTK drops the keys that arrive while its location field opens.
	platformtest.Eventually(t, "the path in the picker", func() bool {
		w.session.Person("key", "ctrl+a", "type", "--delay", "30", w.folder+"/")
		return strings.Contains(p.text(), " "+w.folder+"/")
	})
	p.click("Open")
	p.find("Remove " + w.folder)
	assert.Equal(t, "a", w.agent.ok("read_file", w.at("a.txt", 0)).Get("text").Str)
	p.photograph(t, "folders")
	p.click("Remove " + w.folder)
	w.agent.refused("read_file", w.at("a.txt", 0))
}
