package host

import (
	"errors"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
)

// Overrides replace parts of the saved setup for one run.
type Overrides struct {
	Controller               matrix.Pin
	Requesters, Agents, Apps []string
	Extension                *bool // Gives, or takes away, the person's own browser.
}

// regrant returns a saved grant as it is for this run.
func (o Overrides) regrant(grant consent.Grant) consent.Grant {
	switch {
	case o.Extension == nil:
	case *o.Extension:
		grant.Browser = action.ExtensionBrowser
	case grant.Browser == action.ExtensionBrowser:
		grant.Browser = ""
	}
	return replaceApps(grant, o.Apps)
}

// apply returns the callers of a run. One that is not saved gets only what all saved callers of its
// controller have.
func (o Overrides) apply(saved []settings.Caller) ([]settings.Caller, error) {
	if err := errors.Join(mindroom.ValidateNames(o.Requesters, o.Agents), consent.Grant{Apps: o.Apps}.Validate()); err != nil {
		return nil, err
	}
	controllers := settings.Controllers(saved)
	if o.Controller != (matrix.Pin{}) {
		if err := mindroom.ValidateController(o.Controller); err != nil {
			return nil, err
		}
		if !slices.Contains(controllers, o.Controller) && (len(o.Requesters) == 0 || len(o.Agents) == 0 || len(o.Apps) == 0) {
			return nil, errors.New("a controller that is not saved needs --allow-requester, --allow-agent and --allow-app")
		}
		controllers = []matrix.Pin{o.Controller}
	}
	var callers []settings.Caller
	for _, controller := range controllers {
		own := slices.DeleteFunc(slices.Clone(saved), func(c settings.Caller) bool { return c.Controller != controller })
		for _, c := range o.names(controller, own) {
			if index := indexOf(own, c); index >= 0 {
				c.Grant = own[index].Grant
			} else if len(own) > 0 {
				c.Grant = own[0].Grant
				for _, other := range own {
					c.Grant = c.Grant.Intersect(other.Grant)
				}
			}
			if c.Grant = o.regrant(c.Grant); indexOf(callers, c) < 0 {
				callers = append(callers, c)
			}
		}
	}
	if len(callers) == 0 {
		return nil, ErrNotPaired
	}
	return callers, nil
}

// names returns a controller's saved callers with the overriding names in place of theirs.
func (o Overrides) names(controller matrix.Pin, saved []settings.Caller) []settings.Caller {
	or := func(names []string, name string) []string {
		if len(names) > 0 {
			return names
		}
		return []string{name}
	}
	callers := cross(controller, o.Requesters, o.Agents)
	for _, c := range saved {
		callers = append(callers, cross(controller, or(o.Requesters, c.Requester), or(o.Agents, c.Agent))...)
	}
	return callers
}
