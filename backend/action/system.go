package action

import (
	"image"
	"time"

	"deskbridge/platform"
)

// Info tells a caller where it stands.
type Info struct {
	Desktop   *Desktop // Nil when the caller may see no app, or there is no display.
	Apps      []string
	Clipboard bool
	Browser   BrowserMode
	Paused    bool
	Latched   bool      // The corner has stopped control.
	Control   bool      // The caller's lease is live.
	LeaseEnd  time.Time // Of the caller's last lease, live or not; zero if it had none.
	Roots     []Root
	Shell     ShellInfo
}

// ShellInfo tells a caller about the shell, and its own commands.
type ShellInfo struct {
	Name            string // What runs commands; empty when the caller may run none.
	Pending         bool   // Some caller's command waits for the person.
	AutoApproveLeft time.Duration
	UntilStopped    bool // Auto-approval has no time limit.
	Handles         []Handle
}

// Desktop describes the graphical session.
type Desktop struct {
	Displays []platform.Display // The primary one first.
	Pointer  image.Point
	Limits   platform.Limits
}

// Request names an earlier request of the same caller. The door that journaled it answers.
type Request struct {
	ID string `json:"requestId"`
}

// Process is a running process.
type Process struct {
	PID    int    `json:"pid"`
	Parent int    `json:"parent"`
	Name   string `json:"name"`
}

// Clipping is the text on the clipboard.
type Clipping struct {
	Text      string `json:"text"`
	Truncated bool   `json:"truncated"`
}

// Copy puts text on the clipboard.
type Copy struct {
	Text string `json:"text" min:"0" max:"32768"`
}

// Notice is a notification.
type Notice struct {
	Title   string `json:"title,omitempty" max:"100"`
	Message string `json:"message" max:"500"`
}
