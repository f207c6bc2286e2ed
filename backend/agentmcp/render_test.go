package agentmcp

import (
	"encoding/json"
	"testing"

	"deskbridge/backend/agentapi"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// A peer decides what is in a result, and must not be able to end the program that renders it.
func FuzzRender(f *testing.F) {
	f.Add(`{"steps": [{"action": "screen.capture", "status": "completed", "result": {"frame": "f", "image": "AA==", "elements": [{"ref": "a"}, {"ref": "a", "parent": "a"}]}}]}`)
	f.Add(`{"steps": [{"action": "screen.ocr", "status": "completed", "result": {"words": [{"text": "a"}]}}, {"action": "browser.tabs", "status": "completed", "result": {}}]}`)
	f.Fuzz(func(t *testing.T, sent string) {
		run := &agentapi.RunResult{}
		if json.Unmarshal([]byte(sent), run) != nil {
			return
		}
		s := &server{session: "one", frames: map[node]map[string]string{}}
		result := s.render(agentapi.Reply{Data: run}, node{"id", "mini"}, true)
		require.Regexp(t, `^\[on mini\] `, result.Content[0].(*mcp.TextContent).Text)
	})
}
