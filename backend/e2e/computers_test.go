//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// openPhone opens a link in a new tab of a phone's size, whose person has accepted the certificate.
func (b *tab) openPhone(link string) *tab {
	page, err := b.page.Browser().Page(proto.TargetCreateTarget{NewWindow: true})
	require.NoError(b.t, err)
	require.NoError(b.t, proto.SecuritySetIgnoreCertificateErrors{Ignore: true}.Call(page))
	phone := &tab{computer: b.computer, page: page, views: []view{{phoneSize, "light"}, {phoneSize, "dark"}, {size{"small-phone", 320, 568, 2}, "light"}}}
	phone.resize(phoneSize, "light")
	phone.load(link)
	return phone
}

var phoneSize = size{"phone", 390, 844, 2}

func phoneWatchesAndStops(t *testing.T) {
	desk, folder := newNetwork(t).plug("desk", newComputer(t)), t.TempDir()
	desk.session.OpenPad()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "note"), []byte(hostile), 0o600))
	desk.succeed("server", "lan")
	desk.succeed(append([]string{"access", "--for", "local"}, padGrant...)...)
	b := desk.openTab()
	b.click("Start", "Computers", "Pair a Phone…", "Copy link")
	b.look("invite-phone")
	first := b.eval(`() => window.copied`)
	b.click("Cancel", "Pair a Phone…", "Copy link")
	platformtest.Eventually(t, "a new link", func() bool { return b.eval(`() => window.copied`) != first })

	phone := b.openPhone(first)
	phone.click("Pair")
	phone.shows("That is not the code")
	phone.look("phone-refused")
	phone = b.openPhone(b.eval(`() => window.copied`))
	assert.NotContains(t, phone.eval(`() => location.href`), "#")
	phone.fill("This device's name", "Pixel "+hostile)
	phone.look("phone-pair")
	phone.click("Pair")
	phone.shows("Confirm at the computer")
	b.shows("Pair Pixel " + hostile + "?")
	b.look("confirm-phone")
	b.click("Pair")

	local := (&script{computer: desk.computer}).discover()
	local.ok("screen.queryElements", nil)
	phone.shows("To see what agents do")
	phone.look("phone-empty")
	b.picks(folder)
	b.click("All activity", "Whole screen", "Add Folder…")
	b.look("access-phone")
	phone.shows("Read controls")
	phone.click(filepath.Base(folder)+"/", "note")
	phone.shows(hostile + "\n")
	phone.click("Look at Primary Screen")
	platformtest.Becomes(t, "true", func() string { return phone.eval(`() => document.querySelector("li img")?.naturalWidth > 1000`) })
	phone.look("phone-watch")

	phone.click("Stop")
	phone.shows("Agents are stopped")
	phone.look("phone-stopped")
	assert.Equal(t, "stopped", local.code("screen.capture", nil))
	b.click("Resume")
	phone.shows("Read controls")
	b.click("Disconnect…", "Disconnect")
	phone.shows("This device is not paired")
	phone.look("phone-unpaired")
}

const codeOnPage = `() => document.querySelector(".code")?.innerText ?? ""`

