package macos

import (
	"sync"

	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"golang.org/x/sys/unix"
)

// life names a process, whose id alone is used again.
type life struct {
	pid     int
	started unix.Timeval
}

// process is what is known of a running program.
type process struct {
	rules.Program
	life   life
	folder string // Its bundle's, if it has one.
}

// maxProcesses bounds the cache, which saves asking Launch Services at every listing of windows.
const maxProcesses = 1024

var processes = struct {
	sync.Mutex
	known map[life]process
}{known: map[life]process{}}

func running(pid int) bool {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && int(info.Proc.P_pid) == pid
}

func processOf(pid int) process {
	p := process{Program: rules.Program{PID: pid}}
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return p
	}
	p.life, p.Executable = life{pid, info.Proc.P_starttime}, unix.ByteSliceToString(info.Proc.P_comm[:])
	processes.Lock()
	known, found := processes.known[p.life]
	processes.Unlock()
	if found {
		return known
	}
	app := cocoa.Class("NSRunningApplication").Send("runningApplicationWithProcessIdentifier:", int32(pid))
	name := app.Send("executableURL").Send("lastPathComponent").Text()
	if name == "" { // It is no app, or not yet. The kernel's name for it is cut at 16 bytes.
		return p
	}
	p.Executable, p.Bundle, p.folder = name, app.Send("bundleIdentifier").Text(), app.Send("bundleURL").Send("path").Text()
	processes.Lock()
	defer processes.Unlock()
	if len(processes.known) >= maxProcesses {
		clear(processes.known)
	}
	processes.known[p.life] = p
	return p
}
