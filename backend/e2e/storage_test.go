//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// keepVariable names a new folder under testdata/storage, for what this release writes.
const keepVariable = "DESKBRIDGE_KEEP_STORAGE"

var recordedCommand = object{"command": "echo once", "cwd": "/"}

// writeStorage uses everything that is saved, and returns a folder with the result and with what it must show.
func writeStorage(t *testing.T) string {
	o := newOffice(t, false)
	kept, other := o.laptop, o.add("other", newHeadless(t))
	kept.succeed("server", "lan", "--gateway", "desk.example.org")
	kept.pair("--allow-app", screen)
	o.pair(other)
	(&office{t: t, laptop: other}).pair(kept, "--clipboard")
	kept.succeed("peer", "delegate", "other")
	device, _ := kept.pairDevice("phone")
	kept.succeed("access", "--for", "phone", "--all-activity", "--allow-folder", "/usr/share")
	function := filepath.Join(t.TempDir(), "function.json")
	require.NoError(t, os.WriteFile(function, []byte(`{"name": "say", "parameters": [{"name": "text"}], "actions": [{"action": "notify.show", "params": {"message": "{{text}}"}}]}`), 0o600))
	kept.succeed("function", "add", function)
	kept.succeed("access", "--for", "local", "--shell", "--browser", "separate")
	s := (&script{computer: kept.computer, bridge: kept.run("--shell-auto-approve-minutes", "1")}).discover()
	require.True(t, s.command("shell.execute", recordedCommand, "Idempotency-Key", "kept").Get("ok").Bool())
	expected := object{"saved": describeStorage(kept.computer), "desktopToken": s.token, "deviceToken": device.token}
	s.bridge.signal(syscall.SIGTERM)

	folder := t.TempDir()
	require.NoError(t, exec.Command("cp", filepath.Join(kept.storage, "deskbridge.db"), filepath.Join(kept.storage, "store.key"), folder).Run())
	require.NoError(t, os.WriteFile(filepath.Join(folder, "expected.json"), []byte(gjson.Get(encode(expected), "@pretty").Raw), 0o600))
	return folder
}

// describeStorage asks a running bridge. Add to it only what every kept folder's expected.json then gets too.
func describeStorage(c *computer) any {
	return gjson.Parse("[" +
		gjson.Get(c.succeed("status", "--json"), "[device.[user,id,key],server,network.[name,gateway],lan.[fingerprint,certificate],peers.#.[name,fingerprint],callers.#.[id,name,delegate,needsPairing,grant]]").Raw + "," +
		gjson.Get(c.succeed("function", "--json"), "#.[name,parameters,actions]").Raw + "," +
		gjson.Get(c.succeed("audit", "--json"), "#.[caller,door,action,decision,outcome]").Raw + "]").Value()
}

func storageOfEachReleaseOpens(t *testing.T) {
	written := writeStorage(t)
	if name := os.Getenv(keepVariable); name != "" {
		require.NoError(t, os.CopyFS(filepath.Join("testdata", "storage", name), os.DirFS(written)))
	}
	released, _ := filepath.Glob("testdata/storage/*")
	require.NotEmpty(t, released)
	for _, folder := range append(released, written) {
		c := newHeadless(t)
		require.NoError(t, os.CopyFS(c.storage, os.DirFS(folder)))
		require.NoError(t, exec.Command("chmod", "-R", "go=", c.storage).Run())
		saved, err := os.ReadFile(filepath.Join(folder, "expected.json"))
		require.NoError(t, err)
		opened, expected := newNetwork(t).plug("laptop", c), gjson.ParseBytes(saved)
		ip(t, c.namespace, "route delete default")
		s := (&script{computer: c, bridge: c.start("run")}).discover()
		s.bridge.awaitText("cannot reach the homeserver", 1) // So its token and Olm keys have been read.

		assert.Equal(t, expected.Get("saved").Value(), describeStorage(c), folder)
		assert.Equal(t, expected.Get("desktopToken").Str, s.token)
		assert.Equal(t, "once\n", s.command("shell.execute", recordedCommand, "Idempotency-Key", "kept").Get("data.output").Str, "it would need an approval to run")
		device := opened.visitor()
		device.token = expected.Get("deviceToken").Str
		assert.Equal(t, "/usr/share", device.ok("file.roots", nil).Get("0.path").Str)
	}
}
