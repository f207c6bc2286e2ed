//go:build linux

package atspi

import (
	"image"
	"iter"
	"slices"

	"deskbridge/platform"
)

const (
	// From manyChildren on, the program is asked to pick those in view itself.
	manyChildren = 8
	// From gridChildren on, a table is probed by points: a spreadsheet has billions of cells.
	gridChildren = 200
	// Of a grid in view, maxCells that have content are kept, and maxEmptyCells that have none.
	maxCells      = 120
	maxEmptyCells = 24
	// Probing ends after maxEmptyRows in a row, since a spreadsheet is slow to make each cell.
	maxEmptyRows = 3
)

// children returns those children that may be in view, and whether that is all of them. A grid that
// was asked for by itself is probed to its end.
func (n node) children(f facts, extents image.Rectangle, asked bool) (children []reference, whole bool) {
	switch {
	case f.children <= 0 || f.role == platform.RoleSecureField:
		return nil, true
	case f.role == platform.RoleMenu && f.states.any(stateSelectable) && !f.states.any(stateSelected|stateFocused): // Closed.
		return nil, true
	case f.children >= gridChildren && f.has("Table"), f.children > maxNodes && !f.has("Collection"):
		return n.probeGrid(extents, asked)
	case f.children >= manyChildren && f.has("Collection"):
		if n.askShowing().store(&children) == nil {
			return children, true
		}
	}
	if children = answer[[]reference](n.ask("Accessible.GetChildren")); len(children) == 0 && f.children == 1 {
		// WebKitGTK lists no child where its page begins, in another process, but gives it by index.
		children = append(children, answer[reference](n.ask("Accessible.GetChildAtIndex", int32(0))))
	}
	return children[:min(len(children), maxNodes)], len(children) <= maxNodes
}

// askShowing asks for the direct children that have the showing state.
func (n node) askShowing() pending {
	const matchAll, inOrder, noLimit, descend = int32(1), uint32(1), int32(0), false
	rule := struct {
		States         []int32
		StateMatch     int32
		Attributes     map[string]string
		AttributeMatch int32
		Roles          []int32
		RoleMatch      int32
		Interfaces     []string
		InterfaceMatch int32
		Invert         bool
	}{[]int32{int32(stateShowing), 0}, matchAll, map[string]string{}, matchAll, []int32{0, 0, 0, 0}, matchAll, []string{}, matchAll, false}
	return n.ask("Collection.GetMatches", rule, inOrder, noLimit, descend)
}

func (n node) askAt(point image.Point) pending {
	return n.ask("Component.GetAccessibleAtPoint", int32(point.X), int32(point.Y), screenCoordinates)
}

func (n node) sibling(r reference) node { return node{r, n.ctx, n.program} }

// stops walks from a point in a direction, and yields a point in each cell that it crosses.
func (n node) stops(at, direction image.Point, within image.Rectangle) iter.Seq[image.Point] {
	const gap = 8
	return func(yield func(image.Point) bool) {
		for at.In(within) && n.ctx.Err() == nil {
			step := gap
			if cell := answer[reference](n.askAt(at)); !cell.isNull() {
				extents := n.sibling(cell).askExtents()
				if !yield(at) {
					return
				}
				rest := extents.rectangle().Max.Sub(at)
				step = max(2, rest.X*direction.X+rest.Y*direction.Y+2)
			}
			at = at.Add(direction.Mul(step))
		}
	}
}

// probeGrid finds the cells in view, row by row.
func (n node) probeGrid(extents image.Rectangle, toEnd bool) (cells []reference, whole bool) {
	const inset = 2
	var columns []image.Point
	filled, empty, emptyRows := 0, 0, 0
	for row := range n.stops(extents.Min.Add(image.Pt(inset, inset)), image.Pt(0, 1), extents) {
		if emptyRows++; !toEnd && (filled >= maxCells || emptyRows > maxEmptyRows) {
			return cells, false
		}
		if len(columns) < 2 { // A first row can be one merged cell.
			columns = slices.Collect(n.stops(row, image.Pt(1, 0), extents))
		}
		questions := make([]pending, len(columns))
		for i, column := range columns {
			questions[i] = n.askAt(image.Pt(column.X, row.Y))
		}
		var inRow []reference
		for _, question := range questions {
			if cell := answer[reference](question); !cell.isNull() && !slices.Contains(inRow, cell) {
				questions[len(inRow)] = n.sibling(cell).property("Text", "CharacterCount")
				inRow = append(inRow, cell)
			}
		}
		for i, cell := range inRow {
			var length int32
			if questions[i].store(&length) != nil || length > 0 { // A cell with no text of its own may hold others.
				filled, emptyRows, cells = filled+1, 0, append(cells, cell)
			} else if i < maxEmptyCells/4 && empty < maxEmptyCells {
				empty, cells = empty+1, append(cells, cell)
			}
		}
	}
	return cells, len(columns) > 0
}
