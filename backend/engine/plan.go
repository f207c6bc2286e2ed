package engine

import (
	"cmp"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/folders"
)

// Plan names each step's app and folder by its id, where the caller gave another name or left it
// out, and does the same for the closing observation. That is dropped if it has no app to look at.
//
// Steps with coordinates and no frame get the one that frames has for their app.
func (e *Engine) Plan(run *Run, frames map[string]string) error {
	grant := e.authority.View().Caller(run.Caller).Grant
	var focused, last string
	for i, step := range run.Steps {
		if place, ok := step.Params.(action.Place); ok {
			var err error
			if run.Steps[i].Params, err = folders.Identify(grant.Folders, place); err != nil {
				return err
			}
		}
		if upload, ok := step.Params.(action.PageUpload); ok {
			var err error
			if upload.Paths, err = folders.Absolute(grant.Folders, upload.Paths); err != nil {
				return err
			}
			run.Steps[i].Params = upload
		}
		if step.Scope != action.ScopeApp {
			continue
		}
		app, err := e.identify(*run, step, grant.Apps, focused)
		if err != nil {
			return err
		}
		if run.Steps[i], last = step.Aimed(app, frames[app]), app; slices.Contains(focusing, step.Name) {
			focused = app
		}
	}
	// Later steps are for whichever page the earlier ones lead to.
	if first := slices.IndexFunc(run.Steps, func(step action.Step) bool { return step.Scope == action.ScopeBrowser }); first >= 0 {
		run.Steps[first] = e.parts.Browser.Pin(action.Call{Owner: string(run.Caller), Session: run.Session}, run.Steps[first])
	}
	if run.Closing != nil {
		// A run that has closed or hidden its app, or never had one, is not about what is on screen.
		final := run.Steps[len(run.Steps)-1].Name
		app, err := e.identify(*run, *run.Closing, grant.Apps, last)
		if run.Closing = new(run.Closing.Aimed(app, "")); err != nil || app == "" || final == action.AppClose.Name || final == action.WindowMinimize.Name {
			run.Closing = nil
		}
	}
	return nil
}

var focusing = []string{action.AppFocus.Name, action.AppLaunch.Name, action.WindowFocus.Name}

// identify returns a name that fits no granted app as it is, for consent to refuse.
func (e *Engine) identify(run Run, step action.Step, granted []string, focused string) (string, error) {
	name, fitting := step.Need().App, granted
	if e.parts.Apps != nil && name == "" {
		name = e.parts.Apps.AppOf(action.Call{Owner: string(run.Caller), Session: run.Session}, step)
	}
	switch name = cmp.Or(name, focused); {
	case slices.Contains(granted, name):
		return name, nil
	case name != "" && e.parts.Apps == nil:
		return name, nil
	case name != "":
		fitting = e.parts.Apps.Fitting(granted, name)
	}
	switch len(fitting) {
	case 0:
		return name, nil
	case 1:
		return fitting[0], nil
	default:
		return "", action.Errorf(action.Ambiguous, "Say which app is meant, as app: one of %s.", strings.Join(fitting, ", "))
	}
}
