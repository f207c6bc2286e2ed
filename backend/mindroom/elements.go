package mindroom

import (
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// axPrefix makes the catalogue's roles and actions into the macOS names that MindRoom's agents know.
const axPrefix = "AX"

// element names an element of the state, by either or both of its names.
type element struct {
	Ref   string `json:"element_ref,omitempty"`
	Index *int   `json:"element_index,omitempty" min:"0"`
}

func (e element) pick() action.Pick { return action.Pick{Ref: e.Ref, Index: e.Index} }

type targeted struct {
	aimed
	element
}

func (p targeted) press() action.Press {
	return action.Press{Aim: p.aim(), Pick: p.pick()}
}

func translateClickElement(j *job) error {
	var p targeted
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.ElementClick.With(p.press()))
	return err
}

func translateSetValue(j *job) error {
	var p struct {
		targeted
		Value string `json:"value" min:"0" max:"2000"`
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.ElementSetValue.With(action.SetValue{Press: p.press(), Value: p.Value}))
	return err
}

func translateScrollElement(j *job) error {
	var p struct {
		targeted
		wheel
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.ElementScroll.With(action.ScrollElement{Press: p.press(), Wheel: p.steps()}))
	return err
}

func translatePerformAction(j *job) error {
	var p struct {
		targeted
		Name string `json:"action_name"`
	}
	err := action.Decode(j.Parameters, &p)
	j.perform(p.control, action.ElementPerform.With(action.Perform{Press: p.press(), Action: platform.ElementAction(strings.TrimPrefix(p.Name, axPrefix))}))
	return err
}

// subroles lists the roles that macOS knows only as a kind of another.
var subroles = map[platform.Role][2]string{
	platform.RoleSecureField: {"AXTextField", "AXSecureTextField"},
	platform.RoleTab:         {"AXRadioButton", "AXTabButton"},
}

func renderElement(index int, e action.Element) fields {
	actions := []string{}
	for _, name := range e.Actions {
		actions = append(actions, axPrefix+string(name))
	}
	slices.Sort(actions)
	rendered := fields{"index": index, "depth": e.Depth, "ref": e.Ref, "role": axPrefix + e.Role, "settable": e.Settable, "actions": actions, "enabled": e.Enabled}
	optional := func(key string, present bool, value any) {
		if present {
			rendered[key] = value
		}
	}
	if names, isSubrole := subroles[e.Role]; isSubrole {
		rendered["role"], rendered["subrole"] = names[0], names[1]
	}
	optional("parent_index", e.Parent >= 0, e.Parent)
	optional("name", e.Name != "", e.Name)
	optional("value", e.Value != nil, e.Value)
	optional("bounds", !e.Bounds.Empty(), renderBounds(e.Bounds))
	optional("focused", e.Focused, true)
	optional("selected", e.Selected, true)
	return rendered
}
