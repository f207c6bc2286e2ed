package shell

import (
	"os"

	"golang.org/x/sys/unix"
)

func ownProgram() (string, error) { return os.Executable() }

// adoptOrphans can do nothing on macOS. A process that starts a session of its own, and whose parent
// then ends, is out of reach.
func adoptOrphans() error { return nil }

// childless is never known, since orphans go to launchd.
func childless() bool { return false }

func listProcesses() []relative {
	const zombie = 5
	listed, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // Without it, the process group is still killed.
	var all []relative
	for _, p := range listed {
		if session, err := unix.Getsid(int(p.Proc.P_pid)); err == nil && p.Proc.P_pid > 0 && p.Proc.P_stat != zombie {
			all = append(all, relative{pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid), session: session})
		}
	}
	return all
}
