//go:build linux

package x11

import (
	"fmt"
	"image"
	"slices"
	"sync"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
)

// Windows implements [platform.Windows]. A window's id is that of the root's child: its frame,
// where the window manager adds one.
func (d *Desktop) Windows() ([]platform.Window, error) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil, fmt.Errorf("list the windows: %w", err)
	}
	d.clients.keep(tree.Children)
	cookies := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, top := range tree.Children {
		cookies[i] = xproto.GetWindowAttributes(d.conn, top)
	}
	windows := make([]platform.Window, len(tree.Children))
	var describing sync.WaitGroup // Side by side, their round trips overlap.
	for i, top := range tree.Children {
		attributes, err := cookies[i].Reply()
		if err != nil || attributes.MapState != xproto.MapStateViewable || attributes.Class != xproto.WindowClassInputOutput {
			continue
		}
		describing.Go(func() {
			// Some window managers make their frames override-redirect, but a popup is its own client.
			client := d.client(top)
			state := d.property(client, d.atoms.state)
			if window, _ := d.describe(top, client, attributes.OverrideRedirect && client == top); !isIconic(state) {
				windows[i] = window
			}
		})
	}
	describing.Wait()
	focus, err := d.focus()
	if err != nil {
		return nil, fmt.Errorf("find the focused window: %w", err)
	}
	windows = slices.DeleteFunc(windows, func(w platform.Window) bool { return w.ID == 0 })
	for i := range windows {
		windows[i].Focused = windows[i].ID == platform.WindowID(focus)
	}
	return windows, nil
}

// iconic is the WM_STATE of a window that is minimised or on another workspace. Mutter keeps those mapped.
const iconic = 3

func isIconic(state xproto.GetPropertyCookie) bool {
	fields := words(state)
	return len(fields) > 0 && fields[0] == iconic
}

// HiddenWindows implements [platform.Windows]. Their ids are those of the programs' own windows.
func (d *Desktop) HiddenWindows() ([]platform.Window, error) {
	var windows []platform.Window
	for _, id := range words(d.property(d.root, d.atoms.clients)) {
		client := xproto.Window(id)
		state := d.property(client, d.atoms.state)
		if attributes, err := xproto.GetWindowAttributes(d.conn, client).Reply(); err == nil && (isIconic(state) || attributes.MapState != xproto.MapStateViewable) {
			if window, exists := d.describe(client, client, false); exists {
				windows = append(windows, window)
			}
		}
	}
	return windows, nil
}

// KeyboardTaken implements [platform.Windows]. The only way to tell is to try to take it. That would make
// the focused program lose its focus for a moment, and with it keys or an edit in place. So we try for
// an unmapped window, which always fails: the server names another's grab before it names the window.
func (d *Desktop) KeyboardTaken() (bool, error) {
	reply, err := xproto.GrabKeyboard(d.conn, false, d.helper, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
	if err != nil {
		return false, errLost
	}
	return reply.Status != xproto.GrabStatusNotViewable, nil
}

// WindowAt implements [platform.Windows].
func (d *Desktop) WindowAt(point image.Point) (platform.WindowID, error) {
	reply, err := xproto.TranslateCoordinates(d.conn, d.root, d.root, int16(point.X), int16(point.Y)).Reply()
	if err != nil {
		return 0, fmt.Errorf("find the window at %v: %w", point, err)
	}
	return platform.WindowID(reply.Child), nil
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
		cookie, inside := xproto.GetWindowAttributes(d.conn, known), d.topOf(known) == top
		if attributes, err := cookie.Reply(); err == nil && attributes.MapState == xproto.MapStateViewable && inside {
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
