package apps

import (
	"cmp"
	"image"
	"math"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// reach readies the pointer for a point of the state, and returns it as a path. If what is there
// matters, it must still be what the caller saw.
func (g *gesture) reach(move action.Move, matters bool) ([]image.Point, error) {
	point, err := g.state.view.point(move.Aim, move.X, move.Y)
	if err := cmp.Or(g.checkPointer(), err); err != nil {
		return nil, err
	}
	if err := g.yield(); err != nil {
		return nil, err
	}
	if seen, ok := g.state.elementAt(point); ok && matters {
		now, err := g.inspect(seen)
		if err != nil {
			return nil, err
		}
		if now.Bounds != seen.Bounds {
			return nil, g.states.discard(g.state, "what was at that point has moved")
		}
	}
	return []image.Point{point}, g.raise()
}

// Move puts the pointer on a point.
func (a *Apps) Move(call action.Call, params action.Move) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		at, err := g.reach(params, false)
		if err != nil {
			return err
		}
		return g.sendAt(at, nil)
	})
}

// Click clicks once, twice or three times.
func (a *Apps) Click(call action.Call, params action.Click) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		at, err := g.reach(params.Move, true)
		if err != nil {
			return err
		}
		if params.Button == platform.Middle {
			if err := g.checkMiddleClick(at[0]); err != nil {
				return err
			}
		}
		for _, wanted := range []bool{true, params.DoubleClick || params.TripleClick, params.TripleClick} {
			if wanted && err == nil { // Each is checked anew: a click may uncover another window.
				err = g.sendAt(at, func() error { return a.desktop.Click(cmp.Or(params.Button, platform.Left)) })
			}
		}
		return err
	})
}

// checkMiddleClick keeps an app's caller from pasting what the person has selected in another app.
func (g *gesture) checkMiddleClick(at image.Point) error {
	under, _ := g.state.elementAt(at)
	if g.call.Clipboard || g.now.wholeScreen() || under.Role == platform.RoleLink || under.Role == platform.RoleTab {
		return nil
	}
	owner, err := g.desktop.SelectionOwner()
	if err == nil && owner != 0 && owner != g.now.window.PID {
		return action.Errorf(action.NotGranted, "A middle click there could paste text that is selected in another app. Use another button.")
	}
	return err
}

// Scroll turns the wheel over a point.
func (a *Apps) Scroll(call action.Call, params action.Scroll) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		over := action.Move{Aim: action.Aim{Permille: true}, X: action.Extent / 2, Y: action.Extent / 2}
		if params.X != nil {
			over = action.Move{Aim: params.Aim, X: *params.X, Y: *params.Y}
		}
		at, err := g.reach(over, false)
		if err != nil {
			return err
		}
		return g.scroll(at[0], params.Wheel)
	})
}

func (g *gesture) scroll(at image.Point, wheel action.Wheel) error {
	steps := func(delta int) int { // Any distance is at least one.
		return int(math.Copysign(math.Ceil(math.Abs(float64(delta))/action.WheelStep), float64(delta)))
	}
	return g.sendAt([]image.Point{at}, func() error { return g.desktop.Scroll(steps(wheel.DeltaX), steps(wheel.DeltaY)) })
}

const (
	dragStep   = 16 * time.Millisecond  // Between the moves of a drag.
	dragLength = 250 * time.Millisecond // Unless the caller gives another.
)

// Drag holds the left button along a straight line.
func (a *Apps) Drag(call action.Call, params action.Drag) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		to, err := g.state.view.point(params.Aim, params.EndX, params.EndY)
		if err != nil {
			return err
		}
		at, err := g.reach(params.Move, true)
		if err != nil {
			return err
		}
		from, duration := at[0], cmp.Or(time.Duration(params.DurationMs)*time.Millisecond, dragLength)
		steps := int(duration / dragStep)
		path := make([]image.Point, steps+1)
		for i := range path {
			path[i] = from.Add(to.Sub(from).Mul(i).Div(steps))
		}
		if err := g.sendAt(path, func() error { return a.desktop.PressButton(platform.Left) }); err != nil {
			return err
		}
		start := time.Now()
		for i := 1; i <= steps; i++ {
			action.Sleep(call, duration*time.Duration(i)/time.Duration(steps)-time.Since(start))
			if err := g.sendAt(path[i:i+1], nil); err != nil {
				return err
			}
		}
		// Drag and drop needs the target to have accepted before the button comes up.
		action.Sleep(call, dragStep)
		return nil
	})
}
