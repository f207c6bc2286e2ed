//go:build unix

package shell

import (
	"errors"
	"os"
	ossignal "os/signal"
	"slices"
	"syscall"
	"time"
)

// Name is what runs commands.
const Name = "/bin/sh"

func startKeeper(files []*os.File) (*os.Process, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	// In a session of its own, so that neither Ctrl+C nor a kill of our group reaches it.
	return os.StartProcess(program, []string{keeperName, "3"}, &os.ProcAttr{
		Dir: "/", Env: WithoutSecrets(os.Environ()), Files: files, Sys: &syscall.SysProcAttr{Setsid: true},
	})
}

func inheritedFile(descriptor int) *os.File {
	syscall.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), "reports")
}

// family is, inside a keeper, a command and all that it has started.
type family struct{ pid int }

func startFamily(order job, stdout, stderr *os.File) (*family, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer nothing.Close()
	if order.Shell == nil {
		order.Shell = []string{Name, "-c"}
	}
	told := make(chan os.Signal, 1)
	ossignal.Notify(told, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	child, err := os.StartProcess(order.Shell[0], append(order.Shell, order.Command), &os.ProcAttr{
		Dir: order.Dir, Env: order.Env, Files: []*os.File{nothing, stdout, stderr}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, err
	}
	f := &family{pid: child.Pid}
	go func() {
		<-told
		f.signal(true)
	}()
	return f, nil
}

// relative is a process as the system lists it.
type relative struct{ pid, parent, group, session int }

// members lists the living processes in the command's session, and all that descend from them or from the keeper.
func (f *family) members() []relative {
	all, keeper := listProcesses(), os.Getpid()
	inFamily := map[int]bool{keeper: true}
	for grown := true; grown; {
		grown = false
		for _, p := range all {
			if !inFamily[p.pid] && (p.session == f.pid || inFamily[p.parent]) {
				inFamily[p.pid], grown = true, true
			}
		}
	}
	return slices.DeleteFunc(all, func(p relative) bool { return !inFamily[p.pid] || p.pid == keeper })
}

// signal reaches each member once, and reports whether any could be reached.
func (f *family) signal(force bool) bool {
	kind := syscall.SIGTERM
	if force {
		kind = syscall.SIGKILL
	}
	members := f.members() // First, while the parents that link them to us still live.
	_ = syscall.Kill(-f.pid, kind)
	reached := false
	for _, p := range members {
		reached = p.group == f.pid || syscall.Kill(p.pid, kind) == nil || reached
	}
	return reached
}

// sweepLimit bounds the work on processes that cannot be killed, or multiply as fast as they are.
const sweepLimit = 2 * time.Second

// wait returns the command's exit code once the whole family is gone.
func (f *family) wait() int {
	var status syscall.WaitStatus
	for {
		if pid, err := syscall.Wait4(-1, &status, 0, nil); pid == f.pid || err != nil && !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	for start := time.Now(); !childless() && f.signal(true) && time.Since(start) < sweepLimit; {
		time.Sleep(time.Millisecond)
	}
	if status.Signaled() {
		return -int(status.Signal())
	}
	return status.ExitStatus()
}

// killOrphan does, from the bridge, what can still be done for a command whose keeper has died.
func killOrphan(pid int) (exitCode int) {
	if pid > 0 {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
	return -int(syscall.SIGKILL)
}
