package platformtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The size of a session's screen.
const (
	ScreenWidth  = 1920
	ScreenHeight = 1080
)

// Session is a private X11 desktop: Xvfb, a window manager, a session bus and a home folder. It
// ends with the test.
type Session struct {
	Home    string
	Display string
	Bus     string   // The address of the session bus, which stands in for the system bus too.
	Env     []string // The whole environment of a program in the session.

	t testing.TB
}

// busConfig describes a bus that starts no services, so that a session has no keyring by accident.
const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=%s</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`

// NewServer starts a bare Xvfb with the extra arguments, and returns its display.
func NewServer(t testing.TB, arguments ...string) string {
	t.Helper()
	screen := fmt.Sprintf("%dx%dx24", ScreenWidth, ScreenHeight)
	arguments = append([]string{"-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"}, arguments...)
	return ":" + (&Session{t: t}).firstLine("Xvfb", arguments...)
}

// NewSession starts a desktop, with extra arguments for its Xvfb.
func NewSession(t testing.TB, arguments ...string) *Session {
	t.Helper()
	s := newUnmanaged(t, arguments...)
	// The window manager runs this command once it is ready to take windows.
	s.firstLine("openbox", "--startup", "echo ready")
	return s
}

// NewMutterOnX11 starts a desktop with GNOME's window manager, which is also a compositor.
func NewMutterOnX11(t testing.TB) *Session {
	t.Helper()
	s := newUnmanaged(t)
	Start(t, s.Command("mutter", "--x11", "--sm-disable"))
	Eventually(t, "mutter", func() bool { return strings.Contains(s.Run("xprop", "-root", "_NET_WORKAREA"), "=") })
	return s
}

func newUnmanaged(t testing.TB, arguments ...string) *Session {
	t.Helper()
	display := NewServer(t, arguments...)
	s := newSession(t, "DISPLAY="+display, "XDG_SESSION_TYPE=x11")
	s.Display = display
	Eventually(t, "the accessibility bus", func() bool { return strings.Contains(s.Run("xprop", "-root", "AT_SPI_BUS"), "unix:") })
	return s
}

// newSession starts the buses, and no display server.
func newSession(t testing.TB, environment ...string) *Session {
	t.Helper()
	s := &Session{t: t, Home: ShortTempDir(t)}
	s.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.Home, "XDG_RUNTIME_DIR=" + s.Home, "LANG=C.UTF-8", "GSETTINGS_BACKEND=memory", "GTK_USE_PORTAL=0"}, environment...)

	config := filepath.Join(s.Home, "bus.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, busConfig, s.Home), 0o600))
	s.Bus = s.firstLine("dbus-daemon", "--config-file="+config, "--nofork", "--print-address")
	s.Env = append(s.Env, "DBUS_SESSION_BUS_ADDRESS="+s.Bus, "DBUS_SYSTEM_BUS_ADDRESS="+s.Bus)

	Start(t, s.Command("/usr/libexec/at-spi-bus-launcher", "--launch-immediately"))
	return s
}

// Command prepares a program to run in the session.
func (s *Session) Command(name string, arguments ...string) *exec.Cmd {
	command := exec.Command(name, arguments...)
	command.Env, command.Dir = s.Env, s.Home
	return command
}

// Run runs a program to its end, and returns what it printed.
func (s *Session) Run(name string, arguments ...string) string {
	s.t.Helper()
	output, err := s.Command(name, arguments...).CombinedOutput()
	require.NoError(s.t, err, "%s %v: %s", name, arguments, output)
	return string(output)
}

// Person moves the pointer or types, as someone other than Deskbridge. It takes xdotool's commands.
func (s *Session) Person(commands ...string) {
	s.t.Helper()
	s.Run("xdotool", commands...)
}

func (s *Session) firstLine(name string, arguments ...string) string {
	s.t.Helper()
	command := s.Command(name, arguments...)
	output, err := command.StdoutPipe()
	require.NoError(s.t, err)
	Start(s.t, command)
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(s.t, err, "%s did not start", name)
	return strings.TrimSpace(line)
}

// Start runs a program in a process group of its own, and ends that group with the test. The
// returned channel is closed once the program has exited.
func Start(t testing.TB, command *exec.Cmd) <-chan struct{} {
	t.Helper()
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	require.NoError(t, command.Start(), "build/task test installs the programs that tests need")
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		select {
		case <-exited:
			return
		default:
		}
		// Asked first, so that Xvfb removes its socket.
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGTERM)
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGCONT)
		if !signalsWithin(exited, 2*time.Second) {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
			<-exited
		}
	})
	return exited
}

func signalsWithin(channel <-chan struct{}, limit time.Duration) bool {
	select {
	case <-channel:
		return true
	case <-time.After(limit):
		return false
	}
}
