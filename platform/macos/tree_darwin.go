package macos

import (
	"cmp"
	"context"
	"errors"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

const (
	readLimit = 2 * time.Second // For one pass. The answer that is under way may add patientAnswer.
	wakeLimit = 3 * time.Second // For Chromium to build a page's tree.
	wakePoll  = 150 * time.Millisecond
	maxClimb  = 40 // From an element in a popup to the popup's own.
)

// Announce has nothing to do: macOS has no switch for the session, so ReadTree wakes each program that it reads.
func (*desktop) Announce() {}

func (d *desktop) ReadTree(ctx context.Context, window platform.Window, popups []platform.Window, root platform.ElementID) (platform.Tree, error) {
	defer cocoa.Pool()()
	p := d.programs.watch(window.PID)
	for start := time.Now(); ; {
		tree, err := d.read(ctx, p, window, popups, root)
		if err != nil || !p.chromium || root != "" || tree.Cut {
			return tree, err
		}
		if rules.HasPage(tree) {
			p.waited.Store(false) // Should its renderer restart, the page is waited for again.
			return tree, nil
		}
		// Electron wakes for the attribute, and Chrome for the question. Too early, neither has an effect.
		app := application(window.PID)
		app.set("AXManualAccessibility", cocoa.Bool(true))
		app.get("AXRole")
		if p.waited.Load() || time.Since(start) > wakeLimit || pause(ctx, wakePoll) != nil {
			p.waited.Store(true)
			tree.Hint = cmp.Or(tree.Hint, rules.HintBare)
			return tree, ctx.Err()
		}
	}
}

func (d *desktop) read(ctx context.Context, p *program, window platform.Window, popups []platform.Window, root platform.ElementID) (platform.Tree, error) {
	defer cocoa.Pool()()
	budget, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	app, changes := application(window.PID).limitWait(patientAnswer), p.changes.Load()
	start, err := entry{Setting: rules.Setting{View: window.Bounds}}, error(nil)
	if root == "" {
		start.element, err = findWindow(app, rules.Outline{Title: window.Title, Bounds: window.Bounds}, true, window.Focused)
	} else if start, err = d.known.find(root); err != nil || start.pid != window.PID {
		return platform.Tree{}, nil // Nothing is under a root that has gone.
	}
	if errors.Is(err, errUnmatched) {
		return platform.Tree{Hint: rules.HintNoTree}, nil
	} else if err != nil {
		return platform.Tree{}, err
	}
	walk := rules.Walk[element]{Source: reader{&d.known, window.PID}}
	if walk.Add(budget, start.element, -1, start.Setting); len(walk.Tree.Elements) == 0 {
		return walk.Tree, cmp.Or(walk.Err, budget.Err())
	}
	for _, popup := range popups {
		if root == "" && popup.PID == window.PID && walk.Err == nil {
			walk.Add(budget, findPopup(budget, app, popup), 0, rules.Setting{View: popup.Bounds})
		}
	}
	_ = d.programs.loop.flush() // Once closed, there are no changes to count.
	walk.Tree.Changed = p.changes.Load() != changes
	return walk.Tree, ctx.Err()
}

// findPopup climbs from the element in a popup's middle, since a menu is not among its program's windows.
func findPopup(ctx context.Context, app element, popup platform.Window) (top element) {
	e := app.at(popup.Bounds.Min.Add(popup.Bounds.Max).Div(2))
	for range maxClimb {
		if e == 0 || ctx.Err() != nil {
			break
		}
		if e.get("AXRole").Text() == "AXMenu" { // A long one is larger than its window.
			return e
		}
		if bounds := e.outline().Bounds; !bounds.In(popup.Bounds) && !rules.SameFrame(bounds, popup.Bounds) {
			break
		}
		top, e = e, e.follow("AXParent")
	}
	return top
}

// find returns an element as it is now, if that is still in view.
func (d *desktop) find(ctx context.Context, id platform.ElementID) (entry, rules.Facts, error) {
	known, err := d.known.find(id)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return known, rules.Facts{}, err
	}
	facts, err := reader{}.Facts(known.element)
	if err == nil && !facts.InView(known.View) {
		err = platform.ErrGone
	}
	return known, facts, cmp.Or(ctx.Err(), err)
}

func (d *desktop) Inspect(ctx context.Context, window platform.Window, id platform.ElementID) (platform.Element, error) {
	defer cocoa.Pool()()
	known, facts, err := d.find(ctx, id)
	if err != nil || known.pid != window.PID {
		return platform.Element{}, cmp.Or(err, platform.ErrGone)
	}
	return reader{&d.known, known.pid}.Element(known.element, facts, known.Setting), ctx.Err()
}
