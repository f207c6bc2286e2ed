//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// refuseSuspension swallows Ctrl+Z. A suspended bridge could leave a button down or the desktop
// frozen, and could not be stopped. Ignoring the signal instead would pass that on to children.
func refuseSuspension() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP)
}
