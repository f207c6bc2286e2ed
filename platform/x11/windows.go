//go:build linux

package x11

import (
	"fmt"
	"image"
	"strings"
	"sync"

	"deskbridge/platform"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"
)

// Windows implements [platform.Windows]. A window's id is that of the root's child: its frame,
// where the window manager adds one.
func (d *Desktop) Windows() ([]platform.Window, error) {
	focus, err := d.focus()
	if err != nil {
		return nil, fmt.Errorf("find the focused window: %w", err)
	}
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil, fmt.Errorf("list the windows: %w", err)
	}
	d.clients.keep(tree.Children)
	cookies := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, top := range tree.Children {
		cookies[i] = xproto.GetWindowAttributes(d.conn, top)
	}
	var windows []platform.Window
	for i, top := range tree.Children {
		attributes, err := cookies[i].Reply()
		if err != nil || attributes.MapState != xproto.MapStateViewable || attributes.Class != xproto.WindowClassInputOutput {
			continue
		}
		if window, exists := d.describe(top); exists {
			window.Focused = top == focus
			// Some window managers make their frames override-redirect, but a popup is its own client.
			window.Popup = attributes.OverrideRedirect && d.client(top) == top
			windows = append(windows, window)
		}
	}
	return windows, nil
}

func (d *Desktop) describe(top xproto.Window) (window platform.Window, exists bool) {
	client := d.client(top)
	var (
		outerCookie  = xproto.GetGeometry(d.conn, xproto.Drawable(top))
		innerCookie  = xproto.GetGeometry(d.conn, xproto.Drawable(client))
		originCookie = xproto.TranslateCoordinates(d.conn, client, d.root, 0, 0)
		shapeCookie  = shape.QueryExtents(d.conn, client)
		class        = d.property(client, xproto.AtomWmClass)
		pid          = d.property(client, d.atoms.pid)
		opacity      = d.property(top, d.atoms.opacity)
		opaqueRegion = d.property(client, d.atoms.opaqueRegion)
	)
	outer, outerErr := outerCookie.Reply()
	inner, innerErr := innerCookie.Reply()
	origin, originErr := originCookie.Reply()
	extents, shapeErr := shapeCookie.Reply()
	if outerErr != nil || innerErr != nil || originErr != nil || shapeErr != nil {
		return platform.Window{}, false
	}
	window = platform.Window{
		ID:    platform.WindowID(top),
		Frame: rectangle(outer.X, outer.Y, outer.Width+2*outer.BorderWidth, outer.Height+2*outer.BorderWidth),
	}
	if names := strings.Split(string(value(class)), "\x00"); len(names) > 1 {
		window.Class = names[1]
	}
	if ids := words(pid); len(ids) > 0 {
		window.PID = int(ids[0])
	}

	const fullyOpaque, depthWithAlpha = 0xffffffff, 32
	content := rectangle(origin.DstX, origin.DstY, inner.Width, inner.Height)
	switch levels := words(opacity); {
	case extents.BoundingShaped, len(levels) > 0 && levels[0] != fullyOpaque:
	case inner.Depth != depthWithAlpha:
		window.Opaque = []image.Rectangle{content}
	default:
		for r := words(opaqueRegion); len(r) >= 4; r = r[4:] {
			part := rectangle(int16(r[0]), int16(r[1]), uint16(r[2]), uint16(r[3]))
			window.Opaque = append(window.Opaque, part.Add(content.Min).Intersect(content))
		}
	}
	return window, true
}

// WindowAt implements [platform.Windows].
func (d *Desktop) WindowAt(point image.Point) (platform.WindowID, error) {
	reply, err := xproto.TranslateCoordinates(d.conn, d.root, d.root, int16(point.X), int16(point.Y)).Reply()
	if err != nil {
		return 0, fmt.Errorf("find the window at %v: %w", point, err)
	}
	return platform.WindowID(reply.Child), nil
}

// Hold implements [platform.Windows] with a server grab, to which our input socket is immune.
func (d *Desktop) Hold(fn func() error) error {
	d.awaitReplay()
	d.hold.Lock()
	defer d.hold.Unlock()
	if xproto.GrabServerChecked(d.conn).Check() != nil {
		return errLost
	}
	defer xproto.UngrabServer(d.conn)
	return fn()
}

// focus returns the root's child that receives keys, or zero.
func (d *Desktop) focus() (xproto.Window, error) {
	reply, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil {
		return 0, err
	}
	if reply.Focus != xproto.InputFocusPointerRoot && reply.Focus != d.root {
		return d.topOf(reply.Focus), nil
	}
	pointer, err := xproto.QueryPointer(d.conn, d.root).Reply()
	if err != nil {
		return 0, err
	}
	return pointer.Child, nil
}

// topOf returns the root's child that contains window, or zero if window has closed.
func (d *Desktop) topOf(window xproto.Window) xproto.Window {
	for {
		tree, err := xproto.QueryTree(d.conn, window).Reply()
		if err != nil {
			return 0
		}
		if tree.Parent == d.root {
			return window
		}
		window = tree.Parent
	}
}

// maxFrameDepth is how far below its frame a window manager may put a program's window.
const maxFrameDepth = 3

// client returns the program's own window inside top, or top itself when there is none.
func (d *Desktop) client(top xproto.Window) xproto.Window {
	if known, ok := d.clients.get(top); ok {
		attributes, err := xproto.GetWindowAttributes(d.conn, known).Reply()
		if err == nil && attributes.MapState == xproto.MapStateViewable && d.topOf(known) == top {
			return known
		}
	}
	level := []xproto.Window{top}
	for range maxFrameDepth + 1 {
		states := make([]xproto.GetPropertyCookie, len(level))
		attributes := make([]xproto.GetWindowAttributesCookie, len(level))
		trees := make([]xproto.QueryTreeCookie, len(level))
		for i, window := range level {
			states[i] = d.property(window, d.atoms.state)
			attributes[i] = xproto.GetWindowAttributes(d.conn, window)
			trees[i] = xproto.QueryTree(d.conn, window)
		}
		var below []xproto.Window
		for i, window := range level {
			if reply, err := attributes[i].Reply(); err != nil || reply.MapState != xproto.MapStateViewable {
				continue
			}
			if len(value(states[i])) > 0 {
				d.clients.put(top, window)
				return window
			}
			if tree, err := trees[i].Reply(); err == nil {
				below = append(below, tree.Children...)
			}
		}
		level = below
	}
	return top
}

// clientCache remembers which window each frame held, since a frame has dozens of parts to search.
type clientCache struct {
	mu      sync.Mutex
	clients map[xproto.Window]xproto.Window
}

func (c *clientCache) get(top xproto.Window) (xproto.Window, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	client, ok := c.clients[top]
	return client, ok
}

func (c *clientCache) put(top, client xproto.Window) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients == nil {
		c.clients = map[xproto.Window]xproto.Window{}
	}
	c.clients[top] = client
}

func (c *clientCache) keep(tops []xproto.Window) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := map[xproto.Window]xproto.Window{}
	for _, top := range tops {
		if client, ok := c.clients[top]; ok {
			kept[top] = client
		}
	}
	c.clients = kept
}
