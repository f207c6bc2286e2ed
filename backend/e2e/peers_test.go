//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestNetwork(t *testing.T) {
	t.Parallel()
	if !isolated(t) {
		return
	}
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
	for _, way := range []string{"Matrix", "LAN"} {
		for name, test := range map[string]func(*testing.T, *office){
			"PartitionDoesNothingTwice": partitionDoesNothingTwice, "OneClientUsesThreeComputers": oneClientUsesThreeComputers,
			"PairingFailsClosed": pairingFailsClosed, "DelegateAnswers": delegateAnswers,
		} {
			run(way+name, func(t *testing.T) { test(t, newOffice(t, way == "Matrix")) })
		}
	}
	run("PeerIsFoundAtItsNewAddress", peerIsFoundAtItsNewAddress)
	run("LocalAgentsLoseWhatTheyHaveOnPeers", localAgentsLoseWhatTheyHaveOnPeers)
	run("UnpairingFollowsTheKey", unpairingFollowsTheKey)
	run("DevicesPairAndAreRevoked", devicesPairAndAreRevoked)
	run("AnyoneGetsInOnlyWhileThePersonSaysSo", anyoneGetsInOnlyWhileThePersonSaysSo)
	run("StorageOfEachReleaseOpens", storageOfEachReleaseOpens)
	run("RealWindowPairsAComputer", realWindowPairsAComputer)
	// These run alone, since Chromium drops its requests whenever another test adds a network.
	t.Run("PhoneWatchesAndStops", phoneWatchesAndStops)
	t.Run("ComputersScreen", computersScreen)
}

// office is computers that share a network, or else only a homeserver.
type office struct {
	t          testing.TB
	overMatrix bool
	shared     *network
	laptop     *node // Where the agent runs.
}

func newOffice(t testing.TB, overMatrix bool) *office {
	o := &office{t: t, overMatrix: overMatrix, shared: newNetwork(t)}
	o.laptop = o.shared.plug("laptop", newHeadless(t))
	if o.laptop.succeed("server", "local"); overMatrix {
		o.laptop.signIn()
	}
	return o
}

func (c *computer) signIn() {
	c.succeed("login", "--user-id", c.owner.User, "--homeserver", c.server)
}

// add makes a computer that can be paired with.
func (o *office) add(name string, c *computer) *node {
	if !o.overMatrix {
		added := o.shared.plug(name, c)
		added.succeed("server", "lan")
		return added
	}
	added := newNetwork(o.t).plug(name, c)
	added.signIn()
	return added
}

// attempt has a code shown, and typed at the laptop as mistype makes it.
func (o *office) attempt(n *node, mistype func(string) string) (showing, typing *process) {
	showing = n.startInTerminal("peer", "pair")
	return showing, o.typeCode(n, mistype(showing.awaitMatch(`\d{3} \d{3}\.`)[:7]))
}

func (o *office) typeCode(n *node, code string) *process {
	typing := o.laptop.startInTerminal("peer", "pair-with", map[bool]string{true: n.owner.User, false: strings.ToUpper(n.name)}[o.overMatrix])
	typing.awaitText("shows: ", 1)
	typing.press(code + "\n")
	return typing
}

func asShown(code string) string { return code }

const (
	confirmQuestion    = "[y]es or [n]o"
	fingerprintPattern = `(?:[0-9a-f]{4}:){3}[0-9a-f]{4}\.`
)

func (o *office) pair(n *node, grant ...string) {
	showing, typing := o.attempt(n, asShown)
	showing.awaitText(confirmQuestion, 1)
	require.Equal(o.t, typing.awaitMatch(fingerprintPattern), showing.awaitMatch(fingerprintPattern))
	showing.press("y\n")
	require.Equal(o.t, [2]int{}, [2]int{showing.wait(), typing.wait()})
	if len(grant) > 0 {
		n.succeed(append([]string{"access", "--for", o.laptop.name}, grant...)...)
	}
}

// start runs the laptop's bridge, until it has heard from its peers.
func (o *office) start() *script {
	s := (&script{computer: o.laptop.computer, bridge: o.laptop.run()}).discover()
	s.awaitStates("online")
	return s
}

func (s *script) awaitStates(state string) {
	s.t.Helper()
	platformtest.Becomes(s.t, "[]", func() string { return s.ok("peers.list", nil).Get(`#(state!="` + state + `")#`).Raw })
}

