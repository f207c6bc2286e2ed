package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardTypedInput() {
	_ = unix.IoctlSetInt(int(os.Stdin.Fd()), unix.TCFLSH, unix.TCIFLUSH) // It fails only once the terminal is gone.
}
