//go:build linux

package e2e

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestWindowGoesFromPairingToAClick(t *testing.T) {
	c, a := newComputer(t), newAgent(t)
	pad := c.session.OpenPad()
	p := c.openWindow()

	p.click("It runs in MindRoom")
	p.fill("The agent's reply", "hello")
	p.click("Continue")
	p.shows("There is no setup data in that text")
	p.photograph(t, "paste")
	p.fill("The agent's reply", a.setupReply(homeserver, c.owner.User))
	p.shows("Then confirm here.")
	p.click("Continue")

	p.shows(homeserver)
	p.shows(a.User)
	p.fill("Password", "wrong")
	c.session.Person("key", "Return")
	p.shows("Wrong password")
	p.photograph(t, "sign-in")
	p.fill("Password", password)
	c.session.Person("key", "Return")
	p.shows("Waiting for " + a.User)
	p.shows(a.accept())
	p.photograph(t, "confirm")
	p.click("I Sent It")

	p.click("Whole screen")
	p.photograph(t, "access")
	p.click("Continue")
	p.click("Start")
	assert.Contains(t, a.refused("click", a.aimed(inBody)), "observe-only")
	p.shows("Your agent is connected")
	p.click("Done")
	p.shows("Wants control")
	p.photograph(t, "wanted")

	grant := p.find("Grant Control")
	p.click("Grant Control")
	p.shows("14:5")
	a.ok("click", a.aimed(inBody))
	platformtest.Becomes(t, []string{clickInBody, "release 1 at 576,540"}, pad.Events)
	p.photograph(t, "control")

	onWindow := object{"x": grant.X * 1000 / platformtest.ScreenWidth, "y": grant.Y * 1000 / platformtest.ScreenHeight}
	assert.Contains(t, a.refused("click", a.aimed(onWindow)), "Deskbridge's own window")
	assert.Equal(t, "grey", colourAt(a.picture(a.call("screenshot", object{"app": screen})), grant.X, grant.Y))

	p.click("Revoke Control")
	assert.Contains(t, a.refused("click", a.aimed(inBody)), "observe-only")
	assert.Len(t, pad.Events(), 2)
}

func TestWindowStopsResumesAndResetsTheEmergencyStop(t *testing.T) {
	c := newComputer(t)
	a := c.pair("--allow-app", screen)
	terminal := c.run()
	p := c.openWindow()
	p.shows("The bridge runs in deskbridge run")
	p.click("Stop")
	assert.Equal(t, 0, terminal.wait())

	p.click("Start")
	p.click("Grant Control")
	p.shows("An agent has control")
	c.session.Person("mousemove", "0", "0")
	p.shows("Emergency stop")
	p.photograph(t, "emergency")
	p.click("Reset Emergency Stop")
	p.shows("Observing only")
	assert.JSONEq(t, `[false, false]`, a.ok("status", nil).Get("bridge.[emergency_stop_latched,control_available]").Raw)

	p.click("Grant Control")
	p.click("Stop")
	assert.Contains(t, a.refused("screenshot", object{"app": screen}), "stopped Deskbridge")
	p.photograph(t, "stopped")
	p.click("Resume")
	assert.Contains(t, a.refused("click", a.aimed(inBody)), "observe-only")

	p.click("Access")
	p.click("Whole screen")
	a.refused("screenshot", object{"app": screen})
	p.click("Whole screen")
	a.ok("screenshot", object{"app": screen})

	assert.Contains(t, c.fail("run"), "the Deskbridge window")
	c.succeed("stop")
	p.shows("Agents are refused until you resume.")
	assert.Equal(t, 0, p.signal(syscall.SIGTERM))
	assert.Equal(t, "off", gjson.Get(c.succeed("status", "--json"), "connection").Str)
}

func TestWindowExplainsBadStorageAndAMissingDisplay(t *testing.T) {
	c := newComputer(t)
	c.succeed("status")
	require.NoError(t, os.Chmod(c.storage, 0o750))
	p := c.openWindow()
	p.shows("is open to other users")
	p.photograph(t, "storage")
	require.NoError(t, os.Chmod(c.storage, 0o700))
	p.click("Try Again")
	p.shows("How does your agent connect?")

	c.env = append(slices.Clone(c.env), "DISPLAY=")
	blind := c.prepare("deskbridge-app")
	blind.exited = platformtest.Start(t, blind.Cmd)
	assert.Equal(t, 1, blind.wait())
	assert.Contains(t, blind.printed(), "start it inside your desktop session")
}

func TestWindowPicksAnApp(t *testing.T) {
	c := newComputer(t)
	c.session.OpenPad()
	c.install("org.example.Pad", "Name=<b>Pad</b>\nStartupWMClass="+platformtest.PadClass)
	a := c.pair()
	p := c.openWindow()
	p.click("Access")
	p.click("Add App…")
	p.shows("run any command without asking you")
	p.photograph(t, "picker")
	p.fill("Search apps", "no such")
	p.shows("No such app.")
	p.fill("Search apps", "EXAMPLE.p")
	p.click("Allow <b>Pad</b>")
	p.click("Start")
	p.shows("Online")
	p.photograph(t, "apps")
	app{a, "org.example.Pad"}.at("Button Save", nil)
	p.click("Remove <b>Pad</b>")
	a.refused("get_app_state", object{"app": "org.example.Pad"})
}
