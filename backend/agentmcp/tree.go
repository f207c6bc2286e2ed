package agentmcp

import (
	"fmt"
	"slices"
	"strings"

	"deskbridge/backend/agentapi"
	"deskbridge/platform"
)

// maxTreeLines keeps a tree to a few thousand tokens. Long lists come most useful first.
const maxTreeLines = 300

func (s *server) describeObserved(seen *agentapi.Observed) string {
	if seen.Frame == "" {
		return "It is gone."
	}
	var text strings.Builder
	if text.WriteString(seen.App); seen.Title != "" {
		fmt.Fprintf(&text, " %q", seen.Title)
	}
	fmt.Fprintf(&text, ", frame %s.", seen.Frame)
	if seen.Image != nil {
		fmt.Fprintf(&text, " The picture is %dx%d.", seen.Width, seen.Height)
		if s.session == "" {
			text.WriteString(" Pass this frame with coordinates that you read from it.")
		} else if seen.Region != nil && *seen.Region != seen.Window {
			text.WriteString(" Coordinates now count its pixels, until the next picture.")
		}
	}
	if seen.Since != "" {
		fmt.Fprintf(&text, " %d of %d elements are new or changed; the rest keep their refs.", len(seen.Elements), seen.Count)
	}
	if seen.Removed != nil {
		fmt.Fprintf(&text, "\nGone: %s", strings.Join(seen.Removed, " "))
	}
	shown := seen.Elements[:min(len(seen.Elements), maxTreeLines)]
	writeTree(&text, shown)
	if len(shown) < len(seen.Elements) || seen.Truncated {
		text.WriteString("\nMore is in view. Search with query, or give a ref for what is under it.")
	}
	if seen.Unstable {
		text.WriteString("\nIt changed while it was read.")
	}
	if seen.Warning != "" {
		text.WriteString("\n" + seen.Warning)
	}
	return text.String()
}

// writeTree writes each element under its parent, if that is listed.
func writeTree(text *strings.Builder, elements []agentapi.Element) {
	children, listed := map[string][]agentapi.Element{}, map[string]bool{}
	var roots []agentapi.Element
	for _, e := range elements {
		if listed[e.Parent] {
			children[e.Parent] = append(children[e.Parent], e)
		} else {
			roots = append(roots, e)
		}
		listed[e.Ref] = e.Ref != ""
	}
	var write func(list []agentapi.Element, depth int)
	write = func(list []agentapi.Element, depth int) {
		for _, e := range list {
			text.WriteString("\n" + strings.Repeat(" ", depth))
			writeElement(text, e)
			under := children[e.Ref]
			delete(children, e.Ref) // A peer's tree could have a loop.
			write(under, depth+1)
		}
	}
	write(roots, 0)
}

// writeElement quotes all that an app supplies, so that it cannot forge a line.
func writeElement(text *strings.Builder, e agentapi.Element) {
	if e.Mark > 0 {
		fmt.Fprintf(text, "#%d ", e.Mark)
	}
	if text.WriteString(string(e.Role)); e.Name != "" {
		fmt.Fprintf(text, " %q", e.Name)
	}
	if e.Value != nil {
		fmt.Fprintf(text, " = %#v", e.Value)
	}
	if e.Ref != "" {
		fmt.Fprintf(text, " [%s]", e.Ref)
	}
	for i, holds := range []bool{!e.Enabled, e.Focused, e.Selected, e.Settable} {
		if holds {
			text.WriteString([]string{" disabled", " focused", " selected", " editable"}[i])
		}
	}
	for _, other := range slices.DeleteFunc(slices.Clone(e.Actions), func(a platform.ElementAction) bool { return a == platform.ActionPress }) {
		text.WriteString(" " + string(other))
	}
}
