//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// refuseSuspension keeps the terminal from suspending us. A suspended bridge could leave a button
// down or the desktop frozen, and could not be stopped.
func refuseSuspension() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP) // Ignoring it would be passed on to commands.
}

// inForeground reports whether the person both sees what we print and types to us.
func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp() && term.IsTerminal(int(os.Stdout.Fd()))
}
