package mcpclients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// editJSON returns the editor of a file that keeps its servers under a key. Comments are allowed.
func editJSON(key string, typed bool) editor {
	return func(text []byte, command []string) ([]byte, error) {
		end := lineEnd(text)
		if len(bytes.TrimSpace(text)) == 0 {
			text = []byte("{}" + end)
		}
		file, err := hujson.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("it is not valid JSON (%w)", err)
		}
		servers, err := member(&file, key, end+"  ")
		if err != nil {
			return nil, err
		}
		server, err := member(servers, serverName, end+"    ")
		if err != nil {
			return nil, err
		}
		// Other settings of the entry, such as its environment, are the person's.
		wanted := [][2]any{{"command", command[0]}, {"args", command[1:]}}
		if typed {
			wanted = append(wanted, [2]any{"type", "stdio"})
		}
		for _, pair := range wanted {
			setting, err := member(server, fmt.Sprint(pair[0]), end+"      ")
			if err != nil {
				return nil, err
			}
			set(setting, pair[1])
		}
		return file.Pack(), nil
	}
}

// member returns an object's member of that name, which it adds as an empty object if need be.
func member(parent *hujson.Value, name, indent string) (*hujson.Value, error) {
	if literal, ok := parent.Value.(hujson.Literal); ok && literal.Kind() == 'n' {
		parent.Value = &hujson.Object{}
	}
	object, ok := parent.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it has something other than an object where " + name + " belongs")
	}
	for i, existing := range slices.Backward(object.Members) { // Of two with one name, the last counts.
		if literal, _ := existing.Name.Value.(hujson.Literal); literal.String() == name {
			return &object.Members[i].Value, nil
		}
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(indent), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: &hujson.Object{}},
	}
	if len(object.Members) == 0 && len(bytes.TrimSpace(object.AfterExtra)) == 0 {
		object.AfterExtra = hujson.Extra(indent[:len(indent)-2])
	}
	// At the front, it needs no comma put between an earlier member and that one's comment.
	object.Members = slices.Insert(object.Members, 0, added)
	return &object.Members[0].Value, nil
}

func set(setting *hujson.Value, value any) {
	var have, want any
	plain := setting.Clone()
	plain.Standardize()
	encoded, _ := json.Marshal(value)
	if errors.Join(json.Unmarshal(plain.Pack(), &have), json.Unmarshal(encoded, &want)) != nil || !reflect.DeepEqual(have, want) {
		parsed, _ := hujson.Parse(encoded)
		setting.Value = parsed.Value
	}
}
