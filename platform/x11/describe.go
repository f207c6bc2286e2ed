//go:build linux

package x11

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"deskbridge/platform"
)

// describe reads a window in one round trip. unmanaged says that the window manager leaves it alone.
func (d *Desktop) describe(top, client xproto.Window, unmanaged bool) (window platform.Window, exists bool) {
	var (
		outerCookie  = xproto.GetGeometry(d.conn, xproto.Drawable(top))
		innerCookie  = xproto.GetGeometry(d.conn, xproto.Drawable(client))
		originCookie = xproto.TranslateCoordinates(d.conn, client, d.root, 0, 0)
		shapeCookie  = shape.QueryExtents(d.conn, client)
		process      = d.askProcess(client)

		class, owner       = d.property(client, xproto.AtomWmClass), d.property(client, xproto.AtomWmTransientFor)
		title, kinds       = d.property(client, d.atoms.title), d.property(client, d.atoms.kind)
		gtkAppID, kdeAppID = d.property(client, d.atoms.gtkAppID), d.property(client, d.atoms.kdeAppID)
		opacity, opaque    = d.property(top, d.atoms.opacity), d.property(client, d.atoms.opaqueRegion)
		shadow             = d.property(client, d.atoms.shadow)
	)
	outer, outerErr := outerCookie.Reply()
	inner, innerErr := innerCookie.Reply()
	origin, originErr := originCookie.Reply()
	extents, shapeErr := shapeCookie.Reply()
	if cmp.Or(outerErr, innerErr, originErr, shapeErr) != nil {
		return platform.Window{}, false
	}
	content := rectangle(origin.DstX, origin.DstY, inner.Width, inner.Height)
	window = platform.Window{
		ID: platform.WindowID(top), Handle: uint64(client), Title: string(value(title)), AppID: cmp.Or(string(value(gtkAppID)), string(value(kdeAppID))),
		Frame:  rectangle(outer.X, outer.Y, outer.Width+2*outer.BorderWidth, outer.Height+2*outer.BorderWidth),
		Bounds: content,
	}
	if names := strings.Split(string(value(class)), "\x00"); len(names) > 1 {
		window.Instance, window.Class = names[0], names[1]
	}
	window.PID = processOf(process)
	if owners := words(owner); len(owners) > 0 {
		window.Owner = platform.WindowID(d.topOf(xproto.Window(owners[0])))
	}
	if sides := words(shadow); len(sides) == 4 { // Left, right, top, bottom.
		inside := image.Rectangle{Min: content.Min.Add(image.Pt(int(sides[0]), int(sides[2]))), Max: content.Max.Sub(image.Pt(int(sides[1]), int(sides[3])))}
		window.Bounds = cmp.Or(inside.Intersect(content), content)
	}

	overlays := []xproto.Atom{d.atoms.tooltip, d.atoms.notification, d.atoms.dock, d.atoms.dragIcon}
	if slices.ContainsFunc(words(kinds), func(kind uint32) bool { return slices.Contains(overlays, xproto.Atom(kind)) }) {
		window.Kind = platform.Overlay
	} else if unmanaged {
		window.Kind = platform.Popup
	}

	const fullyOpaque, depthWithAlpha = 0xffffffff, 32
	switch levels := words(opacity); {
	case extents.BoundingShaped, len(levels) > 0 && levels[0] != fullyOpaque:
	case inner.Depth != depthWithAlpha:
		window.Opaque = []image.Rectangle{content}
	default:
		for r := words(opaque); len(r) >= 4; r = r[4:] {
			part := rectangle(int16(r[0]), int16(r[1]), uint16(r[2]), uint16(r[3]))
			window.Opaque = append(window.Opaque, part.Add(content.Min).Intersect(content))
		}
	}
	return window, true
}

// askProcess asks the server, since _NET_WM_PID would give a sandbox's own numbering.
func (d *Desktop) askProcess(window xproto.Window) res.QueryClientIdsCookie {
	return res.QueryClientIds(d.conn, 1, []res.ClientIdSpec{{Client: uint32(window), Mask: res.ClientIdMaskLocalClientPID}})
}

func processOf(cookie res.QueryClientIdsCookie) int {
	if reply, err := cookie.Reply(); err == nil && len(reply.Ids) > 0 && len(reply.Ids[0].Value) > 0 {
		return int(reply.Ids[0].Value[0])
	}
	return 0
}
