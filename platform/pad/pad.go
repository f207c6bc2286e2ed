// Package pad is a window that tells what really reached it, for the driver contract and the tests.
// A program shows it by calling [Main]; [Listen] follows that program's output.
//
// From the top it has a Title field, a Password field that holds [Secret], a Save button, and a
// white Body of several lines, which has the focus. With a colour it is a plain window instead.
package pad

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Secret is in the Password field.
const Secret = "swordfish"

// Options describe a pad.
type Options struct {
	Class  string          // Its title, and its class where windows have one.
	Area   image.Rectangle // Where it goes, give or take its frame. On Linux, an empty one fills the display that starts there.
	Colour string          // Empty, or "#rrggbb"; on Linux, any CSS background.
}

// Arguments returns what Main reads.
func (o Options) Arguments() []string {
	arguments := []string{o.Class}
	for _, number := range []int{o.Area.Min.X, o.Area.Min.Y, o.Area.Dx(), o.Area.Dy()} {
		arguments = append(arguments, strconv.Itoa(number))
	}
	return append(arguments, o.Colour)
}

// Main shows a pad until it is closed. Call it from the main goroutine of a program of its own.
func Main(arguments []string) error {
	var (
		o          Options
		at, extent image.Point
	)
	arguments = append(arguments, "")
	if _, err := fmt.Sscan(strings.Join(arguments[:min(5, len(arguments))], " "), &o.Class, &at.X, &at.Y, &extent.X, &extent.Y); err != nil {
		return errors.New("a pad takes CLASS X Y WIDTH HEIGHT [COLOUR]")
	}
	o.Area, o.Colour = image.Rectangle{at, at.Add(extent)}, arguments[5]
	return show(o)
}

// The pad prints a line for each thing that happens to it. Points are of the whole desktop.

// reportButton takes "press" or "release", and 1 for the left button, 2 for the middle and 3 for the right.
func reportButton(what string, button int, at image.Point) {
	fmt.Printf("event %s %d at %d,%d\n", what, button, at.X, at.Y)
}

// reportEvent takes "save", "double", or "scroll" and a direction for each step of the wheel.
func reportEvent(what string) { fmt.Println("event", what) }

// reportKey is for keys other than modifiers. The shortcut modifier is called ctrl on every system.
func reportKey(shortcut, shift bool, name string) {
	fmt.Printf("key %s%s%s\n", map[bool]string{true: "ctrl+"}[shortcut], map[bool]string{true: "shift+"}[shift], name)
}

// reportText takes "title" or "body", and all of that field's text; or "hover", and a point.
func reportText(field, text string) {
	fmt.Println(field, base64.StdEncoding.EncodeToString([]byte(text)))
}

// Log is what a pad has reported so far.
type Log struct {
	mu           sync.Mutex
	texts        map[string]string
	events, keys []string
}

// Listen follows a pad's output until it ends.
func Listen(output io.Reader) *Log {
	l := &Log{texts: map[string]string{}}
	go func() {
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, 1<<24); lines.Scan(); {
			l.note(lines.Text())
		}
	}()
	return l
}

func (l *Log) note(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch kind, rest, _ := strings.Cut(line, " "); kind {
	case "event":
		l.events = append(l.events, rest)
	case "key":
		l.keys = append(l.keys, rest)
	default:
		text, _ := base64.StdEncoding.DecodeString(rest)
		l.texts[kind] = string(text)
	}
}

// Body returns the text of the editor.
func (l *Log) Body() string { return l.text("body") }

// Title returns the text of the Title field.
func (l *Log) Title() string { return l.text("title") }

// Hover returns where the pointer last was over it, as image.Point prints that. Only the Linux pad tells.
func (l *Log) Hover() string { return l.text("hover") }

func (l *Log) text(field string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.texts[field]
}

// Events returns what the pointer did so far, such as "press 1 at 300,400", "double" or "scroll down".
func (l *Log) Events() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

// Keys returns the keys pressed so far, such as "ctrl+a" or "Left".
func (l *Log) Keys() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.keys)
}
