package platformtest

import (
	"fmt"
	"image"
	"image/color"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deskbridge/platform"
	"deskbridge/platform/atspi"
	"deskbridge/platform/pipewire"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/introspect"
	"github.com/godbus/dbus/v5/prop"
	"github.com/stretchr/testify/require"
)

// Gnome is mutter with PipeWire and GNOME's portal. The person's pointer and keyboard are those of
// mutter's own interface for remote desktops.
type Gnome struct {
	*Wayland
	person  dbus.BusObject
	stream  string
	eyes    *pipewire.Stream
	backend int // The process that shows the portal's dialog.
}

const (
	gnomePortal   = "org.freedesktop.impl.portal.desktop.gnome"
	mutterRemote  = "org.gnome.Mutter.RemoteDesktop"
	mutterCast    = "org.gnome.Mutter.ScreenCast"
	mutterDisplay = "org.gnome.Mutter.DisplayConfig"
)

// NewMutter starts it at a scale and with keyboard layouts such as "de,us", and with no portal yet.
func NewMutter(t testing.TB, scale float64, layouts string) *Gnome {
	t.Helper()
	g := &Gnome{Wayland: newWayland(t, "GNOME")}
	// The desktop's own settings are read from a file, which other programs of the session do not see.
	settings := filepath.Join(g.Home, ".config/glib-2.0/settings/keyfile")
	require.NoError(t, os.MkdirAll(filepath.Dir(settings), 0o700))
	require.NoError(t, os.WriteFile(settings, []byte("[org/gnome/mutter]\nexperimental-features=['scale-monitor-framebuffer']\ncenter-new-windows=true\n"+
		"[org/gnome/desktop/wm/preferences]\naudible-bell=false\n"), 0o600))
	const locale = "org.freedesktop.locale1" // Where mutter alone takes its layouts from.
	_, err := prop.Export(g.Conn, "/org/freedesktop/locale1", prop.Map{locale: {"X11Layout": {Value: layouts}}})
	require.NoError(t, err)
	_, err = g.Conn.RequestName(locale, 0)
	require.NoError(t, err)
	Start(t, g.Command("pipewire"))
	g.awaitFile(g.Home + "/pipewire-0")
	Start(t, g.Command("wireplumber", "--config-file", "policy.conf"))
	Start(t, g.Command("wireplumber", "--config-file", "main.conf"))
	mutter := g.Command("mutter", "--headless", "--wayland", "--no-x11", "--sm-disable", "--virtual-monitor", fmt.Sprintf("%dx%d", ScreenWidth, ScreenHeight))
	mutter.Env = append(slices.Clone(g.Env), "GSETTINGS_BACKEND=keyfile")
	Start(t, mutter)
	g.Env = append(g.Env, "WAYLAND_DISPLAY="+filepath.Base(g.awaitFile(g.Home+"/wayland-?")))
	for _, name := range []string{mutterRemote, mutterCast, mutterDisplay} {
		g.awaitName(name)
	}
	g.setScale(scale)
	g.seatPerson()
	return g
}

// StartPortal starts the real one.
func (g *Gnome) StartPortal() *Gnome {
	t := g.t
	t.Helper()
	backend := g.Command("/usr/libexec/xdg-desktop-portal-gnome")
	Start(t, backend)
	g.backend = backend.Process.Pid
	g.awaitName(gnomePortal)
	Start(t, g.Command("/usr/libexec/xdg-permission-store"))
	g.awaitName("org.freedesktop.impl.portal.PermissionStore")
	Start(t, g.Command("/usr/libexec/xdg-desktop-portal"))
	Eventually(t, "the portal", func() bool {
		devices, _ := g.Conn.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop").GetProperty("org.freedesktop.portal.RemoteDesktop.AvailableDeviceTypes")
		kinds, _ := devices.Value().(uint32)
		return kinds != 0
	})
	return g
}

const virtualMonitor = "Meta-0"

func (g *Gnome) setScale(scale float64) {
	const untilLogout = uint32(1)
	type (
		monitor struct {
			Connector, Mode string
			Properties      map[string]dbus.Variant
		}
		logicalMonitor struct {
			X, Y      int32
			Scale     float64
			Transform uint32
			Primary   bool
			Monitors  []monitor
		}
	)
	config := g.Conn.Object(mutterDisplay, "/org/gnome/Mutter/DisplayConfig")
	wanted := []logicalMonitor{{Scale: scale, Primary: true, Monitors: []monitor{{virtualMonitor, fmt.Sprintf("%dx%d@60.000", ScreenWidth, ScreenHeight), nil}}}}
	state := config.Call(mutterDisplay+".GetCurrentState", 0)
	require.NoError(g.t, state.Err)
	require.NoError(g.t, config.Call(mutterDisplay+".ApplyMonitorsConfig", 0, state.Body[0], untilLogout, wanted, map[string]dbus.Variant{}).Err)
}

// record makes a stream of the screen, and returns PipeWire's node for it once start has been called.
func (g *Gnome) record(options map[string]dbus.Variant, start func(cast dbus.BusObject)) (stream dbus.ObjectPath, node uint32) {
	var cast dbus.ObjectPath
	require.NoError(g.t, g.Conn.Object(mutterCast, "/org/gnome/Mutter/ScreenCast").Call(mutterCast+".CreateSession", 0, options).Store(&cast))
	require.NoError(g.t, g.Conn.Object(mutterCast, cast).Call(mutterCast+".Session.RecordMonitor", 0, virtualMonitor, map[string]dbus.Variant{}).Store(&stream))
	added := make(chan *dbus.Signal, 16)
	g.Conn.Signal(added)
	defer g.Conn.RemoveSignal(added)
	require.NoError(g.t, g.Conn.AddMatchSignal(dbus.WithMatchObjectPath(stream)))
	start(g.Conn.Object(mutterCast, cast))
	Eventually(g.t, "a stream of the screen", func() bool { return len(added) > 0 && dbus.Store((<-added).Body, &node) == nil })
	return stream, node
}

