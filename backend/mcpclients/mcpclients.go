// Package mcpclients adds Deskbridge to the configuration of MCP clients, with [Register]. It
// changes that one entry, and keeps the rest of the file byte for byte.
package mcpclients

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deskbridge/backend/userfile"

	"github.com/natefinch/atomic"
)

// serverName is what a client calls Deskbridge.
const serverName = "deskbridge"

// maxFileSize allows for Claude Code, which keeps its history in the same file.
const maxFileSize = 256 << 20

// editor returns a file's text with the server in it; the same text if it has that already.
type editor func(text []byte, command []string) ([]byte, error)

type client struct {
	id, name, path string
	sign           string // A file or folder that the client makes when it first runs.
	edit           editor
}

func clients() []client {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	claude := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	inFolder := func(id, name string, edit editor, path ...string) client {
		return client{id, name, filepath.Join(path...), filepath.Dir(filepath.Join(path...)), edit}
	}
	return []client{
		{"claude-code", "Claude Code", claude, claude, editJSON("mcpServers", true)},
		inFolder("claude-desktop", "Claude Desktop", editJSON("mcpServers", false), config, "Claude", "claude_desktop_config.json"),
		inFolder("cursor", "Cursor", editJSON("mcpServers", false), home, ".cursor", "mcp.json"),
		inFolder("vscode", "VS Code", editJSON("servers", true), config, "Code", "User", "mcp.json"),
		inFolder("codex", "Codex", editTOML, cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml"),
	}
}

// Status is one client on this computer.
type Status struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Found      bool   `json:"found"`
	Registered bool   `json:"registered"` // With that command.
}

// List describes each client.
func List(command []string) []Status {
	var list []Status
	for _, c := range clients() {
		_, missing := os.Stat(c.sign)
		before, after, err := c.prepare(command)
		list = append(list, Status{ID: c.id, Name: c.name, Found: missing == nil, Registered: err == nil && bytes.Equal(before, after)})
	}
	return list
}

var byteOrderMark = []byte("\ufeff")

// prepare returns the client's file, and what it should be.
func (c client) prepare(command []string) (before, after []byte, err error) {
	if len(command) == 0 || !filepath.IsAbs(c.path) {
		return nil, nil, errors.New("there is no home folder to look in")
	}
	if before, err = userfile.Read(c.path, maxFileSize); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	text, marked := bytes.CutPrefix(before, byteOrderMark)
	if bytes.Contains(text, []byte{0}) {
		return nil, nil, errors.New("it is not UTF-8 text, which is all that its client reads")
	}
	if after, err = c.edit(text, command); marked {
		after = slices.Concat(byteOrderMark, after)
	}
	return before, after, err
}

// ErrUnknown is wrapped when a client's id is none that List gives.
var ErrUnknown = errors.New("unknown client")

// Register makes a client start Deskbridge with a command, and returns the file that says so.
func Register(id string, command []string) (path string, err error) {
	var ids []string
	for _, c := range clients() {
		if ids = append(ids, c.id); !strings.EqualFold(c.id, id) {
			continue
		}
		before, after, err := c.prepare(command)
		if err == nil && !bytes.Equal(before, after) {
			err = write(c.path, after)
		}
		if err != nil {
			return "", fmt.Errorf("%s was left as it is: %w", c.path, err)
		}
		return c.path, nil
	}
	return "", fmt.Errorf("%w: %q is not one of %s", ErrUnknown, id, strings.Join(ids, ", "))
}

// write keeps a file's mode, and a link to it.
func write(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}

// lineEnd returns what a text ends its lines with.
func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
