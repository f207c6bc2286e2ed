package win32

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
)

// element is a node, which the automation holds.
type element struct {
	*object
	automation *automation
	window     platform.WindowID
	id         platform.ElementID
	facts      facts
}

// nativeWindow is the property that has an element's own window, if it is one.
const nativeWindow property = 30020

// keep takes over an object whose cache is filled. An element without a runtime id is known by its place.
func (a *automation) keep(o *object, window platform.WindowID, place platform.ElementID) element {
	const multiline = 4
	e := element{o, a, window, place, facts{}}
	for _, which := range cached {
		value, _ := fetch[ole.VARIANT](o, getCachedPropertyValue, which)
		if list := value.ToArray(); list != nil {
			e.facts[which] = list.ToValueArray()
		} else {
			e.facts[which] = value.Value()
		}
		_ = value.Clear()
	}
	if own := fact[int32](e.facts, nativeWindow); own != 0 && fact[int32](e.facts, controlType) == editControl {
		e.facts[isMultiline] = styleOf(platform.WindowID(own))&multiline != 0
	}
	if numbers := fact[[]any](e.facts, runtimeID); len(numbers) > 0 {
		e.id = platform.ElementID(fmt.Sprint(window, " ", numbers))
	}
	a.replaced = append(a.replaced, a.recent[e.id])
	a.recent[e.id] = o
	return e
}

// windowOf returns the window that an element was found in.
func windowOf(id platform.ElementID) (window platform.WindowID) {
	_, _ = fmt.Sscan(string(id), &window) // An id that is not ours is then not found.
	return window
}

// find reads an element again.
func (a *automation) find(id platform.ElementID) (element, error) {
	known := a.recent[id]
	if known == nil {
		if known = a.earlier[id]; known == nil {
			return element{}, platform.ErrGone
		}
	}
	fresh, err := known.get(buildUpdatedCache, a.alone)
	if errors.Is(err, errTimedOut) {
		return element{}, context.DeadlineExceeded
	} else if err != nil {
		return element{}, platform.ErrGone
	}
	e := a.keep(fresh, windowOf(id), id)
	if e.id != id || e.facts.is(isOffscreen) {
		return element{}, platform.ErrGone
	}
	return e, nil
}

func (e element) read() (facts, platform.Element) {
	described := e.facts.element(func(limit int) string { text, _ := e.text(limit); return text })
	described.ID = e.id
	return e.facts, described
}

// children asks for all of them, with their facts, in one round trip.
func (e element) children() (nodes []node, answered bool) {
	const getLength, getElement = 3, 4
	family, err := e.get(buildUpdatedCache, e.automation.family)
	if err != nil {
		return nil, !errors.Is(err, errTimedOut)
	}
	defer family.release()
	list, err := family.get(getCachedChildren)
	if err != nil {
		return nil, true
	}
	defer list.release()
	count, _ := fetch[int32](list, getLength)
	for i := range min(int(count), maxElements) {
		if found, err := list.get(getElement, i); err == nil {
			if child := e.automation.keep(found, e.window, platform.ElementID(fmt.Sprint(e.id, "/", i))); !child.isGuest() {
				nodes = append(nodes, child)
			}
		}
	}
	return nodes, true
}

// isGuest reports whether the element is another application's window, such as a password prompt.
// UI Automation lists a window under its owner, whoever draws it.
func (e element) isGuest() bool {
	own := platform.WindowID(fact[int32](e.facts, nativeWindow))
	if own == 0 || uint32(ancestor(own, root)) != uint32(own) {
		return false
	}
	return processOf(own) != processOf(e.window) || lookOf(own).standsAlone()
}

// CheckElements implements [platform.Elements].
func (a *automation) CheckElements() error {
	_, err := onThread(context.Background(), a, 0, func() (any, error) { return nil, nil })
	return err
}

// Announce implements [platform.Elements]. On Windows, the first question is the announcement.
func (a *automation) Announce() {}

// WatchTree implements [platform.Elements]. The events of WatchPaint are those of the tree.
func (a *automation) WatchTree(platform.ElementID) func(context.Context) {
	return func(context.Context) {}
}

// ReadTree implements [platform.Elements].
func (a *automation) ReadTree(ctx context.Context, window platform.Window, popups []platform.Window, root platform.ElementID) (platform.Tree, error) {
	if window.Elevated {
		return platform.Tree{Hint: "This app runs as administrator, so Windows keeps its elements from Deskbridge."}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*walkLimit)
	defer cancel()
	tree, err := onThread(ctx, a, window.ID, func() (platform.Tree, error) {
		if len(a.recent) > 2*maxElements {
			a.age()
		}
		roots, err := a.roots(append([]platform.Window{window}, popups...), root)
		return walk(roots, time.Now().Add(walkLimit)), err
	})
	if errors.Is(err, platform.ErrMissing) {
		return platform.Tree{Hint: "This system has no UI Automation."}, nil
	}
	return tree, err
}

func (a *automation) roots(windows []platform.Window, root platform.ElementID) (roots []node, _ error) {
	if root != "" {
		e, err := a.find(root)
		if err != nil {
			return nil, err
		}
		return []node{e}, nil
	}
	for i, window := range windows {
		switch found, err := a.client.get(elementFromHandleBuildCache, window.ID, a.alone); {
		case err == nil:
			roots = append(roots, a.keep(found, windows[0].ID, platform.ElementID(fmt.Sprint(windows[0].ID, " ", i))))
		case errors.Is(err, errTimedOut):
			return nil, context.DeadlineExceeded
		case i == 0 && !errors.Is(err, errNotAvailable):
			return nil, err
		case i == 0:
			return nil, nil
		}
	}
	return roots, nil
}

// Inspect implements [platform.Elements].
func (a *automation) Inspect(ctx context.Context, window platform.Window, id platform.ElementID) (platform.Element, error) {
	if windowOf(id) != window.ID {
		return platform.Element{}, platform.ErrGone
	}
	return onThread(ctx, a, window.ID, func() (described platform.Element, _ error) {
		e, err := a.find(id)
		if err == nil {
			_, described = e.read()
		}
		return described, err
	})
}
