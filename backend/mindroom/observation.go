package mindroom

import (
	"deskbridge/backend/action"
	"deskbridge/backend/engine"
)

// The observation modes.
const (
	modeBoth       = "both"
	modeTree       = "tree"
	modeScreenshot = "screenshot"
	modeNone       = "none" // For control actions only.
)

func translateObservation(j *job) error {
	p := struct {
		action.Target
		Mode string `json:"observation,omitempty" enum:"both,tree,screenshot"`
	}{Mode: modeBoth}
	err := action.Decode(j.Parameters, &p)
	j.run.Step = action.ScreenCapture.With(action.Capture{Target: p.Target, NoPicture: p.Mode == modeTree})
	pictureOnly := j.Action == "screenshot"
	j.render = func(report engine.Report, upload uploader) response {
		reply, err := j.observed(action.ScreenCapture.Result(report.Step), p.Mode, upload)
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
	if mode != modeScreenshot {
		state["elements"] = []any{}
	}
	reply := j.success(fields{"action": j.Action, "observation": fields{"mode": mode}, "state": state})
	if mode == modeTree {
		return reply, nil
	}
	picture, err := seen.Picture, seen.PictureErr
	if err == nil {
		reply.Screenshot, err = upload(picture.JPEG, "image/jpeg")
	}
	if err != nil {
		reply.Result["follow_up_screenshot"] = "failed"
		reply.Result["warning"] = "There is no picture. " + action.AsError(err).Message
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
