//go:build linux

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// workshop is an agent with a folder and the shell.
type workshop struct {
	*computer
	agent  *agent
	bridge *process
	folder string
}

func (c *computer) withFolder(runFlags ...string) *workshop {
	w := &workshop{computer: c, agent: c.pair(), folder: filepath.Join(c.home, "notes")}
	w.write("a.txt", "a")
	c.succeed("access", "--allow-folder", "~/notes/", "--shell")
	w.bridge = c.run(runFlags...)
	return w
}

func newWorkshop(t *testing.T, runFlags ...string) *workshop {
	t.Parallel()
	return newHeadless(t).withFolder(runFlags...)
}

func (w *workshop) write(name, content string) {
	path := filepath.Join(w.folder, name)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(w.t, os.WriteFile(path, []byte(content), 0o700))
}

func (w *workshop) at(path string, offset int) object {
	return object{"root_id": fmt.Sprintf("%x", sha256.Sum256([]byte(w.folder))), "path": path, "offset": offset}
}

func TestFileIsReadWholeInRepliesThatFit(t *testing.T) {
	w := newWorkshop(t)
	want := strings.Repeat("é", 20_000) + strings.Repeat("<🌍\"\n>&", 5000)
	w.write("sub/long.txt", want)
	assert.JSONEq(t, fmt.Sprintf(`[{"id": %q, "name": "notes", "path": %q}]`, w.at("", 0)["root_id"], w.folder), w.agent.ok("list_folders", nil).Get("folders").Raw)

	var got string
	for eof := false; !eof; {
		read := w.agent.command("read_file", w.at("sub/long.txt", len(got)))
		page := w.agent.exchange(read).Get("result")
		got, eof = got+page.Get("text").Str, page.Get("eof").Bool()
		require.Equal(t, len(got), int(page.Get("next_offset").Int()))
		require.NotEqual(t, eof, page.Get("truncated").Bool())
		w.agent.ok("request_status", object{"request_id": read["request_id"]}) // That fits an event too.
	}
	assert.Equal(t, want, got)
}

func TestListingIsPagedInRepliesThatFit(t *testing.T) {
	w := newWorkshop(t)
	var want, got []string
	for i := range 450 {
		want = append(want, fmt.Sprintf("%03d%s", i, strings.Repeat("界", i/6)))
		w.write("many/"+want[i], "")
	}
	for more := true; more; {
		page := w.agent.ok("list_directory", w.at("many", len(got)))
		for _, name := range page.Get("entries.#.name").Array() {
			got = append(got, name.Str)
		}
		if more = page.Get("truncated").Bool(); more {
			require.Equal(t, len(got), int(page.Get("next_offset").Int()))
		}
	}
	assert.Equal(t, want, got)
}

func TestFoldersAreNarrowedAtOnceAndAMissingOneStopsTheStart(t *testing.T) {
	w := newWorkshop(t)
	assert.Contains(t, w.fail("access", "--allow-folder", w.storage), "own storage")
	assert.Contains(t, w.fail("access", "--allow-folder", w.folder+"/a.txt"), "not a directory")
	w.agent.ok("read_file", w.at("a.txt", 0))
	w.succeed("access", "--clear-folders")
	assert.Contains(t, w.agent.refused("read_file", w.at("a.txt", 0)), "No folder is allowed")

	w.succeed("access", "--allow-folder", w.folder)
	w.bridge.signal(syscall.SIGINT)
	require.NoError(t, os.RemoveAll(w.folder))
	assert.Contains(t, w.fail("run"), "Cannot open local folder "+w.folder)
	w.succeed("access", "--remove-folder", w.folder)
	w.run()
}
