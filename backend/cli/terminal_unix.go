//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// refuseSuspension keeps the terminal from suspending us. A suspended bridge could leave a button
// down or the desktop frozen, and could not be stopped.
func refuseSuspension() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP) // Ignoring it would be passed on to commands.
}

// inForeground reports whether what the person types comes to us.
func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
