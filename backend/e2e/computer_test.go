//go:build linux

package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// computer is the person's side: a storage folder, and the deskbridge command.
type computer struct {
	t       testing.TB
	env     []string
	home    string
	storage string
	server  string // The homeserver's URL, or a gateway's.
	owner   account
	session *platformtest.Session // Nil without a display.
	windows string                // The Windows build, if that is to run under Wine.

	namespace, address string // Of its network, if that is not the tests' own.
}

func newHeadless(t testing.TB) *computer {
	home := platformtest.ShortTempDir(t)
	// A bus address that leads nowhere, or the keyring library would find the developer's own bus.
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8", "DBUS_SESSION_BUS_ADDRESS=unix:path=" + home + "/no-bus"}
	return &computer{t: t, env: env, home: home, storage: filepath.Join(home, "storage"), server: homeserver, owner: register(t, "laptop")}
}

func newComputer(t testing.TB) *computer {
	return newHeadless(t).use(platformtest.NewSession(t))
}

func (c *computer) use(session *platformtest.Session) *computer {
	c.session, c.env, c.home = session, session.Env, session.Home
	return c
}

// process is a program that runs beside the test.
type process struct {
	*exec.Cmd
	t        testing.TB
	exited   <-chan struct{}
	keyboard io.Writer // Its terminal, if it has one.

	mu     sync.Mutex
	output strings.Builder
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *process) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) awaitText(text string, times int) {
	p.t.Helper()
	platformtest.Eventually(p.t, "the text "+text, func() bool { return strings.Count(p.printed(), text) >= times })
}

// wait returns the exit status, however long that takes.
func (p *process) wait() int {
	<-p.exited
	return p.ProcessState.ExitCode()
}

func (p *process) signal(signal syscall.Signal) int {
	require.NoError(p.t, p.Process.Signal(signal))
	return p.wait()
}

func (c *computer) prepare(program string, arguments ...string) *process {
	p := &process{t: c.t, Cmd: c.inside(slices.Concat([]string{filepath.Join(programs, program)}, arguments, []string{"--storage-path", c.storage})...)}
	if c.windows != "" {
		p.Cmd = exec.Command("sh", append([]string{"-c", underWine, c.windows}, p.Args[1:]...)...)
	}
	p.Env = slices.Concat([]string{"MINDROOM_DESKTOP_MATRIX_PASSWORD=" + password, "GORACE=atexit_sleep_ms=0"}, c.env)
	p.Stdout, p.Stderr, p.SysProcAttr = p, p, &syscall.SysProcAttr{Setsid: true}
	c.t.Cleanup(func() {
		if strings.Contains(p.printed(), "DATA RACE") {
			c.t.Fail()
		}
		if c.t.Failed() {
			c.t.Logf("%s printed:\n%s", arguments, p.printed())
		}
	})
	return p
}

// start runs deskbridge with no terminal.
func (c *computer) start(arguments ...string) *process {
	p := c.prepare("deskbridge", arguments...)
	p.exited = platformtest.Start(c.t, p.Cmd)
	return p
}

// startInTerminal runs deskbridge in the foreground of a terminal.
func (c *computer) startInTerminal(arguments ...string) *process {
	p := c.prepare("deskbridge", arguments...)
	keyboard, device, err := pty.Open()
	require.NoError(c.t, err)
	defer device.Close()
	require.NoError(c.t, pty.Setsize(device, &pty.Winsize{Rows: 24, Cols: 80}))
	c.t.Cleanup(func() { _ = keyboard.Close() })
	p.Stdin, p.Stdout, p.Stderr, p.keyboard, p.SysProcAttr.Setctty = device, device, device, keyboard, true
	p.exited = platformtest.Start(c.t, p.Cmd)
	go io.Copy(p, keyboard) //nolint:errcheck // It ends with an error when the terminal closes.
	return p
}

// succeed runs a subcommand that must work, and returns what it printed.
func (c *computer) succeed(arguments ...string) string {
	c.t.Helper()
	p := c.start(arguments...)
	require.Equal(c.t, 0, p.wait(), p.printed())
	return p.printed()
}

// fail runs a subcommand that must fail, and returns what it printed.
func (c *computer) fail(arguments ...string) string {
	c.t.Helper()
	p := c.start(arguments...)
	require.Equal(c.t, 1, p.wait(), p.printed())
	return p.printed()
}

func (c *computer) setupArguments(a *agent, flags ...string) []string {
	return slices.Concat([]string{
		"setup", "--user-id", c.owner.User, "--homeserver", c.server, "--code", pairingCode,
		"--allow-requester", requester, "--allow-agent", agentName,
	}, a.controllerFlags(), flags)
}

// pair sets the computer up with a new agent.
func (c *computer) pair(flags ...string) *agent {
	c.t.Helper()
	a := newAgent(c.t)
	setup := c.start(c.setupArguments(a, flags...)...)
	confirm := a.accept()
	require.Equal(c.t, 0, setup.wait(), setup.printed())
	require.Contains(c.t, setup.printed(), confirm)
	return a
}

const online = "Desktop bridge online"

func (c *computer) run(flags ...string) *process {
	c.t.Helper()
	bridge := c.startInTerminal(append([]string{"run"}, flags...)...)
	bridge.awaitText(online, 1)
	return bridge
}

// scene is the usual start of a test: an agent in control of a screen with a pad on it.
type scene struct {
	*computer
	agent  *agent
	pad    *platformtest.Pad
	bridge *process
}

func (c *computer) withControl() *scene {
	c.t.Helper()
	s := &scene{computer: c, pad: c.session.OpenPad(), agent: c.pair("--allow-app", screen)}
	s.bridge = c.run("--allow-control")
	return s
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	return newComputer(t).withControl()
}
