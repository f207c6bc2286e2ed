package win32

import (
	"time"

	"deskbridge/platform"
)

// A tree is cut at any of these limits.
const (
	maxElements = 8000
	maxDepth    = 64
	walkLimit   = 3 * time.Second
)

// node is an element whose facts have been read.
type node interface {
	read() (facts, platform.Element)
	children() (nodes []node, answered bool)
}

// walk lists what is in view from some roots, all but the first of which are its popups. An
// element that is reached twice, as a menu is, counts once.
func walk(roots []node, deadline time.Time) platform.Tree {
	var (
		tree  platform.Tree
		seen  = map[platform.ElementID]bool{}
		visit func(n node, parent, depth int)
	)
	visit = func(n node, parent, depth int) {
		if parent >= 0 && (len(tree.Elements) >= maxElements || depth > maxDepth || time.Now().After(deadline)) {
			tree.Cut = true
			return
		}
		f, e := n.read()
		if seen[e.ID] || parent >= 0 && f.is(isOffscreen) {
			return
		}
		index := len(tree.Elements)
		e.Parent, seen[e.ID] = parent, true
		if tree.Elements = append(tree.Elements, e); !f.isLeaf() {
			children, answered := n.children()
			tree.Cut = tree.Cut || !answered
			for _, child := range children {
				visit(child, index, depth+1)
			}
		}
	}
	for i, root := range roots {
		visit(root, min(i-1, 0), 0)
	}
	return tree
}
