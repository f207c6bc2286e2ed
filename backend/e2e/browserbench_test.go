//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// serveTools starts an MCP server, and returns the function that calls its tools.
func serveTools(b *testing.B, command *exec.Cmd) func(tool string, arguments object) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: command}, nil)
	require.NoError(b, err)
	b.Cleanup(func() { _ = session.Close() })
	return func(tool string, arguments object) {
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(b, err)
		require.False(b, result.IsError, tool)
	}
}

// BenchmarkBrowser times a snapshot from Playwright MCP itself and through each local door, in
// turns so that all meet the same load.
func BenchmarkBrowser(b *testing.B) {
	shop, c := newSite(b), newHeadless(b).withPlaywright()
	s := c.serve(separate, "--allow-control", "--log-level", "ERROR")

	chromium, err := exec.LookPath("chromium")
	require.NoError(b, err)
	command := exec.Command("node", filepath.Join(playwrightModules(b), "@playwright/mcp/cli.js"), "--isolated", "--headless", "--no-webmcp", "--executable-path", chromium)
	if command.Dir, command.Env = c.home, c.env; os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	callDirectly := serveTools(b, command)
	callDeskbridge := serveTools(b, exec.Command(filepath.Join(programs, "deskbridge"), "mcp", "--storage-path", s.storage))
	ways := map[string]func(){
		"direct": func() { callDirectly("browser_snapshot", object{}) },
		"rest":   func() { s.ok("browser.snapshot", object{"maxChars": 200_000}) },
		"stdio":  func() { callDeskbridge("browser", object{"action": "snapshot", "maxChars": 200_000}) },
	}
	s.ok("browser.start", nil)
	for _, page := range []string{"form", "list"} {
		callDirectly("browser_navigate", shop.at("/"+page))
		s.ok("browser.navigate", shop.at("/"+page))
		b.Run(page, func(b *testing.B) {
			samples := map[string][]time.Duration{}
			for b.Loop() {
				for name, snapshot := range ways {
					time.Sleep(agentPause)
					start := time.Now()
					snapshot()
					samples[name] = append(samples[name], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, times := range samples {
				b.ReportMetric(median(times), name+"-ms")
			}
		})
	}
}
