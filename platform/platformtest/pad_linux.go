package platformtest

import (
	"crypto/sha256"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"deskbridge/platform/pad"

	"github.com/stretchr/testify/require"
)

// PadProgram builds the pad, and returns its path.
var PadProgram = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	_, source, _, _ := runtime.Caller(0) // Each checkout has its own, since their tests may run at once.
	program := filepath.Join(cache, "deskbridge", "tools", fmt.Sprintf("%.4x", sha256.Sum256([]byte(source))), "pad")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "deskbridge/platform/pad/cmd").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the pad: %w: %s", err, output)
	}
	return program, nil
})

// Pad is a pad on a session's screen.
type Pad struct {
	*pad.Log
	Process *os.Process
	Window  string // Its id, for xdotool.
}

// PadArea is where OpenPad puts the pad's frame.
var PadArea = image.Rect(200, 100, 1100, 800)

// PadClass is the window class that OpenPad uses.
const PadClass = "test.deskbridge.Pad"

// OpenPad starts a pad and gives it the focus.
func (s *Session) OpenPad() *Pad {
	s.t.Helper()
	return s.OpenWindow(PadClass, PadArea)
}

// OpenWindow starts a pad under another class, or with a CSS colour a plain window, and gives it the focus.
func (s *Session) OpenWindow(class string, area image.Rectangle, colour ...string) *Pad {
	s.t.Helper()
	p := s.startPad(pad.Options{Class: class, Area: area, Colour: strings.Join(colour, "")})
	p.Window = strings.TrimSpace(s.Run("xdotool", "search", "--sync", "--all", "--onlyvisible", "--pid", strconv.Itoa(p.Process.Pid), "--class", class))
	s.Person("windowactivate", "--sync", p.Window)
	return p
}

func (s *Session) startPad(options pad.Options) *Pad {
	s.t.Helper()
	program, err := PadProgram()
	require.NoError(s.t, err)
	command := s.Command(program, options.Arguments()...)
	output, err := command.StdoutPipe()
	require.NoError(s.t, err)
	Start(s.t, command)
	return &Pad{Log: pad.Listen(output), Process: command.Process}
}
