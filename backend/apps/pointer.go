package apps

import (
	"image"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// reach readies the pointer for a point of the state, and returns it as a path. If what is there
// matters, it must still be what the caller saw.
func (g *gesture) reach(move action.Move, matters bool) ([]image.Point, error) {
	point := g.state.point(move.X, move.Y)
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

// Click clicks once or twice.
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
		click := func() error { return a.desktop.Click(params.Button) }
		if err := g.sendAt(at, click); err != nil || !params.DoubleClick {
			return err
		}
		return g.sendAt(at, click) // Checked anew: the first click may have uncovered another window.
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
		at, err := g.reach(params.Move, false)
		if err != nil {
			return err
		}
		return g.scroll(at[0], params.Wheel)
	})
}

func (g *gesture) scroll(at image.Point, wheel action.Wheel) error {
	return g.sendAt([]image.Point{at}, func() error { return g.desktop.Scroll(wheel.StepsX, wheel.StepsY) })
}

// dragStep is the time between the moves of a drag.
const dragStep = 16 * time.Millisecond

// Drag holds the left button along a straight line.
func (a *Apps) Drag(call action.Call, params action.Drag) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		at, err := g.reach(params.Move, true)
		if err != nil {
			return err
		}
		from, to := at[0], g.state.point(params.EndX, params.EndY)
		duration := time.Duration(params.DurationMs) * time.Millisecond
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
