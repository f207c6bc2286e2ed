// Package reference describes the catalogue for others: [Page] for people, [OpenAPI] and [Postman]
// for their tools. Its test keeps the copies in docs current, and no program contains it.
package reference

import (
	"fmt"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
)

const preamble = "# Actions\n\n" +
	"Every action of the [agent API](api.md), written from the catalogue by `build/task reference`. A parameter with `?` is\n" +
	"optional, and a string has 1 to 256 characters unless another limit is given. [openapi.json](api/openapi.json) has the\n" +
	"full shape of each result. MindRoom agents use [other names](mindroom.md).\n\n" +
	"These parameters mean the same wherever they appear:\n\n"

var shared = []string{"app", "frame", "imageWidth", "imageHeight"}

// Page returns the manual's page.
func Page() []byte {
	var page strings.Builder
	page.WriteString(preamble)
	move, _ := action.Lookup(action.MouseMove.Name)
	for _, name := range shared {
		page.WriteString(describeParam(name+"?", action.SchemaOf(move.Params)))
	}
	for _, d := range action.Catalogue() {
		fmt.Fprintf(&page, "\n## %s\n\n%s Risk: %s.", d.Name, d.Summary, d.Risk)
		var common, own []string
		for _, name := range action.Describe(d.Params) {
			if plain := strings.TrimSuffix(name, "?"); slices.Contains(shared, plain) {
				common = append(common, "`"+plain+"`")
			} else {
				own = append(own, describeParam(name, action.SchemaOf(d.Params)))
			}
		}
		if common != nil {
			fmt.Fprintf(&page, " Takes %s.", strings.Join(common, ", "))
		}
		if page.WriteString("\n"); own != nil {
			page.WriteString("\n" + strings.Join(own, ""))
		}
	}
	return []byte(page.String())
}

func describeParam(name string, object *action.Schema) string {
	s := object.Properties[strings.TrimSuffix(name, "?")]
	kind := strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Type), "[]"), " ", " or ")
	switch {
	case s.Enum != nil:
		kind = strings.Join(s.Enum, ", ")
	case s.Minimum != nil && s.Maximum != nil:
		kind += fmt.Sprintf(", %v to %.0f", *s.Minimum, *s.Maximum)
	case s.Minimum != nil:
		kind += fmt.Sprintf(", from %v", *s.Minimum)
	case s.MaxLength != nil:
		kind += fmt.Sprintf(", up to %.0f characters", *s.MaxLength)
	}
	return strings.TrimSuffix(fmt.Sprintf("- `%s` (%s): %s", name, kind, s.Description), ": ") + "\n"
}

func resultSchema(d action.Definition) *action.Schema { return action.SchemaOf(agentapi.ResultType(d)) }
