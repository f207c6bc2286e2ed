package mindroom

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/platform"
)

// control holds the parameters that all control actions take.
type control struct {
	target
	Mode     string `json:"observation,omitempty" enum:"both,tree,screenshot,none"`
	SettleMs int    `json:"settle_ms,omitempty" min:"1" max:"2000"`
}

// aimed adds the state that the caller last saw.
type aimed struct {
	control
	State string `json:"state_id"`
}

func (p aimed) aim() action.Aim {
	return action.Aim{Target: action.Target(p.target), Frame: p.State, Permille: true}
}

type point struct {
	X int `json:"x" min:"0" max:"1000"`
	Y int `json:"y" min:"0" max:"1000"`
}

func (p point) in(a aimed) action.Move {
	return action.Move{Aim: a.aim(), X: float64(p.X), Y: float64(p.Y)}
}

// perform sets up a job to run a control step and report the state after it.
func (j *job) perform(p control, step action.Step) {
	mode := cmp.Or(p.Mode, modeBoth)
	j.do(step)
	j.run.Settle = time.Duration(p.SettleMs) * time.Millisecond
	if mode != modeNone {
		j.run.Closing = new(p.capture(mode, action.Filter{}))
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
	j.perform(p, action.AppLaunch.With(action.Named{Target: action.Target(p.target)}))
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
		Move: point{p.StartX, p.StartY}.in(p.aimed), EndX: float64(p.EndX), EndY: float64(p.EndY), DurationMs: p.DurationMs,
	}))
	return err
}

type wheel struct {
	Direction string `json:"direction" enum:"up,down,left,right"`
	Pages     int    `json:"pages,omitempty" min:"1" max:"10"`
}

func (w wheel) steps() action.Wheel {
	const stepsPerPage = 3
	return action.WheelToward(w.Direction, cmp.Or(w.Pages, 1)*stepsPerPage)
}

func translateScroll(j *job) error {
	p := struct {
		aimed
		wheel
		X int `json:"x,omitempty" min:"0" max:"1000"`
		Y int `json:"y,omitempty" min:"0" max:"1000"`
	}{X: action.Extent / 2, Y: action.Extent / 2}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.MouseScroll.With(action.Scroll{Aim: p.aim(), X: new(float64(p.X)), Y: new(float64(p.Y)), Wheel: p.steps()}))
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
	j.perform(p.control, action.KeyboardType.With(action.Type{Aim: p.aim(), Pick: p.pick(), Text: p.Text}))
	if err == nil && !p.pick().Named() && strings.ContainsAny(p.Text, "\r\n\t") {
		return action.Errorf(action.Invalid, "Text can hold line breaks and tabs only when it goes to an element. Send Enter or Tab as a key press.")
	}
	return err
}

func translateKeypress(j *job) error {
	var p struct {
		aimed
		Keys []string `json:"keys" min:"1" max:"3"`
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.KeyboardHotkey.With(action.Hotkey{Aim: p.aim(), Keys: p.Keys}))
	if err == nil && !isSafe(p.Keys) {
		return action.Errorf(action.NotApproved, "These keys could reach beyond the app. Use an arrow, home, end, pageup, pagedown or tab, "+
			"alone or with shift; backspace, delete, enter or escape; ctrl with a, c, x, v, z or f; or ctrl, shift, z.")
	}
	return err
}

var (
	movingKeys = []platform.Key{
		platform.KeyLeft, platform.KeyRight, platform.KeyUp, platform.KeyDown, platform.KeyHome, platform.KeyEnd,
		platform.KeyPageUp, platform.KeyPageDown, platform.KeyTab,
	}
	editingKeys  = []platform.Key{platform.KeyBackspace, platform.KeyDelete, platform.KeyEnter, platform.KeyEscape}
	shortcutKeys = []platform.Key{"a", "c", "x", "v", "z", "f"}
)

// isSafe reports whether keys are among the few that MindRoom's protocol has.
func isSafe(keys action.Keys) bool {
	switch chord, err := keys.Chord(); {
	case err != nil || chord.Alt || chord.Super || chord.Control:
		return false
	case chord.Shortcut && chord.Shift:
		return chord.Key == "z"
	case chord.Shortcut:
		return slices.Contains(shortcutKeys, chord.Key)
	default:
		return slices.Contains(movingKeys, chord.Key) || !chord.Shift && slices.Contains(editingKeys, chord.Key)
	}
}
