//go:build linux

package wayland

import (
	"cmp"
	"errors"
	"image"
	"net"
	"slices"
	"time"

	"deskbridge/platform"
)

// sway knows and arranges windows through sway's socket.
type sway struct {
	socket string
	events net.Conn // Nil until the Stop shortcut is bound.
}

// dialSway returns nil if no sway answers there.
func dialSway(socket string) *sway {
	s := &sway{socket: socket}
	if _, err := s.tree(); err != nil {
		return nil
	}
	return s
}

type swayBox struct{ X, Y, Width, Height int }

func (b swayBox) rectangle() image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

// swayNode is an output, a workspace, a container or a window.
type swayNode struct {
	ID                 uint64
	Type, Name, Border string
	PID                int
	Focused            bool
	Visible            *bool                            // Only windows have it.
	AppID              string                           `json:"app_id"`
	X11                struct{ Class, Instance string } `json:"window_properties"`
	Fullscreen         int                              `json:"fullscreen_mode"`
	Rect               swayBox                          // Without its title bar.
	Content            swayBox                          `json:"window_rect"`
	TitleBar           swayBox                          `json:"deco_rect"`
	Nodes              []*swayNode
	Floating           []*swayNode `json:"floating_nodes"`

	workspace image.Rectangle // What panels leave of its display.
}

// tree returns all nodes, each after those that it covers.
func (s *sway) tree() ([]*swayNode, error) {
	var root swayNode
	if err := s.ask(swayTree, "", &root); err != nil {
		return nil, err
	}
	return root.flatten(), nil
}

func (n *swayNode) flatten() []*swayNode {
	if n.Type == "workspace" {
		n.workspace, n.Fullscreen = n.Rect.rectangle(), 0
	}
	all := []*swayNode{n}
	for _, child := range slices.Concat(n.Nodes, n.Floating) {
		if child != nil {
			child.workspace, child.Fullscreen = n.workspace, max(child.Fullscreen, n.Fullscreen)
			all = append(all, child.flatten()...)
		}
	}
	slices.SortStableFunc(all, func(a, b *swayNode) int { return cmp.Compare(a.Fullscreen, b.Fullscreen) })
	return all
}

// shadow is how far GTK 3 draws around a window that has its own title bar.
const shadow = 26

func (n *swayNode) window() platform.Window {
	frame := n.Rect.rectangle()
	w := platform.Window{
		ID: platform.WindowID(n.ID), Handle: n.ID, Title: n.Name, PID: n.PID, Focused: n.Focused,
		Class: cmp.Or(n.AppID, n.X11.Class), Instance: n.X11.Instance, Bounds: n.Content.rectangle().Add(frame.Min),
	}
	if frame.Min.Y -= n.TitleBar.Height; n.Border == "csd" && n.Fullscreen == 0 {
		frame = frame.Inset(-shadow)
	}
	w.Frame, w.Opaque = frame, []image.Rectangle{w.Bounds} // What shows through is blank, if it is ours.
	return w
}

func (s *sway) list() (shown, hidden []platform.Window, err error) {
	nodes, err := s.tree()
	for _, n := range nodes {
		if n.Visible != nil && *n.Visible {
			shown = append(shown, n.window())
		} else if n.Visible != nil {
			hidden = append(hidden, n.window())
		}
	}
	return shown, hidden, err
}

// KeyboardTaken is true while a launcher, a prompt or a locker has the keys, since no node has the focus then.
func (s *sway) KeyboardTaken() (bool, error) {
	nodes, err := s.tree()
	return !slices.ContainsFunc(nodes, func(n *swayNode) bool { return n.Focused }), err
}

func (s *sway) WindowAt(point image.Point) (platform.WindowID, error) {
	shown, _, err := s.list()
	for _, window := range slices.Backward(shown) {
		if point.In(window.Frame) {
			return window.ID, nil
		}
	}
	return 0, err
}

func (s *sway) Activate(id platform.WindowID) error    { return s.run("[con_id=%d] focus", id) }
func (s *sway) CloseWindow(id platform.WindowID) error { return s.run("[con_id=%d] kill", id) }

// Minimize uses the scratchpad, which is sway's place for hidden windows.
func (s *sway) Minimize(id platform.WindowID) error { return s.run("[con_id=%d] move scratchpad", id) }

// Place makes the window float, since a tile's place is not its own.
func (s *sway) Place(id platform.WindowID, bounds image.Rectangle) error {
	return s.float(id, func(n *swayNode) image.Rectangle {
		w := n.window()
		if n.Border == "csd" {
			return bounds
		}
		return image.Rectangle{bounds.Min.Add(w.Frame.Min.Sub(w.Bounds.Min)), bounds.Max.Add(w.Frame.Max.Sub(w.Bounds.Max))}
	})
}

func (s *sway) Maximize(id platform.WindowID) error {
	return s.float(id, func(n *swayNode) image.Rectangle { return n.workspace })
}

// A window that starts to float first takes a size of its own, and so undoes one that it is given
// meanwhile. So it is given ours again and again for floatLimit.
const floatLimit, floatPoll = 250 * time.Millisecond, 50 * time.Millisecond

// float gives a window the frame that is chosen once its decoration as a floating window is known.
func (s *sway) float(id platform.WindowID, choose func(*swayNode) image.Rectangle) error {
	before, err := s.node(id)
	if err != nil {
		return err
	}
	if err := s.run("[con_id=%d] fullscreen disable, floating enable", id); err != nil {
		return err
	}
	for start := time.Now(); ; time.Sleep(floatPoll) {
		n, err := s.node(id)
		if err != nil {
			return err
		}
		frame := choose(n)
		err = s.run("[con_id=%d] resize set %d px %d px, move absolute position %d %d", id, frame.Dx(), frame.Dy(), frame.Min.X, frame.Min.Y)
		if err != nil || before.Type == "floating_con" && before.Fullscreen == 0 || time.Since(start) > floatLimit {
			return err
		}
	}
}

func (s *sway) node(id platform.WindowID) (*swayNode, error) {
	nodes, err := s.tree()
	if index := slices.IndexFunc(nodes, func(n *swayNode) bool { return n.ID == uint64(id) }); index >= 0 {
		return nodes[index], nil
	}
	return nil, cmp.Or(err, errors.New("the window has closed"))
}
