//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// BenchmarkBrowser times a snapshot from Playwright MCP itself and through each local door, in
// turns so that all meet the same load.
func BenchmarkBrowser(b *testing.B) {
	shop, c := newSite(b), newHeadless(b).withPlaywright()
	s := c.serve(separate, "--allow-control", "--log-level", "ERROR")
	stdio := s.connect("1", false)

	chromium, err := exec.LookPath("chromium")
	require.NoError(b, err)
	command := exec.Command("node", filepath.Join(playwrightModules(b), "@playwright/mcp/cli.js"), "--isolated", "--headless", "--no-webmcp", "--executable-path", chromium)
	if command.Dir, command.Env = c.home, c.env; os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	direct, err := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: command}, nil)
	require.NoError(b, err)
	defer direct.Close()
	callDirectly := func(tool string, arguments object) {
		result, err := direct.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(b, err)
		require.False(b, result.IsError, encode(result))
	}
	ways := map[string]func(){
		"direct": func() { callDirectly("browser_snapshot", object{}) },
		"rest":   func() { s.ok("browser.snapshot", nil) },
		"stdio":  func() { stdio.ok("browser", object{"action": "snapshot"}) },
	}
	s.ok("browser.start", nil)
	for _, page := range []string{"form", "list"} {
		callDirectly("browser_navigate", shop.at("/"+page))
		s.ok("browser.navigate", shop.at("/"+page))
		b.Run(page, func(b *testing.B) {
			samples := map[string][]time.Duration{}
			for b.Loop() {
				for name, snapshot := range ways {
					time.Sleep(50 * time.Millisecond)
					start := time.Now()
					snapshot()
					samples[name] = append(samples[name], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, times := range samples {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-ms")
			}
		})
	}
}
