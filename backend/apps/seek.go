package apps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// answersTo reports whether an element has the name and role that are given, in any case.
func answersTo(e platform.Element, named action.Pick) bool {
	return (named.Name == "" || strings.EqualFold(strings.TrimSpace(e.Name), strings.TrimSpace(named.Name))) && hasRole(e, named.Role)
}

var roleSpelling = strings.NewReplacer(" ", "", "_", "", "-", "")

func hasRole(e platform.Element, role string) bool {
	return role == "" || strings.EqualFold(string(e.Role), roleSpelling.Replace(strings.TrimPrefix(role, "AX")))
}

const (
	// seekLimit is how long an element that is named gets to appear and be enabled, as when a dialog is opening.
	seekLimit = 2 * time.Second
	seekPoll  = 50 * time.Millisecond
)

// pick returns the element that the caller named, with the state that it is part of.
func (a *Apps) pick(call action.Call, aim action.Aim, named action.Pick) (*state, action.Element, error) {
	switch {
	case !named.Sought():
		return a.states.pick(call, aim, named)
	case aim.App == action.PrimaryScreen:
		return nil, action.Element{}, errNoElements
	}
	for start := time.Now(); ; action.Sleep(call, seekPoll) {
		found, e, err := a.seek(call, aim.App, named)
		if coming := err == nil && !e.Enabled || err != nil && action.AsError(err).Code == action.NotFound; !coming || time.Since(start) > seekLimit {
			return found, e, err
		}
		if err := call.Permit(); err != nil {
			return nil, e, err
		}
	}
}

var menus = []platform.Role{platform.RoleMenuBar, platform.RoleMenu, platform.RoleMenuItem}

func (a *Apps) seek(call action.Call, app string, named action.Pick) (*state, action.Element, error) {
	s, err := a.locate(app)
	if err != nil {
		return nil, action.Element{}, err
	}
	tree, err := a.readTree(call, s, "")
	if err != nil {
		return nil, action.Element{}, err
	}
	now := newState(call, s, choose(tree.Elements, action.Filter{NameFilter: strings.TrimSpace(named.Name), RoleFilter: named.Role}))
	matches := slices.DeleteFunc(slices.Clone(now.elements), func(e action.Element) bool {
		return !answersTo(e.Element, named) || named.InMenus && (e.Parent < 0 || !slices.Contains(menus, e.Role) && !slices.Contains(menus, now.elements[e.Parent].Role))
	})
	// A label, or the window's title, often repeats the name of its control.
	if controls := slices.DeleteFunc(slices.Clone(matches), func(e action.Element) bool {
		return e.Role == platform.RoleWindow || e.Role == platform.RoleStaticText
	}); len(controls) > 0 {
		matches = controls
	}
	switch what := strings.TrimSpace(fmt.Sprintf("%s %q", named.Role, named.Name)); len(matches) {
	case 0:
		return nil, action.Element{}, action.Errorf(action.NotFound, "No element in view is %s. %s", what, cmp.Or(tree.Hint, "List the elements to see what is there."))
	case 1:
		return now, matches[0], nil
	default:
		return nil, action.Element{}, action.Errorf(action.Ambiguous, "%d elements are %s. Add the role, or list the elements and use a reference.", len(matches), what)
	}
}

// WaitFor observes an app until it shows what is asked for, and then returns the elements that fit.
func (a *Apps) WaitFor(call action.Call, params action.Wait) (action.Observation, error) {
	if params.TimeoutMs > 0 {
		var cancel context.CancelFunc
		call.Context, cancel = context.WithTimeout(call.Context, time.Duration(params.TimeoutMs)*time.Millisecond)
		defer cancel()
	}
	if params.App == action.PrimaryScreen && (params.Name != "" || params.Role != "") {
		return action.Observation{}, errNoElements
	}
	for {
		began := time.Now()
		there, err := a.shows(call, params)
		switch why := cmp.Or(context.Cause(call), call.Permit(), err); {
		case why != nil && action.AsError(why).Code == action.TimedOut:
			return action.Observation{}, action.Errorf(action.TimedOut, "The time ran out before that was %s.", map[bool]string{true: "gone", false: "there"}[params.Gone])
		case why != nil:
			return action.Observation{}, why
		case params.Gone && !there:
			return action.Observation{App: action.App{ID: params.App}}, nil
		case !params.Gone && there:
			filter := action.Filter{NameFilter: strings.TrimSpace(params.Name), RoleFilter: params.Role}
			if params.App != action.PrimaryScreen {
				filter.Query = params.Text
			}
			return a.Observe(call, action.Capture{Target: params.Target, NoPicture: true, IncludeElements: filter != action.Filter{}, Filter: filter})
		}
		action.Sleep(call, max(seekPoll, min(time.Since(began), time.Second))) // A slow look gets half of a core at most.
	}
}

func (a *Apps) shows(call action.Call, params action.Wait) (bool, error) {
	s, err := a.locate(params.App)
	if err != nil && action.AsError(err).Code == action.NotFound {
		return false, nil
	}
	named := action.Pick{Name: params.Name, Role: params.Role}
	if err != nil || !named.Named() && params.Text == "" {
		return err == nil, err
	}
	tree, err := a.readTree(call, s, "")
	if err != nil {
		return false, err
	}
	if len(tree.Elements) > 1 || named.Named() {
		return slices.ContainsFunc(tree.Elements, func(e platform.Element) bool { return answersTo(e, named) && holds(textOf(e), params.Text) }), nil
	}
	reading, err := a.OCR(call, action.OCR{Aim: action.Aim{Target: params.Target}})
	return holds(strings.Join(strings.Fields(reading.Text), " "), params.Text), err
}