// allow answers the next card at a terminal, while do is waiting for it.
func (p *process) allow(line string, do func()) {
	p.t.Helper()
	seen, done := strings.Count(p.printed(), anyChoices), make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	p.awaitText(anyChoices, seen+1)
	time.Sleep(consent.AnswerDelay)
	p.press(line + "\n")
	<-done
}

var (
	aClick = step("mouse.click", object{"x": 400, "y": 400})
	aWait  = step("screen.waitFor", object{"name": "Never there", "timeoutMs": 110_000})
)

func on(peer string, list ...object) object {
	return with(steps(list...), object{"peer": peer, "observe": "none"})
}

func clicks(pad *platformtest.Pad) int {
	return strings.Count(strings.Join(pad.Events(), "\n"), "press")
}

// awaitClicks waits until a bridge has logged that many clicks as done.
func (p *process) awaitClicks(count int) {
	p.t.Helper()
	done := regexp.MustCompile(`action=mouse.click \S+ outcome=completed`)
	platformtest.Becomes(p.t, count, func() int { return len(done.FindAllString(p.printed(), -1)) })
}

// haltedInTheMiddle fits a run of three steps, whose second may have begun.
const haltedInTheMiddle = `^completed,(failed|not_executed),not_executed$`

func oneClientUsesThreeComputers(t *testing.T, o *office) {
	mini, desk := o.add("mini", newComputer(t)), o.add("desk", newComputer(t))
	miniPad, deskPad, folder := mini.session.OpenPad(), desk.session.OpenPad(), t.TempDir()
	large := strings.Repeat("é<&>\n", 2000)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "notes"), []byte(large), 0o600))
	o.pair(mini, append(padGrant, "--allow-folder", folder)...)
	o.pair(desk, padGrant...)
	miniBridge, deskBridge := mini.run("--allow-control"), desk.run()
	function := filepath.Join(t.TempDir(), "greet.json")
	require.NoError(t, os.WriteFile(function, []byte(`{"name": "greet", "actions": [{"action": "element.setValue", "params": {"name": "Title", "value": "Hello"}}]}`), 0o600))
	o.laptop.succeed("function", "add", function)
	s := o.start()
	m := s.connect("1", false)

	if o.overMatrix {
		assert.NotEqual(t, "connected", o.laptop.dialOut(mini.address+":7423"))
		assert.Contains(t, m.ok("deskbridge_discover", object{"timeout": 300}), "No other Deskbridge")
	} else {
		assert.Regexp(t, `^desk at [\d.]+:7423 \(.{19}\): paired as desk\nmini at .*paired as mini$`, m.ok("deskbridge_discover", nil))
	}
	assert.Contains(t, m.refused("screenshot", nil), "ambiguous")
	assert.Contains(t, m.refused("greet", nil), "ambiguous")
	assert.Contains(t, m.refused("screenshot", object{"peer": "nobody"}), "not_found")
	assert.Contains(t, m.refused("screenshot", object{"peer": "Local"}), "[on local] Error not_granted")
	assert.Contains(t, s.connect("2", true).refused("app", object{"action": "list"}), "Pass peer: one of local, mini, desk")
	assert.Equal(t, "The default peer is now mini.", m.ok("deskbridge_use", object{"peer": "Mini"}))
	assert.Regexp(t, `local: this computer\nmini \[default\] \[active\] \(.*\): online.*\ndesk \(`, m.ok("deskbridge_peers", nil))
	assert.Equal(t, "Calls go to mini [default].\nOpen connections: mini (online).", m.ok("deskbridge_status", nil))
	assert.Contains(t, m.ok("deskbridge_capabilities", object{"peer": "desk"}), `[on desk] {"os":"linux"`)
	assert.Contains(t, s.connect("1", false).refused("screenshot", nil), "ambiguous", "a default belongs to one session")

	shot := m.call("screenshot", nil)
	assert.Contains(t, shot.Get("content.0.text").Str, "[on mini] "+platformtest.PadClass)
	assert.Greater(t, decodePicture(t, shot.Get("content.1.data")).Bounds().Dx(), 800)
	assert.Equal(t, "[on mini] To the end of the file:\n"+large, m.ok("files", object{"action": "read", "path": "notes"}))
	assert.Contains(t, m.refused("files", object{"action": "roots", "peer": "desk"}), "[on desk] Error not_granted")

	// Each computer asks its own person, whatever its flags give to local agents. A picture of one aims no click at the other.
	click := object{"action": "click", "x": 400, "y": 400}
	miniBridge.allow("15", func() { assert.Equal(t, "[on mini] Done.", m.call("mouse", click).Get("content.0.text").Str) })
	deskBridge.allow("a", func() {
		asked := m.exchange(object{"name": "mouse", "arguments": with(click, object{"peer": "desk"}), "cancelAt": "never"})
		assert.Equal(t, "desk", asked.Get("structuredContent.peer").Str, asked.Raw)
		assert.Contains(t, asked.Get("progress").Raw, "Waiting for the person")
	})
	assert.Contains(t, miniBridge.printed(), "Request from Computer laptop")
	m.ok("greet", nil)
	platformtest.Becomes(t, "Hello 1,  1", func() string {
		return fmt.Sprint(miniPad.Title(), " ", clicks(miniPad), ", ", deskPad.Title(), " ", clicks(deskPad))
	})
	long := strings.Repeat("日本", 7000) // More than fits an event.
	s.ok(control, on("mini", step("element.setValue", object{"name": "Body", "value": long[:30_000]}), step("element.setValue", object{"name": "Title", "value": long[:12_000]})))
	platformtest.Becomes(t, long[:30_000], miniPad.Body)
	assert.Equal(t, "desk", gjson.Get(o.laptop.succeed("call", "--peer", "desk", "system.info"), "peer").Str)
	assert.Contains(t, o.laptop.fail("call", "--peer", "desk", control, encode(on("local", aClick))), `both \"local\" and \"desk\"`)
	assert.Contains(t, o.laptop.fail("call", "--peer", "desk", "peers.list"), "cannot run on one")

	assert.Contains(t, m.ok("deskbridge_disconnect", nil), "Disconnected from mini, desk")
	assert.Contains(t, m.ok("deskbridge_status", nil), "Open connections: none")
	assert.Contains(t, m.ok("app", object{"action": "list"}), "[on mini] ")

	// Unpaired at the laptop, the default is gone, and neither the other peer nor the laptop takes its place.
	lone, naming := s.connect("1", false), s.connect("1", false)
	o.laptop.succeed("peer", "unpair", "desk")
	assert.Contains(t, lone.ok("app", object{"action": "list"}), "[on mini] ")
	naming.ok("app", object{"action": "list", "peer": "mini"})
	halted := s.later(control, on("mini", aClick, aWait, aClick))
	miniBridge.awaitClicks(2)
	o.laptop.succeed("peer", "unpair", "mini")
	assert.Regexp(t, haltedInTheMiddle, statuses((<-halted).Get("data")))
	for _, session := range []*mcpClient{m, lone, naming} {
		assert.Contains(t, session.refused("app", object{"action": "list"}), "mini, is no longer paired")
		assert.Contains(t, session.refused("greet", nil), "mini, is no longer paired")
	}
	m.ok("deskbridge_use", object{"peer": "local"})
	assert.Contains(t, m.refused("app", object{"action": "list"}), "not_granted")
	assert.Regexp(t, `mouse.click +sent to desk +completed`, o.laptop.succeed("audit"))
	assert.Regexp(t, map[bool]string{true: "matrix", false: "lan"}[o.overMatrix]+` +mouse.click +approved +completed .* Computer laptop`, desk.succeed("audit"))
}

