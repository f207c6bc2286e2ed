package action

import (
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"deskbridge/backend/visible"
)

// Execute starts a shell command.
type Execute struct {
	Command           string  `json:"command" max:"8192"`
	Dir               string  `json:"cwd,omitempty" max:"4096" doc:"Absolute. Default: the home folder"`
	WaitSeconds       int     `json:"waitSeconds,omitempty" min:"1" max:"60" doc:"Then go on under a handle. Without it, the command is killed at the time limit"`
	SeparateStderr    bool    `json:"separateStderr,omitempty"`
	MaxRuntimeSeconds float64 `json:"maxRuntimeSeconds,omitempty" min:"0.001" max:"31536000"`
}

// Whether the folder exists is not checked here, or a caller could probe for folders unasked.
func (e Execute) validate() error {
	switch {
	case strings.TrimFunc(e.Command, visible.IsBlank) == "":
		return Errorf(Invalid, "The command is blank.")
	case strings.ContainsRune(e.Command+e.Dir, 0):
		return Errorf(Invalid, "The command and its folder cannot hold a NUL character.")
	case e.Dir != "" && !filepath.IsAbs(e.Dir):
		return Errorf(Invalid, "The folder to run in must be an absolute path.")
	case padded(e.Command) || padded(e.Dir):
		return Errorf(Invalid, "The command or its folder is padded in a way that could hide part of it from the person: "+
			"over %d blank characters, %d blank lines or %d combining marks in a row. Write it more compactly.", maxBlanks, maxLineFeeds-1, maxMarks)
	}
	return nil
}

// The longest runs that a command may have.
const (
	maxBlanks    = 64
	maxLineFeeds = 3 // Within one run of blanks.
	maxMarks     = 8
)

func padded(text string) bool {
	var blanks, lineFeeds, marks int
	for _, r := range text {
		if blanks++; !visible.IsBlank(r) {
			blanks, lineFeeds = 0, 0
		} else if r == '\n' {
			lineFeeds++
		}
		if marks++; !unicode.IsMark(r) {
			marks = 0
		}
		if blanks > maxBlanks || lineFeeds > maxLineFeeds || marks > maxMarks {
			return true
		}
	}
	return false
}

// Check reads a command's output. Without an offset, a running command gives its newest.
type Check struct {
	Handle       string `json:"handle"`
	Offset       *int   `json:"offset,omitempty" min:"0"`
	StderrOffset *int   `json:"stderrOffset,omitempty" min:"0"`
}

// Kill ends a command, named by its handle or by the request that asked for it.
type Kill struct {
	Handle  string `json:"handle,omitempty"`
	Request string `json:"requestId,omitempty"`
	Force   bool   `json:"force,omitempty"`
}

func (k Kill) validate() error {
	if (k.Handle == "") == (k.Request == "") {
		return Errorf(Invalid, "Name the command by its handle or by its request id, and not by both.")
	}
	return nil
}

// CommandState is how far a shell command has come.
type CommandState string

// The states of a command.
const (
	Running  CommandState = "running"
	Finished CommandState = "completed"
	Killed   CommandState = "killed" // It ended after we had signalled it.
	NoSuch   CommandState = "not_found"
)

// Handle describes a command that has been started.
type Handle struct {
	ID      string
	Owner   string
	Request string
	Command string
	State   CommandState
	Elapsed time.Duration
	Inline  bool // The request that started it is still waiting for it.
}

// Output is what a command has printed so far.
type Output struct {
	Handle   string
	State    CommandState
	ExitCode int  // Once it has ended; minus the number of a signal that ended it.
	Limited  bool // It has a maximum runtime.
	TimedOut bool
	Stdout   Stream
	Stderr   *Stream // Nil when merged into Stdout.

	// Forget drops the handle. A door calls it once it can hand over all of an ended command's output.
	Forget func()
}

// Stream is the part of one output stream that was asked for: from Start to its end so far.
type Stream struct {
	Text   []byte // Valid UTF-8; not to be changed.
	Start  int
	Newest bool // If not all of it can be shown, its end matters most.
	Capped bool // The command printed more than is kept.
}
