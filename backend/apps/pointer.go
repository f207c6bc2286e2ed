package apps

import (
	"image"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

func (g *gesture) at(move action.Move) []image.Point {
	return []image.Point{g.state.point(move.X, move.Y)}
}

// Move puts the pointer on a point.
func (a *Apps) Move(call action.Call, params action.Move) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error { return g.sendAt(g.at(params), nil) })
}

// Click clicks once or twice.
func (a *Apps) Click(call action.Call, params action.Click) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		click := func() error { return a.desktop.Click(params.Button) }
		if err := g.sendAt(g.at(params.Move), click); err != nil || !params.DoubleClick {
			return err
		}
		// Checked anew: the first click may have uncovered another window.
		return g.sendAt(g.at(params.Move), click)
	})
}

// Scroll turns the wheel over a point.
func (a *Apps) Scroll(call action.Call, params action.Scroll) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		return g.sendAt(g.at(params.Move), func() error { return a.desktop.Scroll(params.StepsX, params.StepsY) })
	})
}

// dragStep is the time between the moves of a drag.
const dragStep = 16 * time.Millisecond

// Drag holds the left button along a straight line.
func (a *Apps) Drag(call action.Call, params action.Drag) (action.None, error) {
	return a.perform(call, params.Aim, func(g *gesture) error {
		from, to := g.state.point(params.X, params.Y), g.state.point(params.EndX, params.EndY)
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
			g.wait(duration*time.Duration(i)/time.Duration(steps) - time.Since(start))
			if err := g.sendAt(path[i:i+1], nil); err != nil {
				return err
			}
		}
		// Drag and drop needs the target to have accepted before the button comes up.
		g.wait(dragStep)
		return nil
	})
}
