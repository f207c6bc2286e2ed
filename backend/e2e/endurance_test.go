//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/e2e/soak"
	"deskbridge/backend/journal"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// workload is a mix of every kind of command, through both doors.
type workload struct {
	*script
	agent  *agent
	random *rand.Rand
}

func newWorkload(t *testing.T) *workload {
	c := newComputer(t)
	c.session.OpenPad()
	notes := filepath.Dir(c.writeFile("notes/a.txt", randomText(4000, 'a', 'z')))
	w := &workload{agent: c.pair("--allow-app", screen), random: soak.Random(t)}
	c.env = append(slices.Clone(c.env), "GODEBUG=gctrace=1", "GOTRACEBACK=all")
	c.succeed("server", "local")
	c.succeed(append([]string{"access", "--for", "local", "--shell", "--allow-folder", notes}, padGrant...)...)
	// The audit log starts at its bound, and the journal reaches its own early, so the disk has no reason to grow.
	// A short run needs only the log's oldest entries, and its newest.
	c.query(fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO audit SELECT i, unixepoch() * 1000, 'Local agents', 'rest', 'system.info', 'granted', 'completed', 0
		FROM (SELECT i FROM n UNION SELECT %d) RETURNING id`, soak.Size(3000, journal.MaxAuditEntries), journal.MaxAuditEntries))
	w.script = &script{computer: c}
	return w
}

func (w *workload) begin() {
	w.bridge = w.start("run", "--log-level", "ERROR", "--allow-control", "--lease-minutes", "60", "--shell-auto-approve-minutes", "60")
	w.bridge.awaitText(online, 1)
	w.discover()
}

// perform sends commands in rounds of a hundred, and returns their median time.
func (w *workload) perform(commands int) time.Duration {
	mix := slices.Concat(
		slices.Repeat([]func(){func() { w.ok("system.info", nil) }}, 25),
		slices.Repeat([]func(){func() { w.ok("file.read", object{"path": "a.txt"}) }}, 20),
		slices.Repeat([]func(){func() { w.ok("file.list", nil) }}, 10),
		slices.Repeat([]func(){func() { w.ok("window.list", nil) }}, 10),
		slices.Repeat([]func(){func() { w.command("shell.kill", object{"handle": "none"}) }}, 15), // It is journaled.
		slices.Repeat([]func(){func() { require.Equal(w.t, "not_granted", w.code("clipboard.read", nil)) }}, 5),
		slices.Repeat([]func(){func() { w.agent.ok("status", nil) }}, 7),
		slices.Repeat([]func(){func() { w.ok("screen.queryElements", nil) }}, 3),
		slices.Repeat([]func(){func() { w.ok("shell.execute", shell("echo")) }}, 3),
		[]func(){
			func() { w.ok("screen.capture", nil) },
			func() { w.ok("mouse.click", object{"x": 100 + w.random.IntN(600), "y": 400}) },
		},
	)
	var times []time.Duration
	for len(times) < commands {
		for _, i := range w.random.Perm(len(mix)) {
			start := time.Now()
			mix[i]()
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// footprint is what a bridge holds.
type footprint struct {
	heapMiB, descriptors int
	residentMiB, diskMiB float64
}

var liveHeap = regexp.MustCompile(`->(\d+) MB,`)

func (w *workload) footprint() (f footprint) {
	if collections := liveHeap.FindAllStringSubmatch(w.bridge.printed(), -1); collections != nil {
		f.heapMiB, _ = strconv.Atoi(collections[len(collections)-1][1])
	}
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", w.bridge.Process.Pid))
	require.NoError(w.t, err)
	files, _ := filepath.Glob(filepath.Join(w.storage, "*"))
	for _, path := range files {
		if info, err := os.Stat(path); err == nil {
			f.diskMiB += float64(info.Size()) / (1 << 20)
		}
	}
	f.descriptors, f.residentMiB = len(open), residentMiB(w.t, w.bridge, "VmRSS")
	return f
}

// goroutinesAtEnd ends the bridge with the signal on which Go lists them.
func (w *workload) goroutinesAtEnd() int {
	w.bridge.signal(syscall.SIGQUIT)
	count := strings.Count(w.bridge.printed(), "\ncreated by ")
	require.Positive(w.t, count)
	return count
}

func TestNothingGrowsWithTheNumberOfCommands(t *testing.T) {
	t.Parallel()
	w := newWorkload(t)
	const countAudit = "SELECT count(*) FROM audit"
	audited := w.query(countAudit)
	w.begin()
	w.perform(100)
	few := w.goroutinesAtEnd()

	require.NoError(t, os.Remove(filepath.Join(w.storage, "agent-server.json")))
	w.begin()
	var first, last footprint
	parts, each := soak.Size(3, 10), soak.Size(500, 10_000)
	for part := range parts {
		median := w.perform(each)
		if last = w.footprint(); part == 0 {
			first = last
		}
		t.Logf("%6d commands: median %v, live heap %d MiB, resident %.0f MiB, %d descriptors, %.1f MiB on disk",
			(part+1)*each, median.Round(time.Microsecond), last.heapMiB, last.residentMiB, last.descriptors, last.diskMiB)
	}
	// Idle connections and the spare keeper come and go. One left by each command of the rarest kind would pass these margins.
	platformtest.Eventually(t, "descriptors to be closed", func() bool { return w.footprint().descriptors <= first.descriptors+9 })
	many := w.goroutinesAtEnd()
	t.Logf("goroutines: %d after 100 commands, %d at the end", few, many)
	assert.LessOrEqual(t, many, few+13)
	assert.LessOrEqual(t, last.heapMiB, first.heapMiB+8)
	assert.LessOrEqual(t, last.diskMiB, first.diskMiB+2)
	assert.Equal(t, audited, w.query(countAudit))
}

func TestTwoHundredClientsGetAnswersOrQueueFull(t *testing.T) {
	t.Parallel()
	l := newHeadless(t).newLedger()
	s := (&script{computer: l.computer, bridge: l.run(append([]string{"--log-level", "ERROR"}, unasked...)...)}).discover()
	var clients sync.WaitGroup
	for range 200 {
		clients.Go(func() {
			for range soak.Size(2, 50) {
				id := l.order()
				if reply := s.command("shell.execute", effectOf(id)); reply.Get("ok").Bool() {
					l.note(id, outcomeBy(reply.Get("data.exitCode")))
				} else {
					assert.Equal(t, "queue_full", reply.Get("error.code").Str, "%d %s", reply.status, reply.Raw)
					l.note(id, wasNotDone)
				}
				assert.True(t, s.command("system.info", nil).Get("ok").Bool(), "status waits in no queue")
			}
		})
	}
	clients.Wait()
	counts := l.balance()
	assert.Positive(t, counts[wasDone])
	assert.Zero(t, counts[mayBeDone])
	l.checkStore()
}
