//go:build linux

package e2e

import (
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// endServerAt ends the program of the test's session that listens on a socket, and waits until it has.
func endServerAt(t *testing.T, socket string) {
	conn, err := net.Dial("unix", socket)
	require.NoError(t, err)
	defer conn.Close()
	file, err := conn.(*net.UnixConn).File()
	require.NoError(t, err)
	defer file.Close()
	server, err := syscall.GetsockoptUcred(int(file.Fd()), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(int(server.Pid), syscall.SIGTERM))
	platformtest.Eventually(t, "its end", func() bool { return syscall.Kill(int(server.Pid), 0) != nil })
}

var longDrag = object{"x": 100, "y": 300, "endX": 800, "endY": 600, "durationMs": 2000}

func TestKillInMidActionLeavesNoButtonDownAndNoKeyLent(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	s.later("mouse.drag", longDrag)
	platformtest.Eventually(t, "the press", func() bool { return len(pad.Events()) > 0 })
	require.NoError(t, syscall.Kill(-s.bridge.Process.Pid, syscall.SIGKILL))
	platformtest.Eventually(t, "the release", func() bool { return len(pad.Events()) == 2 })
	s.bridge.wait()

	s = s.serve([]string{"--allow-app", screen}, "--allow-control")
	keymap := func() string { return s.session.Run("xmodmap", "-pke") }
	s.ok("keyboard.type", object{"app": screen, "text": "é"})
	before := keymap()
	require.NoError(t, pad.Process.Signal(syscall.SIGSTOP))
	s.later("keyboard.type", object{"app": screen, "text": randomText(500, '一', '龥')})
	platformtest.Eventually(t, "keys to be lent", func() bool { return keymap() != before })
	s.bridge.signal(syscall.SIGKILL)
	platformtest.Becomes(t, before, keymap)
}

func TestDisplayThatDiesEndsControlAndLeavesTheShell(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	pad := c.session.OpenPad()
	s := c.serve(append([]string{"--shell"}, padGrant...), append([]string{"--allow-control"}, unasked...)...)
	dragging := s.later("mouse.drag", longDrag)
	platformtest.Eventually(t, "the press", func() bool { return len(pad.Events()) > 0 })
	endServerAt(t, "/tmp/.X11-unix/X"+c.session.Display[1:])

	assert.True(t, (<-dragging).Get("error.partial").Bool())
	for _, name := range []string{"screen.capture", "screen.queryElements", "screen.monitors", "window.list", "app.list"} {
		problem := s.command(name, nil).Get("error")
		assert.Equal(t, "unavailable", problem.Get("code").Str, name)
		assert.Contains(t, problem.Get("message").Str, "the connection to the display has ended", name)
	}
	platformtest.Eventually(t, "control to end", func() bool { return s.ok("system.info", nil).Get("control").Raw == "false" })
	assert.Equal(t, "still\n", s.ok("shell.execute", shell("echo still")).Get("output").Str)
	assert.Equal(t, 0, s.bridge.signal(syscall.SIGINT))
}

func TestWindowEndsWithItsDisplayAndLeavesNoCommandRunning(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.succeed("server", "local")
	c.succeed("access", "--for", "local", "--shell")
	p := c.openWindow()
	p.presser("Start")()
	(&script{computer: c}).discover().later("shell.execute", shell("echo $$ > pid; touch started; exec sleep 600"))
	p.click("Approve Once")
	awaitFile(t, c.home, "started")
	pid, err := strconv.Atoi(strings.TrimSpace(c.readFile("pid")))
	require.NoError(t, err)

	endServerAt(t, "/tmp/.X11-unix/X"+c.session.Display[1:])
	p.wait()
	platformtest.Eventually(t, "the command to end", func() bool { return syscall.Kill(pid, 0) != nil })
}

func TestAccessibilityBusThatDiesLeavesPicturesAndKeysAndIsFoundAgain(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	s.ok("element.click", object{"name": "Save"})
	address := strings.Split(s.session.Run("xprop", "-root", "AT_SPI_BUS"), `"`)[1]
	socket, _, _ := strings.Cut(strings.TrimPrefix(address, "unix:path="), ",")
	endServerAt(t, socket)

	platformtest.Eventually(t, "a hint", func() bool {
		return strings.Contains(s.ok("screen.queryElements", nil).Raw, "no accessibility bus")
	})
	assert.Contains(t, s.command("element.click", object{"name": "Save"}).Get("error.message").Str, "no accessibility bus")
	decodePicture(t, s.ok("screen.capture", nil).Get("image"))
	kill(t, pad.Process) // GTK 3 does not outlive its first key without the bus that it had.
	pad = s.session.OpenPad()
	s.ok("keyboard.type", object{"text": "still"})
	platformtest.Becomes(t, "still", pad.Body)

	platformtest.Start(t, s.session.Command("/usr/libexec/at-spi-bus-launcher", "--launch-immediately"))
	platformtest.Eventually(t, "a new bus", func() bool {
		shown := s.session.Run("xprop", "-root", "AT_SPI_BUS")
		return strings.Contains(shown, "unix:") && !strings.Contains(shown, address)
	})
	kill(t, pad.Process) // A program joins the bus only as it starts.
	pad = s.session.OpenPad()
	platformtest.Eventually(t, "elements", func() bool { return s.command("element.click", object{"name": "Save"}).Get("ok").Bool() })
	platformtest.Becomes(t, []string{"save"}, pad.Events)
}

// startKeyring returns the process of an unlocked one.
func (c *computer) startKeyring() *os.Process {
	daemon := c.session.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("keyring password")
	platformtest.Start(c.t, daemon)
	platformtest.Eventually(c.t, "the keyring", func() bool {
		return strings.Contains(c.session.Run("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"), "secrets")
	})
	return daemon.Process
}

func kill(t testing.TB, victim *os.Process) {
	require.NoError(t, victim.Kill())
	platformtest.Eventually(t, "a process to end", func() bool { return victim.Signal(syscall.Signal(0)) != nil })
}

func TestKeyringThatDiesIsMissedOnlyAtTheNextStart(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	keyring := c.startKeyring()
	l := c.newLedger()
	require.Equal(t, "keyring", c.query("SELECT place FROM store_key"))
	s := (&script{computer: c, bridge: c.run(unasked...)}).discover()
	kill(t, keyring)

	l.sendOverMatrix()
	require.True(t, l.sendOverREST(t.Context(), s, l.order()))
	assert.Equal(t, map[outcome]int{wasDone: 2}, l.balance())
	c.succeed("access", "--for", "local", "--no-shell")
	assert.Equal(t, "not_granted", s.code("shell.execute", shell("true")))
	c.succeed("stop")
	assert.Equal(t, 0, s.bridge.wait())
	assert.Contains(t, c.fail("run"), "locked or not running")
}

// killWebView kills the process of the window's that draws its page.
func (p *page) killWebView() {
	found := p.session.Run("pgrep", "--parent", strconv.Itoa(p.Process.Pid), "WebKitWebProces")
	pid, err := strconv.Atoi(strings.TrimSpace(found))
	require.NoError(p.t, err)
	view, err := os.FindProcess(pid)
	require.NoError(p.t, err)
	kill(p.t, view)
}

func TestWebViewThatDiesApprovesNothingAndComesBack(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.succeed("server", "local")
	c.succeed("access", "--for", "local", "--shell")
	p := c.openWindow()
	p.click("Start")
	s := (&script{computer: c}).discover()
	asked := s.later("shell.execute", effectOf("asked"))
	p.find("Approve Once")
	p.killWebView()

	p.find("Approve Once")
	assert.Empty(t, c.readFile("effects"))
	p.click("Approve Once")
	assert.True(t, (<-asked).Get("ok").Bool())
	assert.Equal(t, "asked\n", c.readFile("effects"))

	p.killWebView()
	c.session.Person("key", "ctrl+alt+shift+Escape")
	assert.Equal(t, "stopped", s.code("shell.execute", shell("true")))
	p.find("Resume")
}
