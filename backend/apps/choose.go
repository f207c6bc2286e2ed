package apps

import (
	"fmt"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

const (
	// Up to readingOrderLimit elements are listed in reading order. More may not fit a reply, and
	// are listed most useful first.
	readingOrderLimit = 120
	// maxListed is more than any reply holds, and bounds what a state keeps.
	maxListed = 1000
)

// The usefulness of an element, the greatest first.
const (
	inFocus = iota
	inMenu
	editable
	operable
	readable
	structural
	useless
)

func usefulness(tree []platform.Element, index int) int {
	e := tree[index]
	repeatsParent := e.Parent >= 0 && e.Name == tree[e.Parent].Name && e.Value == nil
	switch {
	case e.Parent < 0 || e.Focused:
		return inFocus
	case e.Role == platform.RoleScrollBar || e.Role == platform.RoleUnknown && e.Name == "":
		return useless
	case len(e.Actions) > 0 && e.Parent >= 0 && tree[e.Parent].Role == platform.RoleMenu:
		return inMenu
	case e.Settable || e.Role == platform.RoleSecureField:
		return editable
	case len(e.Actions) > 0:
		return operable
	case (e.Name != "" || e.Value != nil) && !repeatsParent:
		return readable
	case slices.Contains([]platform.Role{platform.RoleScrollArea, platform.RoleWebArea, platform.RoleTable, platform.RoleList, platform.RoleOutline}, e.Role):
		return structural // Worth scrolling, or asking for alone.
	default:
		return useless
	}
}

// choose lists the elements worth showing, of those that pass a filter. Each comes after its listed
// ancestors, so the list can be cut anywhere.
func choose(tree []platform.Element, filter action.Filter) []action.Element {
	// A level counts only the ancestors that are worth showing.
	ranks, depths, levels := make([]int, len(tree)), make([]int, len(tree)), make([]int, len(tree))
	var order []int
	for i, e := range tree {
		if ranks[i] = usefulness(tree, i); e.Parent >= 0 {
			depths[i], levels[i] = depths[e.Parent]+1, levels[e.Parent]
			if ranks[e.Parent] != useless {
				levels[i]++
			}
		}
		if ranks[i] != useless && (i == 0 || passes(e, filter) && (filter.MaxDepth == 0 || levels[i] <= filter.MaxDepth)) {
			order = append(order, i)
		}
	}
	if len(order) > readingOrderLimit {
		slices.SortStableFunc(order, func(a, b int) int { return ranks[a] - ranks[b] })
	}

	var listed []action.Element
	places := map[int]int{}
	var place func(i int) int // Returns where the element, or else its nearest ancestor worth showing, is listed.
	place = func(i int) int {
		if at, done := places[i]; done || i < 0 {
			return map[bool]int{true: at, false: -1}[done]
		}
		if places[i] = place(tree[i].Parent); ranks[i] != useless {
			e := action.Element{Element: tree[i], Depth: depths[i]}
			e.Parent, places[i] = places[i], len(listed)
			listed = append(listed, e)
		}
		return places[i]
	}
	for _, i := range order[:min(len(order), maxListed)] {
		place(i)
	}
	return listed
}

func passes(e platform.Element, filter action.Filter) bool {
	return holds(e.Name, filter.NameFilter) && hasRole(e, filter.RoleFilter) &&
		(filter.Query == "" || holds(textOf(e)+"\n"+string(e.Role), strings.TrimPrefix(filter.Query, "AX")))
}

func textOf(e platform.Element) string {
	if e.Value == nil {
		return e.Name
	}
	return fmt.Sprint(e.Name, "\n", e.Value)
}

// holds reports whether part is in text, in any case.
func holds(text, part string) bool {
	return part == "" || strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
