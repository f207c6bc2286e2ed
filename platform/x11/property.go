//go:build linux

package x11

import (
	"strconv"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

type atoms struct {
	clipboard, protocols, state, ping, opacity, opaqueRegion            xproto.Atom
	title, kind, shadow, gtkAppID, kdeAppID                             xproto.Atom
	clients, active, compositor                                         xproto.Atom
	place, close, changeState, netState, maximizedAcross, maximizedDown xproto.Atom
	targets, utf8, plainUTF8, incremental, passwordHint                 xproto.Atom
	tooltip, notification, dock, dragIcon                               xproto.Atom

	session  xproto.Atom // The selection that the one Deskbridge of a display owns.
	lentKeys xproto.Atom // On the root window: keycodes to give back if we die while typing.
}

func intern(conn *xgb.Conn) (atoms, error) {
	var a atoms
	cookies := map[*xproto.Atom]xproto.InternAtomCookie{}
	for name, atom := range map[string]*xproto.Atom{
		"CLIPBOARD":                        &a.clipboard,
		"TARGETS":                          &a.targets,
		"UTF8_STRING":                      &a.utf8,
		"text/plain;charset=utf-8":         &a.plainUTF8,
		"INCR":                             &a.incremental,
		"x-kde-passwordManagerHint":        &a.passwordHint,
		"WM_CHANGE_STATE":                  &a.changeState,
		"_NET_MOVERESIZE_WINDOW":           &a.place,
		"_NET_CLOSE_WINDOW":                &a.close,
		"_NET_WM_STATE":                    &a.netState,
		"_NET_WM_STATE_MAXIMIZED_HORZ":     &a.maximizedAcross,
		"_NET_WM_STATE_MAXIMIZED_VERT":     &a.maximizedDown,
		"WM_PROTOCOLS":                     &a.protocols,
		"WM_STATE":                         &a.state,
		"_NET_WM_PING":                     &a.ping,
		"_NET_WM_NAME":                     &a.title,
		"_NET_WM_WINDOW_TYPE":              &a.kind,
		"_NET_WM_WINDOW_TYPE_TOOLTIP":      &a.tooltip,
		"_NET_WM_WINDOW_TYPE_NOTIFICATION": &a.notification,
		"_NET_WM_WINDOW_TYPE_DOCK":         &a.dock,
		"_NET_WM_WINDOW_TYPE_DND":          &a.dragIcon,
		"_GTK_FRAME_EXTENTS":               &a.shadow,
		"_GTK_APPLICATION_ID":              &a.gtkAppID,
		"_KDE_NET_WM_DESKTOP_FILE":         &a.kdeAppID,
		"_NET_CLIENT_LIST":                 &a.clients,
		"_NET_ACTIVE_WINDOW":               &a.active,
		"_NET_WM_CM_S" + strconv.Itoa(conn.DefaultScreen): &a.compositor,
		"_NET_WM_WINDOW_OPACITY":                          &a.opacity,
		"_NET_WM_OPAQUE_REGION":                           &a.opaqueRegion,
		"_DESKBRIDGE_SESSION":                             &a.session,
		"_DESKBRIDGE_LENT_KEYS":                           &a.lentKeys,
	} {
		cookies[atom] = xproto.InternAtom(conn, false, uint16(len(name)), name)
	}
	for atom, cookie := range cookies {
		reply, err := cookie.Reply()
		if err != nil {
			return atoms{}, err
		}
		*atom = reply.Atom
	}
	return a, nil
}

func (d *Desktop) atomName(atom xproto.Atom) string {
	known, ok := d.atomNames.Load(atom)
	if !ok {
		if reply, err := xproto.GetAtomName(d.conn, atom).Reply(); err == nil {
			known, _ = d.atomNames.LoadOrStore(atom, reply.Name)
		}
	}
	name, _ := known.(string)
	return name
}

// maxPropertyWords bounds what another program can make us read.
const maxPropertyWords = 1024

func (d *Desktop) property(window xproto.Window, name xproto.Atom) xproto.GetPropertyCookie {
	return xproto.GetProperty(d.conn, false, window, name, xproto.GetPropertyTypeAny, 0, maxPropertyWords)
}

func (d *Desktop) setProperty(window xproto.Window, name xproto.Atom, data []byte) {
	xproto.ChangeProperty(d.conn, xproto.PropModeReplace, window, name, xproto.AtomString, 8, uint32(len(data)), data)
}

// value returns a property's bytes: none when it, or its window, does not exist.
func value(cookie xproto.GetPropertyCookie) []byte {
	reply, err := cookie.Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

// words returns a property's 32-bit values.
func words(cookie xproto.GetPropertyCookie) []uint32 { return wordsOf(value(cookie)) }

func wordsOf(data []byte) []uint32 {
	list := make([]uint32, len(data)/4)
	for i := range list {
		list[i] = xgb.Get32(data[4*i:])
	}
	return list
}
