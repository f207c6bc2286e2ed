package functions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"deskbridge/backend/action"
)

var placeholder = regexp.MustCompile(`\{\{ *([A-Za-z]\w*) *\}\}`)

func (p Parameter) kind() string { return cmp.Or(p.Type, "string") }

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	default:
		return ""
	}
}

// Expand returns the steps with the caller's arguments in them, or an *action.Error.
func (f Function) Expand(arguments action.Object) ([]action.Written, error) {
	values, err := f.bind(arguments)
	if err != nil {
		return nil, err
	}
	var steps []action.Written
	for _, step := range f.Actions {
		filled := action.Written{Action: step.Action, Params: action.Object{}}
		for key, raw := range step.Params {
			var value any
			_ = json.Unmarshal(raw, &value) // It was JSON when it was saved.
			if command, ok := value.(string); ok && key == "command" && strings.EqualFold(step.Action, action.ShellExecute.Name) {
				value = fillCommand(command, values, runtime.GOOS == "windows")
			} else {
				value = fill(value, values)
			}
			filled.Params[key], _ = json.Marshal(value)
		}
		steps = append(steps, filled)
	}
	return steps, nil
}

func (f Function) bind(arguments action.Object) (map[string]any, error) {
	values := map[string]any{}
	for _, p := range f.Parameters {
		var given any
		_ = json.Unmarshal(arguments[p.Name], &given) // One that is left out stays nil.
		if given == nil {
			given = p.Default
		}
		if values[p.Name] = given; typeOf(given) != p.kind() {
			return nil, action.Errorf(action.Invalid, "Parameter %s is required, and must be a %s.", p.Name, p.kind())
		}
	}
	for name := range arguments {
		if _, declared := values[name]; !declared {
			return nil, action.Errorf(action.Invalid, "The function %s has no parameter %.60q.", f.Name, name)
		}
	}
	return values, nil
}

// fill puts values in, once: a value is never read for placeholders itself. A string that is only
// a placeholder takes its value's type.
func fill(value any, values map[string]any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = fill(item, values)
		}
	case map[string]any:
		for key, member := range value {
			value[key] = fill(member, values)
		}
	case string:
		if match := placeholder.FindStringSubmatch(value); match != nil && match[0] == value {
			return values[match[1]]
		}
		return placeholder.ReplaceAllStringFunc(value, func(found string) string { return text(values[placeholder.FindStringSubmatch(found)[1]]) })
	}
	return value
}

func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// PowerShell takes typographic quotes for plain ones.
var powerShellQuotes = regexp.MustCompile("['‘’‚‛]")

// fillCommand passes values through variables, which no shell reads as code, whatever quotes are
// around the placeholder.
func fillCommand(command string, values map[string]any, powerShell bool) string {
	var (
		settings []string
		out      strings.Builder
		last     int
	)
	for _, at := range placeholder.FindAllStringSubmatchIndex(command, -1) {
		name := command[at[2]:at[3]]
		variable, value := "arg_"+name, text(values[name])
		setting, use := variable+"='"+strings.ReplaceAll(value, "'", `'\''`)+"'; ", "${"+variable+"}"
		if powerShell {
			setting = "$" + variable + "='" + powerShellQuotes.ReplaceAllString(value, "$0$0") + "'; "
		}
		if !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
		switch quote := openQuote(command[:at[0]], powerShell); {
		case quote == '\'' && !powerShell:
			use = `'"` + use + `"'`
		case quote == 0 && !powerShell:
			use = `"` + use + `"`
		}
		out.WriteString(command[last:at[0]] + use)
		last = at[1]
	}
	return strings.Join(settings, "") + out.String() + command[last:]
}

// openQuote returns the quote that is open at the end of a command's start, or zero.
func openQuote(start string, powerShell bool) (quote byte) {
	for i := 0; i < len(start); i++ {
		switch c := start[i]; {
		case c == '\\' && quote != '\'' && !powerShell:
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
	}
	return quote
}
