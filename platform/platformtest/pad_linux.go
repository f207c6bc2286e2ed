package platformtest

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

//go:embed testdata/pad.c
var padSource string

// PadProgram compiles the pad, unless an earlier test run has, and returns its path.
var PadProgram = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	program := filepath.Join(cache, "deskbridge", "tools", fmt.Sprintf("pad-%.6x", sha256.Sum256([]byte(padSource))))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	const script = `mkdir -p "${1%/*}" && cc -x c - -o "$1.$$" $(pkg-config --cflags --libs gtk+-3.0) && mv "$1.$$" "$1"`
	compile := exec.Command("sh", "-c", script, "sh", program)
	compile.Stdin = strings.NewReader(padSource)
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile the pad: %w: %s", err, output)
	}
	return program, nil
})

// Pad is a GTK editor that tells what really reached it. From the top it has a Title field, a
// Password field, a Save button and a white Body, which has the focus.
type Pad struct {
	Process *os.Process
	Window  string // Its id, for xdotool.

	mu           sync.Mutex
	texts        map[string]string
	events, keys []string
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
	program, err := PadProgram()
	require.NoError(s.t, err)
	arguments := []string{class}
	for _, number := range []int{area.Min.X, area.Min.Y, area.Dx(), area.Dy()} {
		arguments = append(arguments, strconv.Itoa(number))
	}
	command := s.Command(program, append(arguments, colour...)...)
	output, err := command.StdoutPipe()
	require.NoError(s.t, err)
	Start(s.t, command)
	pad := &Pad{Process: command.Process, texts: map[string]string{}}
	go pad.listen(bufio.NewScanner(output))
	pad.Window = strings.TrimSpace(s.Run("xdotool", "search", "--sync", "--all", "--onlyvisible", "--pid", strconv.Itoa(pad.Process.Pid), "--class", class))
	s.Person("windowactivate", "--sync", pad.Window)
	return pad
}

func (p *Pad) listen(lines *bufio.Scanner) {
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		kind, rest, _ := strings.Cut(lines.Text(), " ")
		p.mu.Lock()
		switch kind {
		case "event":
			p.events = append(p.events, rest)
		case "key":
			p.keys = append(p.keys, rest)
		default:
			text, _ := base64.StdEncoding.DecodeString(rest)
			p.texts[kind] = string(text)
		}
		p.mu.Unlock()
	}
}

// Body returns the text of the editor.
func (p *Pad) Body() string { return p.text("body") }

// Title returns the text of the Title field.
func (p *Pad) Title() string { return p.text("title") }

func (p *Pad) text(field string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.texts[field]
}

// Events returns what the pointer did so far, such as "press 1 at 300,400", "double" or "scroll down".
func (p *Pad) Events() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.events)
}

// Keys returns the keys pressed so far, such as "ctrl+a" or "Left".
func (p *Pad) Keys() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.keys)
}
