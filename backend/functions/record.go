package functions

import (
	"encoding/json"
	"fmt"
	"slices"

	"deskbridge/backend/action"
)

// Slot is one value of a run's steps that callers are to give.
type Slot struct {
	Step int    `json:"step"`
	Key  string `json:"key"`
}

// CanVary reports whether a step's value can become a parameter. A whole command cannot: a
// parameter is always one word of it.
func CanVary(param action.Param) bool {
	var value any
	encoded, _ := json.Marshal(param.Value)
	return json.Unmarshal(encoded, &value) == nil && typeOf(value) != "" && param.Name != "command"
}

// FromSteps makes a function of a run, with a parameter for each slot.
func FromSteps(name, description string, steps []action.Step, slots []Slot) (Function, error) {
	f := Function{Name: name, Description: description}
	for i, step := range steps {
		written := step.Written()
		for _, param := range step.Given() {
			if !slices.Contains(slots, Slot{i, param.Name}) || !CanVary(param) {
				if placeholder.Match(written.Params[param.Name]) {
					return f, fmt.Errorf("the %s of step %d has {{…}} in it, which would be read as a parameter", param.Name, i+1)
				}
				continue
			}
			var value any
			_ = json.Unmarshal(written.Params[param.Name], &value)
			p := Parameter{Name: param.Name, Type: typeOf(value), Description: fmt.Sprintf("The %s of %s", param.Name, step.Name)}
			if named, ok := written.Params["name"]; ok && param.Name != "name" {
				p.Description = fmt.Sprintf("The %s for %.160s", param.Name, named)
			}
			if slices.ContainsFunc(slots, func(other Slot) bool { return other.Key == param.Name && other.Step != i }) {
				p.Name = fmt.Sprint(param.Name, i+1)
			}
			f.Parameters = append(f.Parameters, p)
			written.Params[param.Name] = json.RawMessage(`"{{` + p.Name + `}}"`)
		}
		f.Actions = append(f.Actions, written)
	}
	encoded, err := json.Marshal(f)
	if err != nil {
		return f, err
	}
	return Parse(encoded)
}
