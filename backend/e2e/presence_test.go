//go:build linux

package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"
)

func (p *page) close() { p.session.Run("wmctrl", "-i", "-c", p.window) }

func (p *page) hidden() bool { return !p.visible() }

func TestWindowConnectsALocalAgent(t *testing.T) {
	c := newComputer(t)
	p := c.openWindow()
	p.shows("How does your agent connect?")
	p.photograph(t, "choose")
	p.click("It runs on this computer")
	p.click("Add to Cursor")
	p.shows("Restart it to connect")
	p.click("Continue")
	p.click("Add App…")
	p.fill("Search apps", "text editor")
	p.click("Allow Text Editor")
	p.click("Continue")
	p.click("Start")
	s := (&script{computer: c}).discover()
	assert.Contains(t, s.connect("1", false).ok("app", object{"action": "list"}), "org.gnome.TextEditor")
	p.shows("A command has arrived")
	p.click("Done")
	p.photograph(t, "home")
	p.click("Activity")

	const list = "Saturday\n\n- Bread, lemons, olive oil\n- Post the parcel\n- Book the train"
	writing := s.later(control, steps(step("app.launch", nil), step("window.resize", object{"width": 540, "height": 230}), step("element.setValue", object{"role": "TextArea", "value": list})))
	p.find("Approve Once")
	p.photograph(t, "card")
	p.click("Control for 15 Minutes")
	require.Equal(t, "completed,completed,completed", statuses((<-writing).Get("data")))
	s.ok("window.move", object{"x": 100, "y": 100})
	s.ok("screen.capture", nil)
	p.shows("What the agent saw")
	p.photograph(t, "activity")
	p.click("Audit Log")
	p.shows("approved by you")
	p.photograph(t, "audit")
	p.click("Settings")
	p.click("Show token")
	p.shows(s.token)
	p.photograph(t, "settings")
}

func TestWindowInTheTrayStillAsksAndStops(t *testing.T) {
	c := newComputer(t)
	tray, notices := c.showTray(), c.showNotifications()
	a := c.pair("--allow-app", screen)
	c.succeed("access", "--shell")
	p := c.openWindow()
	tray.says("Off")
	p.click("Start")
	tray.says("Online")
	pad := c.session.OpenPad()

	for _, leave := range []func(){func() { c.session.Person("windowminimize", "--sync", p.window) }, func() { tray.choose("Open Deskbridge"); p.find("Stop"); p.close() }} {
		leave()
		platformtest.Eventually(t, "the window to go", p.hidden)
		c.session.Person("windowactivate", "--sync", pad.Window)
		request := a.start("run_shell", shell("echo private"))
		tray.says("Waiting for you")
		platformtest.Becomes(t, []string{"An agent is waiting for you: Approve or reject its request in Deskbridge."}, notices.list)
		platformtest.Eventually(t, "the card", p.visible)
		p.find("Approve Once")
		assert.Contains(t, c.session.Run("xprop", "-id", p.window, "_NET_WM_STATE"), "ABOVE")
		typed := pad.Body() + "mine"
		c.session.Person("type", "mine")
		platformtest.Becomes(t, typed, pad.Body)

		p.click("Approve Once")
		assert.Equal(t, "private\n", a.response(request).Get("result.output").Str)
		platformtest.Eventually(t, "the window to go again", p.hidden)
		platformtest.Becomes(t, []string{}, notices.list)
	}

	a.refused("click", a.aimed(inBody))
	tray.says("An agent wants control")
	tray.choose("Stop")
	tray.says("Stopped")
	assert.Contains(t, a.refused("screenshot", object{"app": screen}), "stopped Deskbridge")

	c.startApp().wait()
	platformtest.Eventually(t, "the first window", p.visible)
	p.click("Resume")
	c.session.Person("windowactivate", "--sync", pad.Window, "key", "ctrl+alt+shift+Escape")
	tray.says("Stopped")
	tray.choose("Quit Deskbridge")
	assert.Equal(t, 0, p.wait())
}

func TestWindowStartsAtLoginObserveOnlyAndNeverHidesWithoutATray(t *testing.T) {
	c := newComputer(t)
	c.storage = filepath.Join(c.home, `my $tor%age "x" \`)
	a := c.pair("--allow-app", screen)
	p := c.openWindow()
	p.click("Settings")
	p.click("Start at login")
	p.click("Start")
	p.click("Home")
	p.click("Grant Control")
	p.close()
	assert.Equal(t, 0, p.wait())

	tray := c.showTray()
	login := c.session.Command("gio", "launch", filepath.Join(c.home, ".config/autostart/deskbridge-app.desktop"))
	<-platformtest.Start(t, login)
	t.Cleanup(func() { _ = syscall.Kill(-login.Process.Pid, syscall.SIGKILL) })
	tray.says("Online")
	platformtest.Eventually(t, "the window to stay in the tray", p.hidden)
	assert.Contains(t, a.refused("click", a.aimed(inBody)), "observe-only")

	require.NoError(t, tray.bus.Close())
	platformtest.Eventually(t, "the window, with the tray gone", p.visible)
	c.showTray()
	require.NoError(t, syscall.Kill(-login.Process.Pid, syscall.SIGTERM))
	platformtest.Becomes(t, "off", func() string { return gjson.Get(c.succeed("status", "--json"), "connection").Str })
}

// BenchmarkIdleWindow reports the share of one core that the window's three processes take.
func BenchmarkIdleWindow(b *testing.B) {
	c := newComputer(b)
	c.pair("--allow-app", screen)
	c.succeed("server", "local")
	p := c.openWindow()
	used := func() (total time.Duration) {
		for _, pid := range strings.Fields(c.session.Run("pgrep", "--session", fmt.Sprint(p.Process.Pid))) {
			// The clock of a process, as clock_getcpuclockid makes it, also counts threads that have ended.
			id, _ := strconv.Atoi(pid)
			var ran unix.Timespec
			require.NoError(b, unix.ClockGettime(int32(^id<<3|2), &ran))
			total += time.Duration(ran.Nano())
		}
		return total
	}
	for _, button := range []string{"Start", "Grant Control"} {
		p.click(button)
		time.Sleep(5 * time.Second)
		b.Run("after "+button, func(b *testing.B) {
			start, before := time.Now(), used()
			for b.Loop() {
				time.Sleep(time.Second)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*float64(used()-before)/float64(time.Since(start)), "%core")
		})
	}
}
