package apps

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"unicode/utf8"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// Observe returns a new state of an app. It moves no focus. A picture that fails leaves the state usable.
func (a *Apps) Observe(call action.Call, params action.Capture) (action.Observation, error) {
	s, err := a.locate(params.App)
	if err != nil {
		return action.Observation{}, err
	}
	return a.observe(call, s, s.area, params)
}

// Query is Observe with no picture.
func (a *Apps) Query(call action.Call, params action.Query) (action.Observation, error) {
	if params.App == action.PrimaryScreen {
		return action.Observation{}, errNoElements
	}
	return a.Observe(call, action.Capture{Target: params.Target, IncludeElements: true, NoPicture: true, Filter: params.Filter})
}

// Region is Observe with a picture of one area.
func (a *Apps) Region(call action.Call, params action.Region) (action.Observation, error) {
	s, area, _, err := a.locateArea(call, params.Aim, params.Area)
	if err != nil {
		return action.Observation{}, err
	}
	return a.observe(call, s, area, action.Capture{Target: params.Target, Shot: params.Shot})
}

// locateArea finds an app and an area of it, and returns the coordinates that the area was named in.
func (a *Apps) locateArea(call action.Call, aim action.Aim, area action.Area) (scene, image.Rectangle, view, error) {
	seen, err := a.stateOf(call, aim)
	if err != nil {
		return scene{}, image.Rectangle{}, view{}, err
	}
	now, err := a.relocate(seen)
	coordinates := seen.view.seenAs(aim)
	part, partErr := coordinates.part(area)
	if part = part.Intersect(now.area); err == nil && partErr == nil && part.Empty() {
		err = a.states.discard(seen, "the menu that was there has closed")
	}
	return now, part, coordinates, cmp.Or(err, partErr)
}

var errNoElements = action.Errorf(action.Invalid, "The app %s has no elements. Use coordinates, and type without a target.", action.PrimaryScreen)

func (a *Apps) observe(call action.Call, s scene, area image.Rectangle, params action.Capture) (action.Observation, error) {
	seen := action.Observation{App: s.app, Title: s.window.Title, Window: s.area, Listed: params.IncludeElements}
	root, err := a.rootOf(call, s, params)
	if err != nil {
		return seen, err
	}
	var (
		tree  platform.Tree
		added *state
	)
	list := func(read platform.Tree) {
		tree, seen.Elements = read, choose(read.Elements, params.Filter)
		a.compare(call, &seen, params.Filter.Since)
		added = newState(call, s, seen.Elements)
	}
	if params.NoPicture {
		tree, err = a.readTree(call, s, root)
		list(tree)
	} else {
		err = a.expose(call, s, root, func(read platform.Tree, pixels platform.Pixels, failure error) {
			if list(read); failure == nil {
				seen.Picture, failure = a.develop(s, pixels, area, params, seen.Elements)
			}
			seen.PictureErr = failure
		})
	}
	if err != nil {
		return action.Observation{}, err
	}
	if seen.Picture != nil {
		added.view = view{area, seen.Picture.Size}
	}
	a.states.keep(added)
	seen.Frame, seen.Cut, seen.Unstable, seen.Hint = added.id, tree.Cut, tree.Changed, tree.Hint
	if params.Filter.FullValues {
		a.completeValues(call, &seen)
	}
	if params.Filter.IncludeBackground {
		err = a.listBackground(call, s, params.Filter, &seen)
	}
	return seen, err
}

// rootOf returns the element under which the caller wants the list, if it named one.
func (a *Apps) rootOf(call action.Call, s scene, params action.Capture) (platform.ElementID, error) {
	filter := params.Filter
	switch {
	case s.wholeScreen() && (filter.Query != "" || filter.Frame != ""):
		return "", errNoElements
	case filter.Frame == "" && filter.Ref == "" && filter.Index == nil:
		return "", nil
	}
	_, under, err := a.states.pick(call, action.Aim{Target: params.Target, Frame: filter.Frame}, action.Pick{Ref: filter.Ref, Index: filter.Index})
	return under.ID, err
}

// readTree returns an empty tree for the primary screen.
func (a *Apps) readTree(ctx context.Context, s scene, root platform.ElementID) (platform.Tree, error) {
	if s.wholeScreen() {
		return platform.Tree{}, nil
	}
	tree, err := a.desktop.ReadTree(ctx, s.window, s.popups, root)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errHung
	}
	return tree, err
}

// compare marks what is as it was in an earlier state, and lets that keep its reference.
func (a *Apps) compare(call action.Call, seen *action.Observation, frame string) {
	earlier, err := a.states.find(call, seen.App.ID, frame, "")
	if err != nil {
		return // The whole list is the answer.
	}
	was := map[platform.ElementID]action.Element{}
	for _, e := range earlier.elements {
		was[e.ID] = e
	}
	seen.Since = frame
	for i, e := range seen.Elements {
		old, known := was[e.ID]
		if !known || old.Role != e.Role || old.Name != e.Name { // Then a reference to it must not fit.
			continue
		}
		delete(was, e.ID)
		seen.Elements[i].Ref = old.Ref
		seen.Elements[i].Unchanged = old.Value == e.Value && old.Enabled == e.Enabled && old.Focused == e.Focused && old.Selected == e.Selected &&
			old.Settable == e.Settable && old.Bounds == e.Bounds
	}
	for _, e := range earlier.elements {
		if _, left := was[e.ID]; left {
			seen.Removed = append(seen.Removed, e.Ref)
		}
	}
}

// maxFullText is how many characters of long texts one list gets.
const maxFullText = 100_000

// completeValues reads the texts that the tree has only the start of. The state keeps those starts, to compare with.
func (a *Apps) completeValues(call action.Call, seen *action.Observation) {
	ctx, cancel := context.WithTimeout(call, answerLimit)
	defer cancel()
	seen.Elements = slices.Clone(seen.Elements)
	room := maxFullText
	for i, e := range seen.Elements {
		if start, _ := e.Value.(string); utf8.RuneCountInString(start) >= platform.MaxTextLength/2 {
			whole, err := a.desktop.ReadValue(ctx, e.ID, room)
			if room -= utf8.RuneCountInString(whole); err != nil || room <= 0 {
				seen.Cut = true
			}
			if len(whole) > len(start) {
				seen.Elements[i].Value = whole
			}
		}
	}
}

// listBackground adds the elements of the app's other windows, which cannot be acted on.
func (a *Apps) listBackground(call action.Call, s scene, filter action.Filter, seen *action.Observation) error {
	windows, err := a.windowsOf(s.app.ID)
	for _, w := range windows {
		if w.hidden || w.ID == s.window.ID {
			continue
		}
		tree, err := a.readTree(call, scene{app: s.app, window: w.Window}, "")
		if err != nil {
			return err
		}
		listed := choose(tree.Elements, filter)
		for i := range listed {
			if listed[i].Parent >= 0 {
				listed[i].Parent += len(seen.Elements)
			}
		}
		if seen.Elements = slices.Concat(seen.Elements, listed); len(seen.Elements) >= maxListed {
			seen.Cut = true
			break
		}
	}
	return err
}
