package action

import (
	"cmp"

	"deskbridge/platform"
)

// Pick names an element: one of an earlier state, or the only one now in view with a name and role.
type Pick struct {
	Ref     string `json:"ref,omitempty" doc:"From a list of elements"`
	Name    string `json:"name,omitempty" doc:"In place of ref: the whole name, if one element has it"`
	Role    string `json:"role,omitempty" doc:"With name or alone, such as Button or TextField"`
	InMenus bool   `json:"inMenus,omitempty" doc:"Look only at menus and their items"`

	Index *int `json:"-"` // In the frame's list; in place of Ref, or beside it.
}

// Named reports whether an element is named at all.
func (p Pick) Named() bool { return p != Pick{InMenus: p.InMenus} }

// Sought reports whether the element is to be looked for in what is now in view.
func (p Pick) Sought() bool { return p.Ref == "" && p.Index == nil && p.Named() }

func (p Pick) source() (frame, ref string) { return "", p.Ref }

// Press presses an element.
type Press struct {
	Aim
	Pick
}

func (p Press) validate() error {
	if !p.Named() {
		return Errorf(Invalid, "Name the element: by its reference, or by its name and role.")
	}
	return nil
}

// Picked returns the parts that name the element.
func (p *Press) Picked() (*Aim, *Pick) { return &p.Aim, &p.Pick }

// Perform does one of the actions that an element lists.
type Perform struct {
	Press
	Action platform.ElementAction `json:"action" doc:"Press, Confirm, ShowMenu, Expand, Increment or Decrement"`
}

// SetValue replaces an element's text or number.
type SetValue struct {
	Press
	Value string `json:"value" min:"0" max:"10000"`
}

func (s SetValue) validate() error { return cmp.Or(s.Press.validate(), checkText(s.Value)) }

// ScrollElement turns the wheel over an element.
type ScrollElement struct {
	Press
	Wheel
}

func (s ScrollElement) validate() error { return cmp.Or(s.Press.validate(), s.Wheel.validate()) }
