//go:build linux

package x11

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// will holds the requests that undo what an action has left down or lent. The X server undoes
// neither when a client dies, so a waiting shell sends them on our own connection if we do.
//
// It is a precaution: where it cannot be made, recoverInput does the same at the next start.
type will struct {
	requests *os.File // In memory. Nil until something has been added.
	size     int64
	executor *exec.Cmd
	alive    *os.File // The executor's input, which ends when we do.
}

// The executor lingers, because the server drops what it has not yet read from a closed connection.
const executorScript = `trap '' HUP INT TERM; read -r _ || { cat <&4 >&3 && sleep 2; }`

// add is called before the requests that these undo are sent.
func (w *will) add(s *socket, requests []byte) {
	if w.requests == nil && w.open(s) != nil {
		return
	}
	if written, err := w.requests.WriteAt(requests, w.size); err == nil {
		w.size += int64(written)
	}
}

// clear is called once everything has been undone.
func (w *will) clear() {
	if w.size > 0 && w.requests.Truncate(0) == nil {
		w.size = 0
	}
}

func (w *will) open(s *socket) error {
	connection, err := s.duplicate()
	if err != nil {
		return err
	}
	defer connection.Close()
	input, alive, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	descriptor, err := unix.MemfdCreate("will", unix.MFD_CLOEXEC)
	if err != nil {
		return errors.Join(err, alive.Close())
	}
	requests := os.NewFile(uintptr(descriptor), "will")
	executor := exec.Command("/bin/sh", "-c", executorScript)
	executor.Stdin, executor.ExtraFiles, executor.Dir = input, []*os.File{connection, requests}, "/"
	executor.Env, executor.SysProcAttr = []string{"PATH=" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setsid: true}
	if err := executor.Start(); err != nil {
		return errors.Join(err, alive.Close(), requests.Close())
	}
	*w = will{requests: requests, executor: executor, alive: alive}
	return nil
}

// duplicate returns the connection as a file. That of net.UnixConn.File would make both blocking
// when it is passed to a process.
func (s *socket) duplicate() (*os.File, error) {
	raw, err := s.conn.(syscall.Conn).SyscallConn() //nolint:forcetypeassert // It is a Unix socket.
	if err != nil {
		return nil, err
	}
	var (
		copied  int
		failure error
	)
	err = raw.Control(func(descriptor uintptr) { copied, failure = unix.FcntlInt(descriptor, unix.F_DUPFD_CLOEXEC, 0) })
	if err := errors.Join(err, failure); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "display"), nil
}

// dismiss ends the executor with nothing sent.
func (w *will) dismiss() {
	if w.requests != nil {
		_ = errors.Join(w.executor.Process.Kill(), w.executor.Wait(), w.alive.Close(), w.requests.Close())
		*w = will{}
	}
}
