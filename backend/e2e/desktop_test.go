//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"sync"

	"deskbridge/platform/platformtest"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
	"github.com/stretchr/testify/require"
)

// own puts a stand-in for one of a desktop's services on the session bus.
func (c *computer) own(name string, path dbus.ObjectPath, service any) *dbus.Conn {
	bus, err := dbus.Connect(c.session.Bus)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = bus.Close() })
	require.NoError(c.t, bus.Export(service, path, name))
	_, err = bus.RequestName(name, 0)
	require.NoError(c.t, err)
	return bus
}

// notifications keeps what is on show, each as its title and body.
type notifications struct {
	mu    sync.Mutex
	shown []string
}

func (c *computer) showNotifications() *notifications {
	n := &notifications{}
	c.own("org.freedesktop.Notifications", "/org/freedesktop/Notifications", n)
	return n
}

func (*notifications) GetCapabilities() ([]string, *dbus.Error) { return []string{"body-markup"}, nil }

func (n *notifications) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.shown = append(n.shown, title+": "+body)
	return uint32(len(n.shown)), nil
}

func (n *notifications) CloseNotification(id uint32) *dbus.Error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.shown[id-1] = ""
	return nil
}

func (n *notifications) list() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(append([]string{}, n.shown...), func(text string) bool { return text == "" })
}

// panel is a tray, which reads and operates an icon's menu as a real one does.
type panel struct {
	*computer
	bus   *dbus.Conn
	owner func() string
	added chan string
}

func (c *computer) showTray() *panel {
	const name = "org.kde.StatusNotifierWatcher"
	p := &panel{computer: c, added: make(chan string, 8)}
	p.bus, p.owner = c.own(name, "/StatusNotifierWatcher", p), sync.OnceValue(func() string { return <-p.added })
	_, err := prop.Export(p.bus, "/StatusNotifierWatcher", prop.Map{name: {"IsStatusNotifierHostRegistered": {Value: true}}})
	require.NoError(c.t, err)
	return p
}

func (p *panel) RegisterStatusNotifierItem(sender dbus.Sender, _ string) *dbus.Error {
	p.added <- string(sender)
	return nil
}

// items returns the id of each entry of the menu by its label.
func (p *panel) items() map[string]int32 {
	var (
		revision uint32
		layout   struct {
			ID         int32
			Properties map[string]dbus.Variant
			Children   []dbus.Variant
		}
	)
	require.NoError(p.t, p.menu().Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &layout))
	items := map[string]int32{}
	for _, child := range layout.Children {
		item := child.Value().([]any)
		items[fmt.Sprint(item[1].(map[string]dbus.Variant)["label"].Value())] = item[0].(int32)
	}
	return items
}

func (p *panel) menu() dbus.BusObject { return p.bus.Object(p.owner(), "/StatusNotifierItem/menu") }

func (p *panel) says(label string) {
	p.t.Helper()
	platformtest.Eventually(p.t, "the tray to say "+label, func() bool { return p.items()[label] != 0 })
}

func (p *panel) choose(label string) {
	p.t.Helper()
	p.chooser(label)()
}

func (p *panel) chooser(label string) (choose func()) {
	p.t.Helper()
	p.says(label)
	item := p.items()[label]
	return func() {
		p.menu().Call("com.canonical.dbusmenu.Event", 0, item, "clicked", dbus.MakeVariant(""), uint32(0)) // Quit may not answer.
	}
}
