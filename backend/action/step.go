package action

import (
	"encoding/json"
	"reflect"
)

// Step is an action with its parameters.
type Step struct {
	Spec
	Params any
}

// Need is what a step asks of consent.
type Need struct {
	Scope Scope
	Risk  Risk
	App   string // For ScopeApp.
}

// Need returns what the step asks of consent.
func (s Step) Need() Need {
	need := Need{Scope: s.Scope, Risk: s.Risk}
	if params, ok := s.Params.(interface{ app() string }); ok {
		need.App = params.app()
	}
	if params, ok := s.Params.(interface{ raise(*Need) }); ok {
		params.raise(&need)
	}
	return need
}

// RiskOf returns the highest risk among steps.
func RiskOf(steps []Step) (risk Risk) {
	for _, step := range steps {
		risk = max(risk, step.Need().Risk)
	}
	return risk
}

// Validate checks the parameters against their limits.
func (s Step) Validate() error {
	if err := checkFields(s.Params); err != nil {
		return err
	}
	if params, ok := s.Params.(interface{ validate() error }); ok {
		return params.validate()
	}
	return nil
}

// Source returns the frame and the element reference that the step names, if it does.
func (s Step) Source() (frame, ref string) {
	if params, ok := s.Params.(interface{ source() (string, string) }); ok {
		frame, ref = params.source()
	}
	if params, ok := s.Params.(interface{ frame() string }); ok {
		frame = params.frame()
	}
	return frame, ref
}

// Edited returns the step with what edit makes of a pointer to a copy of its parameters.
func (s Step) Edited(edit func(params any)) Step {
	params := reflect.New(reflect.TypeOf(s.Params))
	params.Elem().Set(reflect.ValueOf(s.Params))
	edit(params.Interface())
	return Step{Spec: s.Spec, Params: params.Elem().Interface()}
}

// Aimed returns the step with its app named by id. If it has coordinates and no frame, it gets that frame.
func (s Step) Aimed(app, frame string) Step {
	type spatial interface {
		spatial() bool
		frame() string
		setFrame(string)
	}
	return s.Edited(func(params any) {
		if target, ok := params.(interface{ setApp(string) }); ok {
			target.setApp(app)
		}
		if aim, ok := params.(spatial); ok && aim.spatial() && aim.frame() == "" {
			aim.setFrame(frame)
		}
	})
}

// Param is one parameter that a step has been given.
type Param struct {
	Name  string
	Value any
}

// Given lists the step's parameters, without the optional ones that are unset.
func (s Step) Given() []Param {
	if s.Params == nil {
		return nil
	}
	var given []Param
	for _, f := range fieldsOf(reflect.ValueOf(s.Params)) {
		if !f.optional || !f.value.IsZero() {
			given = append(given, Param{f.name, reflect.Indirect(f.value).Interface()})
		}
	}
	return given
}

// Written is a step as callers and saved runs write it.
type Written struct {
	Action string `json:"action"`
	Params Object `json:"params,omitempty"`
}

// Written returns the step in the form that Parse reads.
func (s Step) Written() Written {
	written := Written{Action: s.Name, Params: Object{}}
	for _, param := range s.Given() {
		written.Params[param.Name], _ = json.Marshal(param.Value) // Parameters are plain values.
	}
	return written
}

// Parse returns the valid step that is written, or an *Error that names the fault.
func (w Written) Parse() (Step, error) {
	definition, known := Lookup(w.Action)
	if !known {
		return Step{}, Errorf(Invalid, "There is no action %.60q.", w.Action)
	}
	return definition.Parse(w.Params)
}

// UnmarshalJSON refuses keys other than the two, which would be parameters in the wrong place.
func (w *Written) UnmarshalJSON(data []byte) error {
	var members Object
	if json.Unmarshal(data, &members) != nil {
		return Errorf(Invalid, "Each step must be an object with action and params.")
	}
	return DecodeExplained(members, w)
}
