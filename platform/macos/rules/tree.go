package rules

import (
	"context"
	"errors"
	"image"
	"slices"

	"deskbridge/platform"
)

// Limits of one read.
const (
	MaxNodes = 4000 // Asked about, in view or not.
	maxDepth = 80
)

// Hints for a window whose tree is missing or bare.
const (
	HintNoTree = "The program offers no elements for this window, or has several that cannot be told apart. Focus the window, or use its picture."
	HintBare   = "The page's elements are missing. Observe again; if they stay so, start the program with --force-renderer-accessibility."
)

// Setting is what an element inherits from those above it.
type Setting struct {
	View   image.Rectangle // What the window and its scroll areas let show.
	OnPage bool
}

// Source answers for a program's elements. Facts returns platform.ErrGone for one that has gone;
// any other error means that the program has stopped answering.
type Source[Node any] interface {
	Facts(Node) (Facts, error)
	Element(Node, Facts, Setting) platform.Element
	// Children returns at most limit.
	Children(node Node, facts Facts, limit int) []Node
}

// Walk is one pass over a window and its popups.
type Walk[Node any] struct {
	Source Source[Node]
	Tree   platform.Tree
	Err    error // Why it ended early, if the program is to blame.

	asked int
	seen  map[platform.ElementID]bool // A menu can be both a popup and its opener's child, and a faulty tree can loop.
}

// Add appends a node, and all that is in view under it, below the element at an index, or -1.
func (w *Walk[Node]) Add(ctx context.Context, node Node, parent int, setting Setting) {
	if w.seen == nil {
		w.seen = map[platform.ElementID]bool{}
	}
	w.visit(ctx, node, parent, setting, 0)
}

func (w *Walk[Node]) visit(ctx context.Context, node Node, parent int, setting Setting, depth int) {
	if w.asked >= MaxNodes || depth > maxDepth || w.Err != nil || ctx.Err() != nil {
		w.Tree.Cut = true
		return
	}
	w.asked++
	facts, err := w.Source.Facts(node)
	if err != nil && !errors.Is(err, platform.ErrGone) {
		w.Err, w.Tree.Cut = err, true
	}
	if facts.Kind() == platform.RoleMenu && !setting.OnPage { // It is a window of its own, and may reach outside its opener's.
		setting.View = facts.Bounds
	}
	if err != nil || !facts.InView(setting.View) || facts.Role == "AXColumn" { // A column repeats the rows' cells.
		return
	}
	setting.OnPage = setting.OnPage || facts.Kind() == platform.RoleWebArea
	element := w.Source.Element(node, facts, setting)
	if w.seen[element.ID] {
		return
	}
	w.seen[element.ID], element.Parent = true, parent
	index := len(w.Tree.Elements)
	w.Tree.Elements = append(w.Tree.Elements, element)
	if facts.Kind() == platform.RoleScrollArea && !facts.Bounds.Empty() {
		setting.View = setting.View.Intersect(facts.Bounds)
	}
	// One more than can be read is asked for, so that leaving some out marks the tree as cut.
	for _, child := range w.Source.Children(node, facts, MaxNodes-w.asked+1) {
		w.visit(ctx, child, index, setting, depth+1)
	}
}

// HasPage reports whether a tree has a page with something on it, as Chromium's has once it is awake.
func HasPage(tree platform.Tree) bool {
	return slices.ContainsFunc(tree.Elements, func(e platform.Element) bool {
		return e.Parent >= 0 && tree.Elements[e.Parent].Role == platform.RoleWebArea
	})
}