func computersScreen(t *testing.T) {
	lan := newNetwork(t)
	desk, mini := lan.plug("desk", newHeadless(t)), lan.plug("mini", newHeadless(t))
	b := desk.openTab()
	b.click("It runs on another computer")
	b.shows("No unpaired Deskbridge answers")
	b.look("computers-empty")
	assert.False(t, b.offers("Pair a Computer…"))
	b.click("On this network", "Name and address")
	b.fill("HTTPS gateway", "http://"+hostile)
	b.click("Save")
	b.shows("The gateway is an https address")
	b.look("computers-settings")
	b.click("Sign In…")
	b.fill("Matrix user", desk.owner.User)
	b.fill("Homeserver", desk.server)
	b.look("computers-sign-in")
	b.click("Continue")
	b.fill("Password", password)
	b.click("Sign In")
	b.shows("Signed in as " + desk.owner.User)

	// Mini pairs to use this computer, whose bridge is not started.
	b.click("Pair a Computer…")
	b.shows("Type this code")
	b.look("invite-computer")
	typing := (&office{t: t, laptop: mini}).typeCode(desk, b.eval(codeOnPage))
	b.shows(strings.TrimSuffix(typing.awaitMatch(fingerprintPattern), "."))
	b.look("confirm-computer")
	b.click("Pair", "Answer requests there", "Shell commands")
	require.Equal(t, 0, typing.wait())
	b.look("access-computer")

	// And this one to use mini, with its bridge running.
	mini.succeed("server", "lan")
	b.click("Start")
	for _, typed := range []func(string) string{func(string) string { return "000 0000" }, asShown} {
		showing := mini.startInTerminal("peer", "pair")
		code := typed(showing.awaitMatch(`\d{3} \d{3}\.`)[:7])
		b.click("Home", "Computers")
		b.shows("Not paired")
		b.look("computers-discovered")
		b.click("Pair with mini")
		b.fill("Code", code)
		if b.click("Pair"); len(code) != 7 {
			b.shows("The code has six digits")
			b.look("join-error")
			showing.signal(syscall.SIGINT)
			continue
		}
		b.shows("Confirm at mini")
		b.look("join-waiting")
		showing.awaitText(confirmQuestion, 1)
		showing.press("y\n")
		require.Equal(t, 0, showing.wait())
	}
	b.shows("Paired with mini")
	mini.succeed("access", "--for", "desk", "--shell")
	mini.succeed("peer", "delegate", "desk")
	mini.start("run").awaitText(online, 1)
	s := (&script{computer: desk.computer}).discover()
	s.ok(control, on("mini", step("system.info", nil)))
	s.awaitStates("online")
	b.look("computers-paired")

	run := on("mini", step("shell.execute", object{"command": "echo '" + hostile + "'"}))
	answered := s.later(control, run)
	b.shows("This would run on mini")
	b.look("card-delegated")
	b.click("Approve Once")
	assert.Equal(t, hostile+"\n", (<-answered).Get("data.steps.0.result.output").Str)
	b.click("Activity")
	b.shows("Run a command\u00a0on mini")
	b.look("activity-peer")
	b.click("Stop", "Computers")
	b.shows("Agents are refused")
	assert.Equal(t, "stopped", s.code(control, run))

	b.click("Resume", "Without pairing (unsafe)")
	b.fill("To go ahead, type: let anyone in", "ok")
	b.click("Let Anyone In")
	b.shows("Nothing has changed")
	b.look("open-asked")
	b.fill("To go ahead, type: let anyone in", "let anyone in")
	b.click("Let Anyone In")
	b.shows("Open to this network")
	assert.Equal(t, "not_granted", desk.visitor().code("app.list", nil))
	b.click("Access")
	b.choose("Agent", "Anyone on this network")
	b.shows("Nothing proves who they are")
	b.look("access-anyone")
	assert.False(t, b.offers("Shell commands"))
	b.click("Computers", "Ask for a Token Again", "Unpair mini", "Unpair")
	platformtest.Becomes(t, 401, func() int { return desk.visitor().status("GET", "/api/v1/info", "") })
	platformtest.Becomes(t, "[]", func() string { return s.ok("peers.list", nil).Raw })
}

func realWindowPairsAComputer(t *testing.T) {
	o := newOffice(t, false)
	desk := o.add("desk", newComputer(t))
	w := desk.openWindow()
	w.click("Start")
	w.click("Computers")
	w.click("Pair a Computer…")
	w.shows("Type this code")
	w.photograph(t, "invite")
	typing := o.typeCode(desk, regexp.MustCompile(`\b\d{3} \d{3}\b`).FindString(w.text()))
	w.shows("Pair laptop?")
	w.click("Pair")
	require.Equal(t, 0, typing.wait())
	w.click("Whole screen")
	s := o.start()
	platformtest.Eventually(t, "the grant", func() bool { return s.command(control, on("desk", step("screen.capture", nil))).Get("ok").Bool() })
	w.click("Computers")
	w.shows("Whole screen")
	w.photograph(t, "computers")
}