func partitionDoesNothingTwice(t *testing.T, o *office) {
	mini := o.add("mini", newComputer(t))
	pad := mini.session.OpenPad()
	o.pair(mini, padGrant...)
	bridge, s := mini.run(), o.start()
	bridge.allow("15", func() { s.command(control, on("mini", aClick)) })
	require.Contains(t, mini.succeed("status"), "Control:")

	run, key := on("mini", aClick, aWait, aClick), []string{"Idempotency-Key", "once"}
	answered := s.later(control, run, key...)
	bridge.awaitClicks(2)
	mend := mini.cut()
	stale := s.later(control, on("mini", aClick))
	lost := <-answered
	assert.Equal(t, "unknown,unknown,unknown true once", fmt.Sprint(statuses(lost.Get("data")), " ", lost.Get("error.partial"), " ", lost.Get("requestId")))
	assert.False(t, (<-stale).Get("ok").Bool())
	platformtest.Eventually(t, "the run to halt there", func() bool { return strings.Contains(mini.succeed("audit"), "not_executed") })

	mend()
	var again answer
	platformtest.Eventually(t, "an answer", func() bool {
		again = s.command(control, run, key...)
		return again.Get("ok").Bool()
	})
	assert.Equal(t, "completed,failed,not_executed", statuses(again.Get("data")))
	assert.Equal(t, "completed", s.ok(control, with(step("request.status", object{"requestId": "once"}), object{"peer": "mini"})).Get("state").Str)
	assert.Equal(t, 2, clicks(pad), "neither the rest of the run, nor what was sent during the partition")

	// Stop here reaches the step there, whose own account comes back.
	answered = s.later(control, run)
	bridge.awaitClicks(3)
	o.laptop.succeed("stop")
	stopped := (<-answered).Get("data")
	assert.Regexp(t, haltedInTheMiddle, statuses(stopped))
	assert.Equal(t, "stopped", stopped.Get("steps.1.error.code").Str)
	assert.Equal(t, 0, s.bridge.wait())
	assert.Equal(t, 3, clicks(pad))
	platformtest.Eventually(t, "the lease there to end", func() bool { return !strings.Contains(mini.succeed("status"), "Control:") })
}

