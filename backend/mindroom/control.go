package mindroom

import (
	"cmp"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/platform"
)

// control holds the parameters that all control actions take.
type control struct {
	action.Target
	Mode     string `json:"observation,omitempty" enum:"both,tree,screenshot,none"`
	SettleMs int    `json:"settle_ms,omitempty" min:"1" max:"2000"`
}

// aimed adds the state that the caller last saw.
type aimed struct {
	control
	State string `json:"state_id"`
}

func (p aimed) aim() action.Aim { return action.Aim{Target: p.Target, Frame: p.State} }

type point struct {
	X int `json:"x" min:"0" max:"1000"`
	Y int `json:"y" min:"0" max:"1000"`
}

func (p point) in(a aimed) action.Move { return action.Move{Aim: a.aim(), X: p.X, Y: p.Y} }

// perform sets up a job to run a control step and report the state after it.
func (j *job) perform(p control, step action.Step) {
	mode := cmp.Or(p.Mode, modeBoth)
	j.run.Step, j.run.Settle = step, time.Duration(p.SettleMs)*time.Millisecond
	if mode != modeNone {
		j.run.Closing = &action.Capture{Target: p.Target, NoPicture: mode == modeTree}
	}
	j.render = func(report engine.Report, upload uploader) response {
		reply := j.success(fields{"action": j.Action})
		switch {
		case mode == modeNone:
			reply.Result["observation"] = fields{"mode": mode}
		case report.Closing.Status == action.Completed:
			reply, _ = j.observed(action.ScreenCapture.Result(report.Closing), mode, upload)
		default:
			reply.Result["follow_up_state"] = "failed"
			reply.Result["warning"] = "The action was done, but its result could not be observed. " + report.Closing.Err.Message
		}
		reply.Result["action_completed"] = true
		return reply
	}
}

func translateLaunch(j *job) error {
	var p control
	err := action.Decode(j.Parameters, &p)
	j.perform(p, action.AppLaunch.With(p.Target))
	return err
}

func translateHover(j *job) error {
	var p struct {
		aimed
		point
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.MouseMove.With(p.in(p.aimed)))
	return err
}

func translateClick(j *job) error {
	p := struct {
		aimed
		point
		Button platform.Button `json:"button,omitempty" enum:"left,middle,right"`
	}{Button: platform.Left}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.MouseClick.With(action.Click{Move: p.in(p.aimed), Button: p.Button, DoubleClick: j.Action == "double_click"}))
	return err
}

func translateDrag(j *job) error {
	p := struct {
		aimed
		StartX     int `json:"start_x" min:"0" max:"1000"`
		StartY     int `json:"start_y" min:"0" max:"1000"`
		EndX       int `json:"end_x" min:"0" max:"1000"`
		EndY       int `json:"end_y" min:"0" max:"1000"`
		DurationMs int `json:"duration_ms,omitempty" min:"100" max:"2000"`
	}{DurationMs: 500}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.MouseDrag.With(action.Drag{
		Move: point{p.StartX, p.StartY}.in(p.aimed), EndX: p.EndX, EndY: p.EndY, DurationMs: p.DurationMs,
	}))
	return err
}

type wheel struct {
	Direction string `json:"direction" enum:"up,down,left,right"`
	Pages     int    `json:"pages,omitempty" min:"1" max:"10"`
}

func (w wheel) steps() action.Wheel {
	const stepsPerPage = 3
	steps := cmp.Or(w.Pages, 1) * stepsPerPage
	return map[string]action.Wheel{"up": {StepsY: -steps}, "down": {StepsY: steps}, "left": {StepsX: -steps}, "right": {StepsX: steps}}[w.Direction]
}

func translateScroll(j *job) error {
	p := struct {
		aimed
		wheel
		X int `json:"x,omitempty" min:"0" max:"1000"`
		Y int `json:"y,omitempty" min:"0" max:"1000"`
	}{X: action.Extent / 2, Y: action.Extent / 2}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.MouseScroll.With(action.Scroll{Move: point{p.X, p.Y}.in(p.aimed), Wheel: p.steps()}))
	if err == nil && (j.Parameters["x"] == nil) != (j.Parameters["y"] == nil) {
		return action.Errorf(action.Invalid, "Give both x and y, or neither.")
	}
	return err
}

func translateTypeText(j *job) error {
	var p struct {
		aimed
		element
		Text string `json:"text" max:"2000"`
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.KeyboardType.With(action.Type{Aim: p.aim(), Pick: action.Pick(p.element), Text: p.Text}))
	return err
}

func translateKeypress(j *job) error {
	var p struct {
		aimed
		Keys []string `json:"keys" min:"1" max:"3"`
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.KeyboardHotkey.With(action.Hotkey{Aim: p.aim(), Keys: p.Keys}))
	return err
}