// NewNode returns a new node of PipeWire's that has the screen.
func (g *Gnome) NewNode() uint32 {
	_, node := g.record(nil, func(cast dbus.BusObject) { require.NoError(g.t, cast.Call(mutterCast+".Session.Start", 0).Err) })
	return node
}

func (g *Gnome) seatPerson() {
	var (
		session dbus.ObjectPath
		id      string
	)
	require.NoError(g.t, g.Conn.Object(mutterRemote, "/org/gnome/Mutter/RemoteDesktop").Call(mutterRemote+".CreateSession", 0).Store(&session))
	g.person = g.Conn.Object(mutterRemote, session)
	require.NoError(g.t, g.person.StoreProperty(mutterRemote+".Session.SessionId", &id))
	stream, _ := g.record(map[string]dbus.Variant{"remote-desktop-session-id": dbus.MakeVariant(id)}, func(dbus.BusObject) { g.act("Start") })
	g.stream = string(stream)
	g.Press(KeyShift) // The seat has a keyboard from its first key on.
	g.Point(image.Pt(ScreenWidth-5, ScreenHeight-5))
}

func (g *Gnome) act(method string, arguments ...any) {
	g.t.Helper()
	require.NoError(g.t, g.person.Call(mutterRemote+".Session."+method, 0, arguments...).Err)
}

// Point has the person move the pointer to a pixel.
func (g *Gnome) Point(at image.Point) {
	g.act("NotifyPointerMotionAbsolute", g.stream, float64(at.X), float64(at.Y))
}

// DialPipeWire returns a new connection to it.
func (g *Gnome) DialPipeWire() *os.File {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: g.Home + "/pipewire-0"})
	require.NoError(g.t, err)
	defer conn.Close()
	file, err := conn.File()
	require.NoError(g.t, err)
	g.t.Cleanup(func() { _ = file.Close() })
	return file
}

// Look returns what the person sees.
func (g *Gnome) Look() image.Image {
	g.t.Helper()
	if g.eyes == nil {
		var err error
		g.eyes, err = pipewire.Receive(g.DialPipeWire(), g.NewNode(), pipewire.Listener{Painted: func() {}, Pointer: func(image.Point, bool) {}, Ended: func() {}})
		require.NoError(g.t, err)
		g.t.Cleanup(g.eyes.Close)
	}
	picture := image.NewRGBA(image.Rect(0, 0, ScreenWidth, ScreenHeight))
	require.NoError(g.t, g.eyes.Frame(true, func(pixels platform.Pixels) {
		for y := range ScreenHeight {
			for x, row := 0, pixels.Row(y); x < ScreenWidth; x, row = x+1, row[platform.BytesPerPixel:] {
				picture.SetRGBA(x, y, color.RGBA{row[2], row[1], row[0], 0xff})
			}
		}
	}))
	return picture
}

// KeyShift is the kernel's code of a key that types nothing.
const KeyShift = 42

// Press has the person strike a key.
func (g *Gnome) Press(code uint32) {
	g.act("NotifyKeyboardKeycode", code, true)
	g.act("NotifyKeyboardKeycode", code, false)
}

// The controls of the portal's dialog.
const (
	AllowInteraction = "Allow remote interaction"
	Share            = "Share"
	Cancel           = "Cancel"
)

// Answer waits for the portal's dialog, and presses its controls in turn. The session must have been entered.
func (g *Gnome) Answer(controls ...string) {
	g.t.Helper()
	var elements atspi.Driver
	defer elements.Close()
	for _, control := range controls {
		Eventually(g.t, "the portal's dialog to offer "+control, func() bool {
			windows := elements.Windows()
			index := slices.IndexFunc(windows, func(w platform.Window) bool { return w.PID == g.backend })
			if index < 0 {
				return false
			}
			tree, _ := elements.ReadTree(g.t.Context(), windows[index], nil, "")
			found := slices.IndexFunc(tree.Elements, func(e platform.Element) bool {
				return strings.HasSuffix(e.Name, control) && (e.Role == platform.RoleButton || e.Role == platform.RoleCheckBox) && e.Enabled
			})
			return found >= 0 && elements.Perform(g.t.Context(), tree.Elements[found].ID, platform.ActionPress) == nil
		})
	}
}

// EndSharing ends the portal's session from the desktop's side. Mutter alone has no top bar to do that from.
func (g *Gnome) EndSharing() {
	g.t.Helper()
	path := dbus.ObjectPath("/org/freedesktop/portal/desktop/session")
	for range 2 { // The caller, and then its one session.
		node, err := introspect.Call(g.Conn.Object(gnomePortal, path))
		require.NoError(g.t, err)
		require.Len(g.t, node.Children, 1)
		path += dbus.ObjectPath("/" + node.Children[0].Name)
	}
	require.NoError(g.t, g.Conn.Object(gnomePortal, path).Call("org.freedesktop.impl.portal.Session.Close", 0).Err)
}
