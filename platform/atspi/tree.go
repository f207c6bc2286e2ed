//go:build linux

package atspi

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"
)

// Limits of one read.
const (
	maxNodes  = 4000 // Asked about, in view or not.
	maxDepth  = 80
	readLimit = 2 * time.Second
	// maxAsking is how many elements are asked at once. Questions are pipelined, which hides the round trips.
	maxAsking = 48
)

// Hints for a window whose tree is missing or bare.
const (
	hintNoBus  = "This desktop has no accessibility bus; the person can install at-spi2-core."
	hintNoTree = "The program offers no elements. Chromium, Electron, Firefox and Qt programs do only if asked at their start: " +
		"have it quit and use launch_app, or start it with ACCESSIBILITY_ENABLED=1."
	hintBare = "The page's elements are missing. Observe again; if they stay so, start the program with --force-renderer-accessibility."
)

// wakeLimit is how long Chromium gets to build a page's tree once it has been asked to.
const wakeLimit = 3 * time.Second

// ReadTree implements [platform.Elements].
func (d *Driver) ReadTree(ctx context.Context, window platform.Window, popups []platform.Window, root platform.ElementID) (platform.Tree, error) {
	main, found, err := d.findTop(ctx, window)
	switch {
	case errors.Is(err, errNoBus):
		return platform.Tree{Hint: hintNoBus}, nil
	case err != nil:
		return platform.Tree{}, err
	case !found:
		return platform.Tree{Hint: hintNoTree}, nil
	}
	if main.program.toolkit != chromium || root != "" {
		return d.read(ctx, main, window, popups, root), nil
	}
	// Chromium builds its tree when it sees a question that only assistive programs ask.
	main.ask("Accessible.GetAttributes")
	woken := main.program.woken.Swap(true)
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		tree := d.read(ctx, main, window, popups, root)
		page := slices.IndexFunc(tree.Elements, func(e platform.Element) bool { return e.Role == platform.RoleWebArea })
		if slices.ContainsFunc(tree.Elements, func(e platform.Element) bool { return page >= 0 && e.Parent == page }) {
			return tree, nil
		}
		if woken || time.Since(start) > wakeLimit || ctx.Err() != nil {
			if page >= 0 || len(tree.Elements) < 3 {
				tree.Hint = hintBare
			}
			return tree, nil
		}
	}
}

// reading is one pass over a window.
type reading struct {
	*Driver
	view   image.Rectangle // Of the window and its popups.
	asking chan struct{}
	asked  atomic.Int32
	cut    atomic.Bool
	seen   sync.Map // A menu can be both a popup's child and its opener's, and a faulty tree can loop.
}

// branch is an element with those under it.
type branch struct {
	platform.Element
	children []*branch
}

func (d *Driver) read(ctx context.Context, main top, window platform.Window, popups []platform.Window, root platform.ElementID) platform.Tree {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	r := &reading{Driver: d, view: window.Frame, asking: make(chan struct{}, maxAsking)}
	for _, popup := range popups {
		r.view = r.view.Union(popup.Frame)
	}
	changes := main.program.changes.Load()
	start := main.reference
	if root != "" {
		start, popups = parseID(root), nil
	}
	trunk := r.visit(ctx, main, start, 0)
	for _, popup := range popups {
		if other, found, _ := d.findTop(ctx, popup); found && trunk != nil {
			trunk.children = append(trunk.children, r.visit(ctx, other, other.reference, 1))
		}
	}
	tree := platform.Tree{Cut: r.cut.Load() || ctx.Err() != nil, Changed: main.program.changes.Load() != changes}
	trunk.flatten(&tree, -1)
	return tree
}

func (b *branch) flatten(tree *platform.Tree, parent int) {
	if b == nil {
		return
	}
	b.Parent = parent
	index := len(tree.Elements)
	tree.Elements = append(tree.Elements, b.Element)
	for _, child := range b.children {
		child.flatten(tree, index)
	}
}

// visit returns nil for an element that is not in view.
func (r *reading) visit(ctx context.Context, window top, ref reference, depth int) *branch {
	if _, again := r.seen.LoadOrStore(ref, true); again || ref.isNull() {
		return nil
	}
	if r.asked.Add(1) > maxNodes || depth > maxDepth {
		r.cut.Store(true)
		return nil
	}
	n, err := r.node(ctx, ref)
	if err != nil {
		return nil
	}
	r.asking <- struct{}{}
	f, extents, err := n.locate()
	// Only in GTK 4 is an empty element sure to show nothing: on a page its children can overflow.
	if err != nil || !extents.Empty() && !window.place(extents).Overlaps(r.view) || extents.Empty() && n.program.toolkit == gtk4 {
		<-r.asking
		return nil
	}
	if ref == window.reference && f.role == platform.RoleGroup { // A dialog of GTK 4.
		f.role = platform.RoleWindow
	}
	children, whole := n.children(f, extents, depth == 0)
	if !whole {
		r.cut.Store(true)
	}
	b := &branch{children: make([]*branch, len(children))}
	var visits sync.WaitGroup
	defer visits.Wait()
	for i, child := range children {
		visits.Go(func() { b.children[i] = r.visit(ctx, window, child, depth+1) })
	}
	b.Element = n.element(f)
	b.Bounds = window.place(extents)
	<-r.asking
	if ctx.Err() != nil { // Some of its answers are missing.
		return nil
	}
	return b
}

// locate returns platform.ErrGone for an element that is not shown.
func (n node) locate() (facts, image.Rectangle, error) {
	f, extents := n.facts()
	// The links from a WebKitGTK view to its page have no states, or none that says they are shown.
	linksPage := !extents.Empty() && (f.states == 0 || n.program.toolkit == webKit && f.role == platform.RoleScrollArea)
	if !n.inView(f.states) && !linksPage {
		return f, extents, cmp.Or(n.ctx.Err(), platform.ErrGone)
	}
	return f, extents, n.ctx.Err()
}

// Inspect implements [platform.Elements].
func (d *Driver) Inspect(ctx context.Context, window platform.Window, id platform.ElementID) (platform.Element, error) {
	main, found, err := d.findTop(ctx, window)
	if err != nil || !found {
		return platform.Element{}, cmp.Or(err, platform.ErrGone)
	}
	n, f, extents, err := d.find(ctx, id)
	if err != nil {
		return platform.Element{}, err
	}
	e := n.element(f)
	e.Bounds = main.place(extents)
	return e, ctx.Err()
}

func (d *Driver) find(ctx context.Context, id platform.ElementID) (n node, f facts, extents image.Rectangle, err error) {
	if n, err = d.node(ctx, parseID(id)); err == nil {
		f, extents, err = n.locate()
	}
	return n, f, extents, err
}
