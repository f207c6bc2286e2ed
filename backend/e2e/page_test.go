//go:build linux

package e2e

import (
	"cmp"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"
)

var buildApp = sync.OnceValue(func() error {
	if _, err := os.Stat("../../frontend/dist/index.html"); err != nil {
		return fmt.Errorf("the page is not built; run build/task test: %w", err)
	}
	_, err := inRepository("go", "build", "-tags", "desktop,production,webkit2_41", "-o", filepath.Join(programs, "deskbridge-app"), ".")
	return err
})

// page is the real window. It is read through the accessibility bus, and used with the pointer and
// keyboard, as a person with a screen reader would.
type page struct {
	*process
	session *platformtest.Session
	bus     *dbus.Conn
	window  string
}

func (c *computer) openWindow() *page {
	p := c.startApp()
	platformtest.Eventually(c.t, "the window", p.visible)
	c.session.Person("windowmove", "--sync", p.window, "1200", "100")
	return p
}

func (p *page) visible() bool {
	found, _ := p.session.Command("xdotool", "search", "--onlyvisible", "--name", "^Deskbridge$").Output()
	p.window = cmp.Or(strings.TrimSpace(string(found)), p.window)
	return len(found) > 0
}

func (c *computer) startApp(flags ...string) *page {
	t := c.t
	require.NoError(t, buildApp())
	p := &page{process: c.prepare("deskbridge-app", flags...), session: c.session}
	p.exited = platformtest.Start(t, p.Cmd)
	address := strings.Split(c.session.Run("xprop", "-root", "AT_SPI_BUS"), `"`)[1]
	var err error
	p.bus, err = dbus.Connect(address)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("The window shows:", p.text())
		}
		_ = p.bus.Close()
	})
	return p
}

type accessible struct {
	Owner string
	Path  dbus.ObjectPath
}

// widget is one thing on the page.
type widget struct {
	name, text string
	usable     bool // Enabled, and able to take the focus.
	bounds     image.Rectangle
	node       accessible
}

func (p *page) widgets() []widget {
	var found []widget
	var visit func(node accessible, depth int)
	visit = func(node accessible, depth int) {
		const prefix, enabled, focusable = "org.a11y.atspi.", 1 << 8, 1 << 11
		var (
			w          = widget{node: node}
			children   int
			states     []uint32
			interfaces []string
			box        struct{ X, Y, Width, Height int32 }
		)
		// A node that vanishes meanwhile stays empty.
		remote := p.bus.Object(node.Owner, node.Path)
		_ = remote.StoreProperty(prefix+"Accessible.Name", &w.name)
		if depth == 1 && w.name != "deskbridge-app" {
			return
		}
		_ = remote.StoreProperty(prefix+"Accessible.ChildCount", &children)
		if remote.Call(prefix+"Accessible.GetInterfaces", 0).Store(&interfaces) == nil && slices.Contains(interfaces, prefix+"Text") {
			_ = remote.Call(prefix+"Text.GetText", 0, 0, -1).Store(&w.text)
		}
		_ = remote.Call(prefix+"Accessible.GetState", 0).Store(&states)
		if w.usable = len(states) > 0 && states[0]&(enabled|focusable) == enabled|focusable; w.usable {
			_ = remote.Call(prefix+"Component.GetExtents", 0, uint32(0)).Store(&box)
			w.bounds = image.Rect(0, 0, int(box.Width), int(box.Height)).Add(image.Pt(int(box.X), int(box.Y)))
		}
		found = append(found, w)
		for i := range children {
			var child accessible
			if remote.Call(prefix+"Accessible.GetChildAtIndex", 0, i).Store(&child) == nil {
				visit(child, depth+1)
			}
		}
	}
	visit(accessible{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}, 0)
	return found
}

func (p *page) text() string {
	var text strings.Builder
	for _, w := range p.widgets() {
		fmt.Fprintln(&text, w.name, w.text)
	}
	return text.String()
}

func (p *page) shows(text string) {
	p.t.Helper()
	platformtest.Eventually(p.t, "the window to show "+text, func() bool { return strings.Contains(p.text(), text) })
}

func usableAs(name string) func(widget) bool {
	return func(w widget) bool {
		// A large button is named by its first line.
		return w.usable && (strings.TrimSpace(w.name) == name || strings.HasPrefix(name, "It runs") && strings.HasPrefix(w.name, name))
	}
}

func (p *page) offers(name string) bool { return slices.ContainsFunc(p.widgets(), usableAs(name)) }

// find waits for an enabled control of that name, and returns its centre.
func (p *page) find(name string) (centre image.Point) {
	p.t.Helper()
	platformtest.Eventually(p.t, "the control "+name, func() bool {
		widgets := p.widgets()
		index := slices.IndexFunc(widgets, usableAs(name))
		if index < 0 {
			return false
		}
		last := centre
		centre = widgets[index].bounds.Min.Add(widgets[index].bounds.Max).Div(2)
		return centre == last // It has stopped moving.
	})
	return centre
}

// clickGap keeps two clicks on one spot from being a double click.
const clickGap = "0.45"

func (p *page) click(name string) {
	p.t.Helper()
	at := p.find(name)
	p.session.Person("mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1", "sleep", clickGap)
}

// fill types over a field's text.
func (p *page) fill(name, text string) {
	p.t.Helper()
	p.click(name)
	p.session.Person("key", "ctrl+a", "type", "--delay", "4", "--", text)
}

// photograph saves a picture of the window if DESKBRIDGE_PICTURES names a folder.
func (p *page) photograph(t *testing.T, name string) {
	if folder := os.Getenv("DESKBRIDGE_PICTURES"); folder != "" {
		require.NoError(t, os.MkdirAll(folder, 0o755))
		p.session.Run("import", "-window", p.window, filepath.Join(folder, "window-"+name+".png"))
	}
}
