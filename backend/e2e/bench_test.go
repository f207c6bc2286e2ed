//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/journal"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
)

// measure reports the median time of step, each after prepare and a pause like an agent's.
func measure(b *testing.B, name string, prepare, step func()) {
	b.Run(name, func(b *testing.B) {
		var samples []time.Duration
		for b.Loop() {
			prepare()
			time.Sleep(agentPause)
			start := time.Now()
			step()
			samples = append(samples, time.Since(start))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(samples), "median-ms")
	})
}

// median is in milliseconds.
func median(samples []time.Duration) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)/2].Seconds() * 1000
}

// residentMiB returns a field of the process's memory, such as VmRSS.
func residentMiB(b testing.TB, p *process, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	require.NoError(b, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	kib, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	require.NoError(b, err)
	return kib / 1024
}

func randomText(length int, first, last rune) string {
	text := make([]rune, length)
	for i := range text {
		text[i] = first + rand.Int32N(last-first+1)
	}
	return string(text)
}

// BenchmarkStart times a paired bridge until it is online, and reports its memory when idle.
func BenchmarkStart(b *testing.B) {
	s := newComputer(b).withControl()
	measure(b, "start", func() { s.bridge.signal(syscall.SIGINT) }, func() { s.bridge = s.run("--allow-control") })
	s.agent.ok("status", nil)
	b.Run("idle", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(residentMiB(b, s.bridge, "VmRSS"), "MiB")
	})
}

// BenchmarkOutput reports the bridge's peak memory while a command prints much.
func BenchmarkOutput(b *testing.B) {
	w := newHeadless(b).withFolder("--shell-auto-approve-minutes", "60")
	a := w.agent
	for _, size := range []string{"100M", "1G", "4G"} {
		b.Run("print "+size, func(b *testing.B) {
			w.bridge.signal(syscall.SIGINT)
			w.bridge = w.run("--shell-auto-approve-minutes", "60")
			result := a.ok("run_shell", object{"command": "yes | head -c " + size, "timeout_seconds": 60})
			require.Len(b, a.download(result.Get("output_attachment")), 10<<20)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(result.Get("metrics.elapsed_ms").Float(), "ms")
			b.ReportMetric(residentMiB(b, w.bridge, "VmHWM"), "peak-MiB")
		})
	}
}

// BenchmarkTrees reports the bridge's own time to read what is in view, without the trip over Matrix.
func BenchmarkTrees(b *testing.B) {
	sheet := func(c *computer, rows int) app {
		var cells strings.Builder
		for row := range rows {
			fmt.Fprintln(&cells, strings.Repeat(strconv.Itoa(row)+",", 30))
		}
		require.NoError(c.t, os.WriteFile(c.home+"/cells.csv", []byte(cells.String()), 0o600))
		c.install("libreoffice-calc", "Name=Calc\nStartupWMClass=libreoffice-calc\nExec=soffice --calc --nologo --norestore --infilter=CSV:44,34,76,1 cells.csv")
		a := c.withApp("libreoffice-calc").launch()
		a.do("click_element", "Cell B2", nil)
		a.ok("type_text", a.aimed(object{"text": "typed"}))
		require.Equal(c.t, "typed", find(a.ok("keypress", a.aimed(object{"keys": []string{"enter"}})).Get("state"), "Cell B2").Get("value").Str)
		return a
	}
	for name, open := range map[string]func(*computer) app{
		"pad":          func(c *computer) app { c.session.OpenPad(); return c.withApp(platformtest.PadClass) },
		"Mousepad":     func(c *computer) app { return c.withApp("org.xfce.mousepad").launch() },
		"large page":   func(c *computer) app { a, _ := c.withChromium(1400); a.at("Button Send", nil); return a },
		"full sheet":   func(c *computer) app { return sheet(c, 2000) },
		"sparse sheet": func(c *computer) app { return sheet(c, 3) },
	} {
		b.Run(name, func(b *testing.B) {
			a := open(newComputer(b))
			time.Sleep(5 * time.Second) // It is still busy starting.
			samples := map[string][]float64{}
			for b.Loop() {
				for _, mode := range []string{"tree", "both"} {
					time.Sleep(100 * time.Millisecond)
					result := a.ok("get_app_state", object{"app": a.id, "observation": mode})
					samples[mode+"-ms"] = append(samples[mode+"-ms"], result.Get("metrics.elapsed_ms").Float())
					samples["elements"] = append(samples["elements"], result.Get("state.elements.#").Float())
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, values := range samples {
				slices.Sort(values)
				b.ReportMetric(values[len(values)/2], unit)
			}
		})
	}
}

func fillAudit(b *testing.B, storage string) {
	db, err := journal.Open(storage + "/deskbridge.db")
	require.NoError(b, err)
	defer db.Close()
	for range journal.MaxAuditEntries {
		require.NoError(b, db.Audit(journal.AuditEntry{Time: time.Now(), Caller: requester, Door: "matrix", Action: "mouse.click"}))
	}
}
