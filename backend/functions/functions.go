// Package functions holds runs that the person has saved under a name. [Parse] reads one from a
// file, [FromSteps] makes one of a past run, and [Function.Expand] fills in its parameters.
//
// A function grants nothing: its steps pass the same gates as any other run's.
package functions

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/userfile"
)

// MaxSize bounds a function's JSON.
const MaxSize = 64 << 10

// Function is a saved run. In the strings of its steps, {{name}} stands for a parameter.
type Function struct {
	Name           string           `json:"name" max:"48"`
	Description    string           `json:"description,omitempty" min:"0" max:"300"`
	Parameters     []Parameter      `json:"parameters,omitempty" max:"16"`
	Actions        []action.Written `json:"actions" min:"1" max:"64"`
	Observe        string           `json:"observe,omitempty" enum:"screenshot,tree,none"`
	TimeoutSeconds float64          `json:"timeoutSeconds,omitempty"`
}

// Parameter is a value that the caller gives.
type Parameter struct {
	Name        string `json:"name" max:"32"`
	Type        string `json:"type,omitempty" enum:"string,number,boolean"` // Default: string.
	Description string `json:"description,omitempty" min:"0" max:"200"`
	Default     any    `json:"default,omitempty"` // Without one, it is required.
}

// UnmarshalJSON holds a parameter to its limits.
func (p *Parameter) UnmarshalJSON(data []byte) error {
	var members action.Object
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	return action.DecodeExplained(members, p)
}

// Parse reads and checks a function as a person saved it.
func Parse(saved []byte) (f Function, err error) {
	if len(saved) > MaxSize {
		return f, fmt.Errorf("a function has at most %d KiB", MaxSize>>10)
	}
	object, err := userfile.JSONObject(saved)
	if err != nil {
		return f, err
	}
	var members action.Object
	if err := json.Unmarshal(object, &members); err != nil {
		return f, err
	}
	if err := action.DecodeExplained(members, &f); err != nil {
		return f, err
	}
	f.Name = strings.ToLower(strings.TrimSpace(f.Name))
	return f, f.validate()
}

var (
	namePattern      = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
	parameterPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
)

// Reserved lists the names of the MCP tools, which no function can have. Nor can one start with "deskbridge".
var Reserved = []string{"screenshot", "mouse", "keyboard", "ui", "app", "clipboard", "ocr", "window", "files", "shell", "browser", "remote_control"}

func (f Function) validate() error {
	switch {
	case !namePattern.MatchString(f.Name):
		return fmt.Errorf("the name %q must start with a letter, and have only letters, digits, _ and -", f.Name)
	case slices.Contains(Reserved, f.Name) || strings.HasPrefix(f.Name, "deskbridge"):
		return fmt.Errorf("the name %q belongs to a built-in tool; choose another", f.Name)
	}
	for i, p := range f.Parameters {
		switch {
		case !parameterPattern.MatchString(p.Name) || p.Name == "peer":
			return fmt.Errorf("%q cannot be a parameter's name; use letters, digits and _, and not peer", p.Name)
		case action.NamesCredential(p.Name):
			return fmt.Errorf("the parameter %s is named like a credential, and agents must never be handed those", p.Name)
		case slices.ContainsFunc(f.Parameters[:i], func(other Parameter) bool { return strings.EqualFold(other.Name, p.Name) }):
			return fmt.Errorf("the parameter %s is declared twice", p.Name)
		case p.Default != nil && typeOf(p.Default) != p.kind():
			return fmt.Errorf("the default of %s is not a %s", p.Name, p.kind())
		}
	}
	for i, step := range f.Actions {
		if err := f.checkStep(step); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// checkStep checks as much as does not depend on what a caller gives.
func (f Function) checkStep(step action.Written) error {
	definition, known := action.Lookup(step.Action)
	if !known || definition.Name == action.RequestStatus.Name {
		return fmt.Errorf("there is no action %.60q for a run", step.Action)
	}
	open := false
	for key, raw := range step.Params {
		if action.SchemaOf(definition.Params).Properties[key] == nil {
			return fmt.Errorf("%s has no parameter %.60q; it takes: %s", definition.Name, key, strings.Join(action.Describe(definition.Params), ", "))
		}
		for _, match := range placeholder.FindAllSubmatch(raw, -1) {
			if open = true; !slices.ContainsFunc(f.Parameters, func(p Parameter) bool { return p.Name == string(match[1]) }) {
				return fmt.Errorf("%s is not among the parameters", match[0])
			}
		}
	}
	if open {
		return nil
	}
	_, err := definition.Parse(step.Params)
	return err
}

// Schema describes the function's parameters.
func (f Function) Schema() *action.Schema {
	schema := &action.Schema{Type: "object", Properties: map[string]*action.Schema{}}
	for _, p := range f.Parameters {
		property := &action.Schema{Type: p.kind(), Description: p.Description}
		if p.Default == nil {
			schema.Required = append(schema.Required, p.Name)
		} else {
			property.Description = strings.TrimSpace(fmt.Sprintf("%s (default: %v)", p.Description, p.Default))
		}
		schema.Properties[p.Name] = property
	}
	return schema
}
