package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// refuseSuspension does nothing: a Windows console cannot suspend its program.
func refuseSuspension() {}

// inForeground reports whether what the person types comes to us.
func inForeground() bool { return interactive() }

func discardTypedInput() {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(os.Stdin.Fd())) // It fails only once the console is gone.
}
