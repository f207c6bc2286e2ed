//go:build linux

package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// isolatedVariable gives the built programs to a test program that runs in namespaces of its own.
const isolatedVariable = "DESKBRIDGE_ISOLATED_PROGRAMS"

// isolated reports whether this program is cut off from the machine's network. If it is not, it
// first runs the test in one that is, so that no packet of a LAN test reaches a real network.
func isolated(t testing.TB) bool {
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	own, err := os.Executable()
	require.NoError(t, err)
	arguments := []string{"--net", "--mount", "--kill-child", own, "-test.run=^$"}
	if os.Geteuid() != 0 {
		arguments = append([]string{"--map-root-user"}, arguments...)
	}
	selector := "test.run"
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		selector, arguments = "test.bench", append(arguments, "-test.benchtime="+flag.Lookup("test.benchtime").Value.String())
	}
	_, subtests, _ := strings.Cut(flag.Lookup(selector).Value.String(), "/")
	subtests = "(" + strings.ReplaceAll(subtests, "/", ")/(") + ")"
	inner := exec.Command("unshare", append(arguments, fmt.Sprintf("-%s=^%s$/%s", selector, t.Name(), subtests), "-test.parallel=4", fmt.Sprint("-test.v=", testing.Verbose()))...)
	inner.Env = append(os.Environ(), isolatedVariable+"="+programs)
	var output strings.Builder
	if inner.Stdout = &output; selector == "test.bench" || testing.Verbose() {
		inner.Stdout = io.MultiWriter(&output, os.Stdout)
	}
	inner.Stderr = inner.Stdout
	require.NoError(t, inner.Run(), "%s", &output)
	require.NotContains(t, output.String(), "no tests to run")
	if selector == "test.bench" {
		t.SkipNow() // It has run there, and would be repeated here for its own time.
	}
	return false
}

// runIsolated is TestMain there. Its X servers would otherwise take the sockets of those outside.
func runIsolated(m *testing.M) (status int, err error) {
	programs = os.Getenv(isolatedVariable)
	const sockets = "/tmp/.X11-unix"
	if err := errors.Join(os.MkdirAll(sockets, 0o777|os.ModeSticky), syscall.Mount("tmpfs", sockets, "tmpfs", 0, "mode=1777"), exec.Command("ip", "link", "set", "dev", "lo", "up").Run()); err != nil {
		return 0, err
	}
	stop, err := startDendrite(filepath.Join(programs, fmt.Sprint("dendrite-", os.Getpid())), "0.0.0.0")
	if err != nil {
		return 0, err
	}
	defer stop()
	return m.Run(), nil
}

// network is a switch. The tests are on it too, at .1, and pass nothing on to another.
type network struct {
	t       testing.TB
	name    string
	prefix  string
	members int
}

var networks atomic.Int32

func newNetwork(t testing.TB) *network {
	require.NotEmpty(t, os.Getenv(isolatedVariable), "a network is made only after isolated")
	number := networks.Add(1)
	n := &network{t: t, name: fmt.Sprint("lan", number), prefix: fmt.Sprintf("10.77.%d.", number)}
	ip(t, "", "link add name "+n.name+" type bridge mcast_snooping 0", "address add "+n.prefix+"1/24 dev "+n.name, "link set dev "+n.name+" up")
	return n
}

// ip runs commands in a network namespace, or with "" in the tests' own.
func ip(t testing.TB, namespace string, commands ...string) {
	t.Helper()
	command := exec.Command("ip", "-batch", "-")
	if namespace != "" {
		command = exec.Command("nsenter", "--net="+namespace, "ip", "-batch", "-")
	}
	command.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// node is a computer on a network.
type node struct {
	*computer
	name    string
	network *network
	cable   string
}

// plug gives a computer a name, and a network namespace with one cable to the switch.
func (n *network) plug(name string, c *computer) *node {
	holder := exec.Command("sleep", "infinity")
	holder.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Cloneflags: syscall.CLONE_NEWNET}
	platformtest.Start(n.t, holder)
	n.members++
	plugged := &node{computer: c, name: name, network: n, cable: fmt.Sprint(n.name, "-", n.members)}
	c.namespace, c.address = fmt.Sprintf("/proc/%d/ns/net", holder.Process.Pid), fmt.Sprint(n.prefix, 1+n.members)
	c.server = strings.Replace(homeserver, "127.0.0.1", n.prefix+"1", 1)
	ip(n.t, "", fmt.Sprintf("link add name %s master %s up type veth peer name eth0 netns %d", plugged.cable, n.name, holder.Process.Pid))
	ip(n.t, c.namespace, "link set dev lo up", "address add "+c.address+"/24 dev eth0", "link set dev eth0 up", "route add default via "+n.prefix+"1")
	platformtest.Eventually(n.t, "the link", func() bool {
		return strings.Contains(plugged.dialOut(strings.TrimPrefix(c.server, "http://")), "connected")
	})
	c.succeed("peer", "name", name)
	return plugged
}

func (n *node) dialOut(address string) string {
	ctx, cancel := context.WithTimeout(n.t.Context(), time.Second)
	defer cancel()
	conn, err := n.dial(ctx, "tcp", address)
	if err != nil {
		return err.Error()
	}
	_ = conn.Close()
	return "connected"
}

// cut loses every packet to and from the computer, with no error at either end, until mend.
func (n *node) cut() (mend func()) {
	ip(n.t, "", "link set dev "+n.cable+" nomaster")
	return func() { ip(n.t, "", "link set dev "+n.cable+" master "+n.network.name) }
}

// dial connects from inside the computer.
func (c *computer) dial(ctx context.Context, kind, address string) (conn net.Conn, err error) {
	if c.namespace == "" {
		return new(net.Dialer).DialContext(ctx, kind, address)
	}
	namespace, err := os.Open(c.namespace)
	if err != nil {
		return nil, err
	}
	defer namespace.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // For good, so that the thread ends with this goroutine.
		if err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err == nil {
			conn, err = new(net.Dialer).DialContext(ctx, kind, address)
		}
	}()
	<-done
	return conn, err
}

// inside returns a command that runs on the computer's network.
func (c *computer) inside(words ...string) *exec.Cmd {
	if c.namespace != "" {
		words = append([]string{"nsenter", "--net=" + c.namespace}, words...)
	}
	return exec.Command(words[0], words[1:]...)
}
