package platformtest

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"deskbridge/platform/pad"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"
)

// Wayland is a private Wayland desktop, with no display hardware. Session.Person and OpenPad are for X11 only.
type Wayland struct {
	*Session
	Conn *dbus.Conn // To the session bus.
}

func newWayland(t testing.TB, desktop string) *Wayland {
	t.Helper()
	w := &Wayland{Session: newSession(t, "XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP="+desktop, "GSK_RENDERER=cairo")}
	var err error
	w.Conn, err = dbus.Connect(w.Bus)
	require.NoError(t, err)
	t.Cleanup(func() { _ = w.Conn.Close() })
	w.awaitName("org.a11y.Bus")
	return w
}

func (w *Wayland) awaitName(name string) {
	w.t.Helper()
	Eventually(w.t, name, func() bool { return w.Conn.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, name).Err == nil })
}

func (w *Wayland) awaitFile(pattern string) (found string) {
	w.t.Helper()
	Eventually(w.t, pattern, func() bool {
		matches, _ := filepath.Glob(pattern)
		found = strings.Join(matches, "")
		return found != ""
	})
	return found
}

// NewSway starts sway, with more lines of configuration.
func NewSway(t testing.TB, configuration ...string) *Wayland {
	t.Helper()
	const nobody = 65534
	w, folder := newWayland(t, "sway"), ShortTempDir(t)
	file := filepath.Join(folder, "config")
	screen := fmt.Sprintf("output HEADLESS-1 mode %dx%d", ScreenWidth, ScreenHeight)
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(append([]string{screen, "xwayland disable", "swaybg_command -"}, configuration...), "\n")), 0o644))
	sway := w.Command("sway", "--config", file)
	sway.Dir, sway.Env = folder, []string{"HOME=" + folder, "XDG_RUNTIME_DIR=" + folder, "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"}
	if os.Getuid() == 0 { // Sway refuses to run as root.
		require.NoError(t, os.Chown(folder, nobody, nobody))
		sway.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	Start(t, sway)
	w.Env = append(w.Env, "SWAYSOCK="+w.awaitFile(folder+"/sway-ipc.*"), "WAYLAND_DISPLAY="+w.awaitFile(folder+"/wayland-?"))
	Eventually(t, "sway to answer", func() bool { return w.Command("swaymsg", "nop").Run() == nil })
	return w
}

// Enter makes the session this process's own, for the rest of the test.
func (s *Session) Enter() {
	for _, setting := range s.Env {
		name, value, _ := strings.Cut(setting, "=")
		s.t.Setenv(name, value)
	}
}

// FillScreen starts a pad that fills the display. It does not wait for it.
func (w *Wayland) FillScreen(class string) *Pad {
	w.t.Helper()
	return w.startPad(pad.Options{Class: class, Area: image.Rectangle{}})
}
