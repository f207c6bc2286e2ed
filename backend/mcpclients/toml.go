package mcpclients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const serversTable = "mcp_servers"

// editTOML edits the text, since no library writes TOML back with its comments, and then checks
// that the result means the old file with those two settings.
func editTOML(text []byte, command []string) ([]byte, error) {
	want := map[string]any{}
	if err := toml.Unmarshal(text, &want); err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	server := table(table(want, serversTable), serverName)
	var arguments []any
	for _, word := range command[1:] {
		arguments = append(arguments, word)
	}
	if server["command"] == command[0] && reflect.DeepEqual(server["args"], arguments) {
		return text, nil
	}
	server["command"], server["args"] = command[0], arguments

	edited, got := splice(text, command), map[string]any{}
	if toml.Unmarshal(edited, &got) != nil || !reflect.DeepEqual(got, want) {
		return nil, errors.New("its " + serversTable + " are written in a way that cannot be added to; add the server by hand")
	}
	return edited, nil
}

func table(parent map[string]any, name string) map[string]any {
	inner, ok := parent[name].(map[string]any)
	if !ok {
		inner = map[string]any{}
		parent[name] = inner
	}
	return inner
}

// splice puts the two settings under the server's header, in place of any that it has.
func splice(text []byte, command []string) []byte {
	end := lineEnd(text)
	program, _ := json.Marshal(command[0]) // JSON's strings and lists are TOML's too.
	arguments, _ := json.Marshal(command[1:])
	settings := fmt.Sprintf("command = %s%sargs = %s%s", program, end, arguments, end)

	var (
		parser      unstable.Parser
		edited      []byte
		copied      int
		ours, found bool
	)
	lineAfter := func(offset int) int {
		_, rest, _ := bytes.Cut(text[offset:], []byte("\n"))
		return len(text) - len(rest)
	}
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var (
			names []string
			last  int
		)
		for keys := expression.Key(); keys.Next(); {
			names, last = append(names, string(keys.Node().Data)), int(keys.Node().Raw.Offset)
		}
		switch name := strings.Join(names, "."); {
		case expression.Kind != unstable.KeyValue:
			if ours = name == serversTable+"."+serverName; ours {
				next := lineAfter(last)
				edited, copied, found = slices.Concat(edited, bytes.TrimRight(text[copied:next], "\r\n"), []byte(end+settings)), next, true
			}
		case ours && (name == "command" || name == "args"):
			start := int(expression.Raw.Offset)
			edited, copied = append(edited, text[copied:start]...), lineAfter(start+int(expression.Raw.Length))
		}
	}
	if edited = append(edited, text[copied:]...); found {
		return edited
	}
	if len(edited) > 0 {
		edited = append(edited, strings.Repeat(end, map[bool]int{true: 1, false: 2}[bytes.HasSuffix(edited, []byte("\n"))])...)
	}
	return fmt.Appendf(edited, "[%s.%s]%s%s", serversTable, serverName, end, settings)
}
