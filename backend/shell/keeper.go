package shell

import (
	"encoding/json"
	"os"
	"strconv"
)

// keeperName is a keeper's first argument. It does not say "deskbridge", so that killing the bridge
// by name leaves the keepers to do their work.
const keeperName = "command-keeper"

// A keeper reads a job and then any number of signals from standard input, passes its standard
// output and error to the command, and writes two reports to the file that its second argument numbers.
type (
	job struct {
		Command string
		Shell   []string // The program and arguments to put before the command; default: the system's shell.
		Dir     string
		Env     []string
		Merge   bool // Standard error goes to standard output.
	}
	signal struct{ Force bool }
	report struct {
		PID      int // In the first.
		Failure  string
		ExitCode int // In the second, which comes once all that the command started is gone.
	}
)

// RunKeeper returns at once, unless this process was started as a keeper. Then it never does.
func RunKeeper() {
	if len(os.Args) != 2 || os.Args[0] != keeperName {
		return
	}
	descriptor, _ := strconv.Atoi(os.Args[1])
	keep(json.NewDecoder(os.Stdin), json.NewEncoder(inheritedFile(descriptor)))
	os.Exit(0)
}

// keep ignores failures to report: they mean that the bridge is gone, which orders shows too.
func keep(orders *json.Decoder, reports *json.Encoder) {
	var order job
	if orders.Decode(&order) != nil {
		return
	}
	stderr := os.Stderr
	if order.Merge {
		stderr = os.Stdout
	}
	family, err := startFamily(order, os.Stdout, stderr)
	if err != nil {
		_ = reports.Encode(report{Failure: err.Error()})
		return
	}
	_ = reports.Encode(report{PID: family.pid})
	go func() {
		for {
			var next signal
			if orders.Decode(&next) != nil {
				family.signal(true)
				return
			}
			family.signal(next.Force)
		}
	}()
	_ = reports.Encode(report{ExitCode: family.wait()})
}
