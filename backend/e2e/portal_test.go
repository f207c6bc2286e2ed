//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const portalName, portalPath = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"

type portalOptions = map[string]dbus.Variant

// newerPortal stands in for one that has restore tokens and shortcuts, which Debian 12's for GNOME lacks. It allows everything at once.
type newerPortal struct {
	bus *dbus.Conn

	mu       sync.Mutex
	restored []string // The token that each session came with.
}

const remoteSession = portalPath + "/session/remote"

func (c *compositor) startNewerPortal() *newerPortal {
	t, p := c.t, &newerPortal{bus: c.Conn}
	respond := func(sender dbus.Sender, options portalOptions, results object) (dbus.ObjectPath, *dbus.Error) {
		request := dbus.ObjectPath(fmt.Sprintf("%s/request/%s/%s", portalPath, strings.ReplaceAll(string(sender[1:]), ".", "_"), options["handle_token"].Value()))
		if err := p.bus.Emit(request, "org.freedesktop.portal.Request.Response", uint32(0), results); err != nil {
			return "/", dbus.MakeFailedError(err)
		}
		return request, nil
	}
	create := func(handle string) any {
		return func(sender dbus.Sender, options portalOptions) (dbus.ObjectPath, *dbus.Error) {
			return respond(sender, options, object{"session_handle": handle})
		}
	}
	choose := func(sender dbus.Sender, _ dbus.ObjectPath, options portalOptions) (dbus.ObjectPath, *dbus.Error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if token, _ := options["restore_token"].Value().(string); options["persist_mode"].Value() == uint32(2) {
			p.restored = append(p.restored, token)
		}
		return respond(sender, options, object{})
	}
	type stream struct {
		Node       uint32
		Properties portalOptions
	}
	type shortcut struct {
		ID         string
		Properties portalOptions
	}
	for kind, methods := range map[string]map[string]any{
		"RemoteDesktop": {
			"CreateSession": create(remoteSession), "SelectDevices": choose,
			"Start": func(sender dbus.Sender, _ dbus.ObjectPath, _ string, options portalOptions) (dbus.ObjectPath, *dbus.Error) {
				return respond(sender, options, object{"devices": uint32(3), "streams": []stream{{Node: c.gnome.NewNode()}}, "restore_token": fmt.Sprint("token", len(p.tokens()))})
			},
		},
		"ScreenCast": {
			"SelectSources": choose,
			"OpenPipeWireRemote": func(dbus.ObjectPath, portalOptions) (dbus.UnixFD, *dbus.Error) {
				return dbus.UnixFD(c.gnome.DialPipeWire().Fd()), nil
			},
		},
		"GlobalShortcuts": {
			"CreateSession": create(portalPath + "/session/shortcuts"),
			"BindShortcuts": func(sender dbus.Sender, _ dbus.ObjectPath, wanted []shortcut, _ string, options portalOptions) (dbus.ObjectPath, *dbus.Error) {
				wanted[0].Properties["trigger_description"] = wanted[0].Properties["preferred_trigger"]
				return respond(sender, options, object{"shortcuts": wanted})
			},
		},
	} {
		require.NoError(t, p.bus.ExportMethodTable(methods, portalPath, "org.freedesktop.portal."+kind))
	}
	_, err := prop.Export(p.bus, portalPath, prop.Map{"org.freedesktop.portal.RemoteDesktop": {"version": {Value: uint32(2)}, "AvailableDeviceTypes": {Value: uint32(3)}}})
	require.NoError(t, err)
	_, err = p.bus.RequestName(portalName, 0)
	require.NoError(t, err)
	return p
}

func (p *newerPortal) tokens() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]string{}, p.restored...)
}

func TestPortalRestoresEachNewTokenAndPassesOnStop(t *testing.T) {
	c := newCompositorWithoutPortal(t, "mutter", 1)
	c.succeed("server", "local")
	c.succeed("access", "--for", "local", "--allow-app", screen)
	assert.Contains(t, c.fail("run"), "install xdg-desktop-portal")

	portal := c.startNewerPortal()
	for _, stop := range [][]any{
		{remoteSession, "Session.Closed", portalOptions{}},
		{portalPath, "GlobalShortcuts.Activated", dbus.ObjectPath(portalPath + "/session/shortcuts"), "stop", uint64(0), portalOptions{}},
		{remoteSession, "Session.Closed", portalOptions{}},
	} {
		s := (&script{computer: c.computer, bridge: c.run()}).discover()
		platformtest.Eventually(t, "the shortcut to be bound", func() bool { return !strings.Contains(s.ok("system.info", nil).Get("limits").Raw, "deskbridge stop") })
		s.picture()
		require.NoError(t, portal.bus.Emit(dbus.ObjectPath(stop[0].(string)), "org.freedesktop.portal."+stop[1].(string), stop[2:]...))
		assert.Equal(t, 0, s.bridge.wait())
	}
	assert.Equal(t, []string{"", "token1", "token2"}, portal.tokens())
}