func pairingFailsClosed(t *testing.T, o *office) {
	mini := o.add("mini", newHeadless(t))
	assert.Contains(t, mini.fail("peer", "pair"), "for a person at a terminal")
	showing, typing := o.attempt(mini, func(code string) string { return code[:6] + string('0'+(code[6]-'0'+1)%10) })
	for _, p := range []*process{showing, typing} {
		assert.Equal(t, 1, p.wait())
		p.awaitText("the code was wrong", 1)
	}
	assert.NotContains(t, showing.printed(), confirmQuestion)

	// A slip that is no code at all costs nothing, but the person's no does.
	showing, typing = o.attempt(mini, func(code string) string { return code[1:] })
	assert.Equal(t, 1, typing.wait())
	typing = o.typeCode(mini, strings.ReplaceAll(showing.awaitMatch(`\d{3} \d{3}\.`)[:7], " ", "-"))
	showing.awaitText(confirmQuestion, 1)
	showing.press("\n")
	assert.Equal(t, [2]int{1, 1}, [2]int{showing.wait(), typing.wait()})
	typing.awaitText("not confirmed", 1)
	for _, c := range []*node{mini, o.laptop} {
		assert.Contains(t, c.succeed("peer"), "Nothing is paired")
	}

	o.pair(mini)
	bridge, s := mini.run(), o.start()
	busy := mini.startInTerminal("peer", "pair")
	assert.Equal(t, 1, busy.wait())
	busy.awaitText("is in use by deskbridge run", 1)
	assert.Equal(t, "not_granted", s.code(control, on("mini", step("notify.show", object{"message": "x"}))), "a new peer's grant is empty")
	info := on("mini", step("system.info", nil))
	s.ok(control, info)
	mini.succeed("peer", "unpair", "laptop")
	s.awaitStates("offline")
	assert.Contains(t, s.command(control, info).Get("error.message").Str, "no longer knows this computer")

	// Another key in the same place is not the peer.
	s.bridge.signal(syscall.SIGTERM)
	if o.overMatrix {
		assert.Equal(t, 0, bridge.wait(), "nobody is left to reach it")
		mini.succeed("logout")
		mini.signIn()
	} else {
		bridge.signal(syscall.SIGTERM)
		mini.storage += "-new"
		mini.succeed("server", "lan")
		mini.succeed("peer", "name", "mini")
		mini.run()
	}
	s = (&script{computer: o.laptop.computer, bridge: o.laptop.start("run")}).discover()
	want := map[bool]string{true: "does not exist", false: "another key than the one that was paired"}[o.overMatrix]
	platformtest.Eventually(t, "the cause", func() bool { return strings.Contains(s.ok("peers.list", nil).Get("0.problem").Str, want) })
	assert.Equal(t, "not_executed", statuses(s.command(control, info).Get("data")))
}

