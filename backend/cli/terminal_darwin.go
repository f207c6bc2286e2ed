package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardTypedInput() {
	const readQueue = 1                                                        // FREAD.
	_ = unix.IoctlSetPointerInt(int(os.Stdin.Fd()), unix.TIOCFLUSH, readQueue) // It fails only once the terminal is gone.
}
