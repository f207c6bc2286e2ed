package mindroom

import (
	"fmt"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/visible"
)

// The observation modes.
const (
	modeBoth       = "both"
	modeTree       = "tree"
	modeScreenshot = "screenshot"
	modeNone       = "none" // For control actions only.
)

// target names an app by its exact id.
type target struct {
	App string `json:"app"`
}

func (t target) capture(mode string, filter action.Filter) action.Step {
	return action.ScreenCapture.With(action.Capture{Target: action.Target(t), Shot: action.Shot{Unfitted: true}, NoPicture: mode == modeTree, Filter: filter})
}

func translateObservation(j *job) error {
	p := struct {
		target
		Mode string `json:"observation,omitempty" enum:"both,tree,screenshot"`

		// These three go beyond MindRoom's own bridge.
		Query string `json:"query,omitempty"`
		State string `json:"state_id,omitempty"`
		element
	}{Mode: modeBoth}
	err := action.Decode(j.Parameters, &p)
	j.do(p.capture(p.Mode, action.Filter{Query: p.Query, Frame: p.State, Ref: p.Ref, Index: p.Index}))
	pictureOnly := j.Action == "screenshot"
	j.render = func(report engine.Report, upload uploader) response {
		reply, err := j.observed(action.ScreenCapture.Result(report.Steps[0]), p.Mode, upload)
		if err != nil && pictureOnly {
			return j.failure(err)
		}
		return reply
	}
	if err == nil && pictureOnly && p.Mode == modeTree {
		return action.Errorf(action.Invalid, "The screenshot action always takes a picture. Use get_app_state for the tree alone.")
	}
	return err
}

// observed renders an observation. If its picture is missing, the reply says so and the error says why.
func (j *job) observed(seen action.Observation, mode string, upload uploader) (response, error) {
	state := fields{
		"state_id": seen.Frame, "app": fields{"id": seen.App.ID, "name": seen.App.Name}, "window": renderBounds(seen.Window),
		"truncated": false, "stability": "stable",
	}
	if seen.Unstable {
		state["stability"] = "unstable"
	}
	if seen.Hint != "" {
		state["note"] = seen.Hint
	}
	reply := j.success(fields{"action": j.Action, "observation": fields{"mode": mode}, "state": state})
	if mode != modeScreenshot {
		listElements(state, seen, reply.room()-observationReserve)
	}
	if mode == modeTree {
		return reply, nil
	}
	picture, err := seen.Picture, seen.PictureErr
	if err == nil {
		reply.Screenshot, err = upload(picture.JPEG, "image/jpeg")
	}
	if err != nil {
		reply.Result["follow_up_screenshot"] = "failed"
		reply.Result["warning"] = "There is no picture. " + visible.Cut(action.AsError(err).Message, maxCauseLength)
		return reply, err
	}
	reply.Result["screen"] = renderSize(picture.Primary.Bounds.Size())
	reply.Result["capture"] = renderBounds(seen.Window)
	reply.Result["image"] = renderSize(picture.Size)
	reply.Result["coordinates"] = fields{
		"display": renderDisplay(picture.Display), "logical_bounds": renderBounds(seen.Window),
		"source_pixels": renderSize(picture.SourceSize), "capture_scale": picture.Display.Scale,
	}
	return reply, nil
}

// observationReserve covers what joins a reply after its elements: the picture or a warning, and a note.
const observationReserve, maxCauseLength = 1800, 200

// listElements puts as many elements into a state as fit in room, and says what was left out.
func listElements(state fields, seen action.Observation, room int) {
	elements := []fields{}
	for i, e := range seen.Elements {
		rendered := renderElement(i, e)
		if room -= sizeOf(rendered) + len(","); room < 0 {
			break
		}
		elements = append(elements, rendered)
	}
	state["elements"] = elements
	if omitted := len(seen.Elements) - len(elements); omitted > 0 || seen.Cut {
		what := fmt.Sprintf("%d less useful elements are left out.", omitted)
		if seen.Cut {
			what = "Not all that is in view could be read."
		}
		state["truncated"], state["stability"], state["omitted_elements"] = true, "truncated", omitted
		state["note"] = what + " Pass query to get_app_state to search, or state_id and element_ref for what is under one element. " +
			"Coordinates and keys still work."
	}
}
