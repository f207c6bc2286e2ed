//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// smallDisk holds a copy of the storage folder in its place, in a mount namespace of its own.
type smallDisk struct {
	*computer
	holder int    // The process that keeps the namespace.
	seenAs string // The folder's path from outside.
}

const smallDiskSize = 4 << 20

func (c *computer) moveToSmallDisk() *smallDisk {
	script := fmt.Sprintf(`cd "$0" && mount -t tmpfs -o size=%d,mode=700 small "$0" && cp -p ./* "$0" && touch "$0.mounted" && exec sleep 3600`, smallDiskSize)
	holder := exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, c.storage)
	holder.Stderr = os.Stderr
	platformtest.Start(c.t, holder)
	awaitFile(c.t, c.storage+".mounted")
	return &smallDisk{c, holder.Process.Pid, fmt.Sprintf("/proc/%d/root%s", holder.Process.Pid, c.storage)}
}

func (d *smallDisk) start(arguments ...string) *process {
	p := d.prepare("deskbridge", arguments...)
	enter := exec.Command("nsenter", "--target", strconv.Itoa(d.holder), "--user", "--mount", "--preserve-credentials")
	p.Path, p.Args = enter.Path, slices.Concat(enter.Args, p.Args)
	p.exited = platformtest.Start(d.t, p.Cmd)
	return p
}

func (d *smallDisk) fill() {
	require.ErrorIs(d.t, os.WriteFile(filepath.Join(d.seenAs, "ballast"), make([]byte, smallDiskSize), 0o600), syscall.ENOSPC)
}

func (d *smallDisk) free() { require.NoError(d.t, os.Remove(filepath.Join(d.seenAs, "ballast"))) }

func TestFullDiskHoldsEffectsBackAndLosesNoOutcome(t *testing.T) {
	t.Parallel()
	const full = "storage folder is full"
	l := newHeadless(t).newLedger()
	disk := l.moveToSmallDisk()
	bridge := disk.start(append([]string{"run"}, unasked...)...)
	bridge.awaitText(online, 1)
	outside := *l.computer
	outside.storage = disk.seenAs
	s := (&script{computer: &outside}).discover()

	held := func(name string) object {
		return shell("touch " + name + "; until test -e go; do sleep 0.02; done; echo " + name)
	}
	overREST, overMatrix := s.later("shell.execute", held("rest"), "Idempotency-Key", "held"), l.agent.start("run_shell", held("matrix"))
	awaitFile(t, l.home, "rest")
	awaitFile(t, l.home, "matrix")
	disk.fill()
	l.writeFile("go", "")
	assert.Equal(t, "rest\n", (<-overREST).Get("data.output").Str)
	assert.Equal(t, "rest\n", s.command("shell.execute", held("rest"), "Idempotency-Key", "held").Get("data.output").Str)
	assert.Equal(t, "completed", s.ok("request.status", object{"requestId": "held"}).Get("state").Str)

	refused := s.command("shell.execute", effectOf("refused"))
	assert.Equal(t, "unavailable", refused.Get("error.code").Str)
	assert.Contains(t, refused.Get("error.message").Str, full)
	s.ok("system.info", nil)
	l.sendOverMatrix()
	bridge.awaitText("Offline, and trying again: the disk that holds the "+full, 1)
	assert.Empty(t, l.readFile("effects"))

	disk.free()
	bridge.awaitText(online, 2)
	assert.Equal(t, "matrix\n", l.agent.response(overMatrix).Get("result.output").Str)
	require.True(t, l.sendOverREST(t.Context(), s, l.order()))
	assert.Equal(t, map[outcome]int{wasDone: 2}, l.balance())

	disk.fill()
	assert.Equal(t, 0, disk.start("stop").wait())
	assert.Equal(t, 0, bridge.wait())
	disk.fill() // The log has just gone into the database.
	again := disk.start("run")
	assert.Equal(t, 1, again.wait())
	assert.Regexp(t, full+"|no space left on device", again.printed())

	disk.free()
	bridge = disk.start(append([]string{"run"}, unasked...)...)
	l.agent.ok("run_shell", shell("true"))
	assert.Equal(t, 0, bridge.signal(syscall.SIGTERM))
	require.NoError(t, exec.Command("sh", "-c", `cp "$0"/deskbridge.db* "$1"`, disk.seenAs, l.storage).Run())
	l.checkStore()
}
