//go:build linux

package e2e

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
	"deskbridge/platform/platformtest"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"
)

// compositor is a computer with a Wayland session, which the test's own process has entered. So its tests do not run in parallel.
type compositor struct {
	*computer
	*platformtest.Wayland
	gnome    *platformtest.Gnome // Nil under sway.
	elements atspi.Driver        // As the person's screen reader.
}

func newCompositor(t testing.TB, name string, scale float64) *compositor {
	c := newCompositorWithoutPortal(t, name, scale)
	if c.gnome != nil {
		c.gnome.StartPortal()
	}
	return c
}

func newCompositorWithoutPortal(t testing.TB, name string, scale float64) *compositor {
	require.NoError(t, buildApp())
	_, err := platformtest.PadProgram()
	require.NoError(t, err)
	c := &compositor{computer: newHeadless(t)}
	if name == "sway" {
		c.Wayland = platformtest.NewSway(t, "output HEADLESS-1 scale "+encode(scale), "for_window [app_id=deskbridge-app] floating enable", "focus_follows_mouse no")
	} else {
		c.gnome = platformtest.NewMutter(t, scale, "us")
		c.Wayland = c.gnome.Wayland
	}
	c.session, c.env, c.home = c.Session, c.Env, c.Home
	c.Enter()
	t.Cleanup(c.elements.Close)
	return c
}

func underEachCompositor(t *testing.T, scale float64, test func(*testing.T, *compositor)) {
	for _, name := range []string{"sway", "mutter"} {
		t.Run(name, func(t *testing.T) { test(t, newCompositor(t, name, scale)) })
	}
}

// allowSharing answers the portal's dialog, where there is one.
func (c *compositor) allowSharing(s *script) *script {
	if c.gnome != nil {
		c.gnome.Answer(platformtest.AllowInteraction, platformtest.Share)
		platformtest.Eventually(s.t, "the screen to be shared", func() bool { return !strings.Contains(s.ok("system.info", nil).Get("limits").Raw, "dialog") })
	}
	return s
}

// refusal returns the code and the message of a command that must be refused.
func (s *script) refusal(name string, args object) string {
	s.t.Helper()
	reply := s.command(name, args)
	require.False(s.t, reply.Get("ok").Bool(), "%s: %.600s", name, reply.Raw)
	return reply.Get("error.code").Str + ": " + reply.Get("error.message").Str
}

// awaitFocus waits until the program of a class says that it has the focus.
func (c *compositor) awaitFocus(class string) {
	c.t.Helper()
	platformtest.Eventually(c.t, class+" to have the focus", func() bool {
		windows := c.elements.Windows()
		return slices.ContainsFunc(windows, func(w platform.Window) bool { return w.Class == class && w.Focused })
	})
}

// fillScreen opens a pad over the whole display, and waits until the caller sees it.
func (c *compositor) fillScreen(s *script) *platformtest.Pad {
	pad := c.FillScreen(platformtest.PadClass)
	c.awaitFocus(platformtest.PadClass)
	platformtest.Eventually(s.t, "the pad to fill the screen", func() bool {
		picture := s.picture()
		return !slices.ContainsFunc([]int{0, platformtest.ScreenWidth / 2, platformtest.ScreenWidth - 1}, func(x int) bool { return colourAt(picture, x, 600) != "white" })
	})
	return pad
}

func (s *script) picture() image.Image {
	s.t.Helper()
	seen := s.ok("screen.capture", object{"app": screen})
	require.Empty(s.t, seen.Get("warning").Str)
	return decodePicture(s.t, seen.Get("image"))
}

// openWindow starts the real window. Only what reads it works here, and press.
func (c *compositor) openWindow() *page {
	t := c.t
	p := &page{process: c.prepare("deskbridge-app"), session: c.Session}
	p.exited = platformtest.Start(t, p.Cmd)
	var (
		address string
		err     error
	)
	require.NoError(t, c.Conn.Object("org.a11y.Bus", "/org/a11y/bus").Call("org.a11y.Bus.GetAddress", 0).Store(&address))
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

// press operates a button of the window as a screen reader does.
func (c *compositor) press(name string) {
	t := c.t
	t.Helper()
	platformtest.Eventually(t, "the button "+name, func() bool {
		windows := c.elements.Windows()
		for _, window := range slices.DeleteFunc(windows, func(w platform.Window) bool { return w.Class != "deskbridge-app" }) {
			tree, _ := c.elements.ReadTree(t.Context(), window, nil, "")
			for _, e := range tree.Elements {
				if (e.Name == name || strings.HasPrefix(name, "It runs") && strings.HasPrefix(e.Name, name)) && e.Enabled && slices.Contains([]platform.Role{platform.RoleButton, platform.RoleCheckBox}, e.Role) {
					return c.elements.Perform(t.Context(), e.ID, platform.ActionPress) == nil
				}
			}
		}
		return false
	})
}

// openNote starts an editor on a file, and returns a function that reads that file.
func (c *compositor) openNote() (read func() string) {
	file := filepath.Join(c.home, "note.txt")
	require.NoError(c.t, os.WriteFile(file, []byte("Shopping list\n"), 0o600))
	platformtest.Start(c.t, c.Command("mousepad", file))
	c.awaitFocus("mousepad")
	return func() string {
		text, _ := os.ReadFile(file)
		return string(text)
	}
}
