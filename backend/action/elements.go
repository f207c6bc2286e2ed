package action

import "deskbridge/platform"

// Pick names an element of a state by either or both of its names.
type Pick struct {
	Ref   string `json:"ref,omitempty"`
	Index *int   `json:"index,omitempty" min:"0"`
}

// Named reports whether an element is named at all.
func (p Pick) Named() bool { return p != Pick{} }

// Press presses an element.
type Press struct {
	Aim
	Pick
}

// Perform does one of the actions that an element lists.
type Perform struct {
	Press
	Action platform.ElementAction `json:"action"`
}

// SetValue replaces an element's text or number.
type SetValue struct {
	Press
	Value string `json:"value" min:"0" max:"2000"`
}

func (s SetValue) validate() error { return checkText(s.Value, true) }

// ScrollElement turns the wheel over an element.
type ScrollElement struct {
	Press
	Wheel
}
