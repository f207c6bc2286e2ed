package mcpclients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var command = []string{`/opt/my "apps"/desk\bridge`, "mcp"}

const program = `"/opt/my \"apps\"/desk\\bridge"`

func TestOnlyOurEntryChanges(t *testing.T) {
	const entry = "\n    \"deskbridge\": {\n      \"args\": [\"mcp\"],\n      \"command\": " + program + "\n    }"
	const table = "command = " + program + "\nargs = [\"mcp\"]\n"
	json := editJSON("mcpServers", false)
	for _, c := range []struct {
		edit          editor
		before, after string
	}{
		{json, "", "{\n  \"mcpServers\": {" + entry + "\n  }\n}\n"},
		{json, "{\n  // Mine.\n  \"n\": 1.50e300, \"mcpServers\": {\n    \"a\": {}, // Last.\n  },\n}", "{\n  // Mine.\n  \"n\": 1.50e300, \"mcpServers\": {" + entry + ",\n    \"a\": {}, // Last.\n  },\n}"},
		{json, `{"mcpServers": {"deskbridge": {"env": {}, "command": "old", "args": [ "mcp" ]}}}`, `{"mcpServers": {"deskbridge": {"env": {}, "command": ` + program + `, "args": [ "mcp" ]}}}`},
		{editTOML, "# Mine.\nmodel = 'x'", "# Mine.\nmodel = 'x'\n\n[mcp_servers.deskbridge]\n" + table},
		{
			editTOML, "a = '''\n[mcp_servers.deskbridge]\n'''\n[mcp_servers.\"deskbridge\"] # Ours.\nargs = [\n  'old',\n]\nkept = 1\ncommand = 'old'\n\n[other]\ncommand = 'x'\n",
			"a = '''\n[mcp_servers.deskbridge]\n'''\n[mcp_servers.\"deskbridge\"] # Ours.\n" + table + "kept = 1\n\n[other]\ncommand = 'x'\n",
		},
	} {
		for _, end := range []string{"\n", "\r\n"} {
			if end != "\n" && !strings.Contains(c.before, "\n") {
				continue
			}
			after, err := c.edit([]byte(strings.ReplaceAll(c.before, "\n", end)), command)
			require.NoError(t, err, c.before)
			assert.Equal(t, strings.ReplaceAll(c.after, "\n", end), string(after))
		}
	}
}

func TestFileKeepsItsLinkModeAndMarkOrIsLeftAlone(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", home)
	target, link := filepath.Join(home, "dotfile"), filepath.Join(home, ".claude.json")
	require.NoError(t, os.Symlink(target, link))
	for _, faulty := range []string{`{"mcpServers": []}`, `[]`, `{"cut`, "\xff\xfe{\x00}\x00"} {
		require.NoError(t, os.WriteFile(target, []byte(faulty), 0o640))
		_, err := Register("claude-code", command)
		assert.ErrorContains(t, err, "left as it is")
		kept, _ := os.ReadFile(target)
		assert.Equal(t, faulty, string(kept))
	}
	require.NoError(t, os.WriteFile(target, []byte("\ufeff{}"), 0o640))
	before, _ := os.Stat(target)
	assert.False(t, List(command)[0].Registered)
	_, err := Register("Claude-Code", command)
	require.NoError(t, err)
	assert.True(t, List(command)[0].Registered)
	saved, _ := os.ReadFile(target)
	after, _ := os.Stat(target)
	assert.True(t, strings.HasPrefix(string(saved), "\ufeff{\n  \"mcpServers\""))
	assert.Equal(t, before.Mode(), after.Mode())
}

func FuzzEditIsIdempotent(f *testing.F) {
	f.Add([]byte(`{"servers": {"deskbridge": null /* x */}}`))
	f.Add([]byte("[mcp_servers.deskbridge]\nargs = [1] # x\n[mcp_servers.deskbridge.env]\na.b = 'c'"))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, edit := range []editor{editJSON("servers", true), editTOML} {
			if once, err := edit(text, command); err == nil {
				twice, err := edit(once, command)
				require.NoError(t, err)
				require.Equal(t, string(once), string(twice))
			}
		}
	})
}