func delegateAnswers(t *testing.T, o *office) {
	mini := o.add("mini", newHeadless(t))
	o.pair(mini, "--shell")
	cloud := mini.pair()
	mini.succeed("access", "--shell")
	assert.Contains(t, mini.fail("peer", "delegate", agentName), "no computer named")
	mini.succeed("peer", "delegate", "laptop")
	mini.start("run").awaitText(online, 1) // With no terminal.
	s := o.start()
	touch := func(name string) object {
		return on("mini", step("shell.execute", object{"command": "touch " + name + " #\x1b[2J", "cwd": mini.home}))
	}

	assert.Equal(t, "completed", statuses(s.approving("a", control, touch("approved")).Get("data")))
	assert.Contains(t, s.bridge.printed(), "This would run on the computer mini")
	assert.Contains(t, s.bridge.printed(), `touch approved #\x1b[2J`)
	assert.Equal(t, "not_approved", cloud.call("run_shell", object{"command": "touch mindroom", "cwd": mini.home}).Get("result.code").Str)
	assert.Equal(t, 1, strings.Count(s.bridge.printed(), anyChoices), "MindRoom's requests are not passed on")

	// The card is withdrawn when the delegation ends, and an agent here cannot answer it.
	answered := s.later(control, touch("late"))
	s.bridge.awaitText(anyChoices, 2)
	card := gjson.Get(mini.succeed("status", "--json"), "card.id").Str
	assert.Equal(t, 403, s.send(t.Context(), "POST", "/api/v1/peer/answer", encode(object{"cardId": card, "answer": object{"approve": true}})).status)
	mini.succeed("peer", "delegate", "--off")
	s.bridge.awaitText("withdrawn", 1)
	assert.Equal(t, "not_approved", (<-answered).Get("error.code").Str)
	made, _ := filepath.Glob(filepath.Join(mini.home, "[alm]*"))
	assert.Equal(t, []string{filepath.Join(mini.home, "approved")}, made)
}

func peerIsFoundAtItsNewAddress(t *testing.T) {
	o := newOffice(t, false)
	mini, beyond := o.add("mini", newHeadless(t)), o.add("beyond", newHeadless(t))
	o.pair(mini)
	(&office{t: t, laptop: mini}).pair(beyond)
	moved := o.shared.prefix + "99"
	ip(t, mini.namespace, "address flush dev eth0", "address add "+moved+"/24 dev eth0", "route add default via "+o.shared.prefix+"1")
	mini.run()
	beyond.run()
	s := o.start()
	assert.Equal(t, moved+":7423", s.ok("peers.list", nil).Get("0.address").Str)
	assert.Equal(t, "not_found", s.code(control, on("beyond", step("system.info", nil))), "a peer's peers are its own")
	assert.Regexp(t, `beyond .* not paired\nmini .* paired as mini`, o.laptop.succeed("peer", "discover"))

	mini.succeed("server", "local")
	s.awaitStates("connecting")
	assert.Equal(t, "unavailable", s.code(control, on("mini", aClick)))
}

func localAgentsLoseWhatTheyHaveOnPeers(t *testing.T) {
	o := newOffice(t, false)
	mini := o.add("mini", newHeadless(t))
	o.pair(mini, "--shell")
	o.laptop.succeed("server", "lan")
	bridge, s := mini.run(), o.start()
	autoApproves := func() bool {
		return gjson.Get(mini.succeed("status", "--json"), `callers.#(kind=="peer").autoApproveSeconds`).Int() > 0
	}
	for _, ending := range []string{"--new-token", "off"} {
		bridge.allow("15", func() { s.discover().ok(control, on("mini", step("shell.execute", object{"command": "true"}))) })
		require.True(t, autoApproves())
		o.laptop.succeed("server", ending)
		platformtest.Becomes(t, false, autoApproves)
	}
}

func unpairingFollowsTheKey(t *testing.T) {
	o := newOffice(t, false)
	mini := o.add("mini", newHeadless(t))
	o.pair(mini)
	mini.succeed("peer", "name", "renamed")
	o.laptop.succeed("server", "lan")
	(&office{t: t, laptop: mini}).pair(o.laptop)
	assert.Equal(t, "Local agents can no longer use mini.\nComputer renamed can no longer use this computer.\n", o.laptop.succeed("peer", "unpair", "mini"))
	assert.Contains(t, o.laptop.succeed("peer"), "Nothing is paired")
	assert.Contains(t, o.laptop.fail("peer", "unpair", "mini"), "no paired computer has the name")
}

func TestMindRoomCannotSendAPeersEvents(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	a := c.pair()
	c.succeed("access", "--shell")
	c.run("--shell-auto-approve-minutes", "5")
	body := []byte(encode(object{"name": "shell.execute", "args": object{"command": "touch ran", "cwd": c.home}}))
	for path, sent := range map[string][]byte{"/api/v1/commands": body, "/api/v1/remote/stop": []byte("{}")} {
		a.send("app.deskbridge.peer.v1", object{
			"kind": "request", "id": path, "method": "POST", "path": path, "expires": time.Now().Add(time.Hour).UnixMilli(),
			"header": object{"Content-Type": []string{"application/json"}}, "body": sent,
		})
	}
	a.ok("run_shell", object{"command": "true"})
	assert.NoFileExists(t, filepath.Join(c.home, "ran"))
	assert.Len(t, gjson.Parse(c.succeed("audit", "--json")).Array(), 1)
}
