package cli

import (
	"os"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// refuseSuspension does nothing: a Windows console cannot suspend its program.
func refuseSuspension() {}

// inForeground reports whether the person both sees what we print and types to us.
func inForeground() bool { return interactive() && term.IsTerminal(int(os.Stdout.Fd())) }

func discardTypedInput() {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(os.Stdin.Fd())) // It fails only once the console is gone.
}
