package action

import (
	"reflect"
	"strconv"
	"strings"
)

// Schema is the part of JSON Schema that parameters and results need.
type Schema struct {
	Type        any                `json:"type,omitempty"` // A name, or a list of them.
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	MaxLength   *float64           `json:"maxLength,omitempty"`
	MinItems    *float64           `json:"minItems,omitempty"`
	MaxItems    *float64           `json:"maxItems,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
}

// SchemaOf describes a type, with the limits and docs in its tags.
func SchemaOf(t reflect.Type) *Schema {
	switch {
	case t == reflect.TypeFor[Keys]():
		return &Schema{Type: []string{"array", "string"}, Items: &Schema{Type: "string"}}
	case t == reflect.TypeFor[Schema]():
		return &Schema{Type: "object"}
	case t == reflect.TypeFor[[]byte]():
		return &Schema{Type: "string", Description: "Base64"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return SchemaOf(t.Elem())
	case reflect.Interface:
		return &Schema{}
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Float64:
		return &Schema{Type: "number"}
	case reflect.Slice:
		return &Schema{Type: "array", Items: SchemaOf(t.Elem())}
	case reflect.Map:
		return &Schema{Type: "object"}
	case reflect.Struct:
		object := &Schema{Type: "object", Properties: map[string]*Schema{}}
		for _, f := range fieldsOf(reflect.New(t).Elem()) {
			if object.Properties[f.name] = f.schema(); !f.optional {
				object.Required = append(object.Required, f.name)
			}
		}
		return object
	default:
		return &Schema{Type: "integer"}
	}
}

func (f field) schema() *Schema {
	limit := func(key string) *float64 {
		if number, err := strconv.ParseFloat(f.tag.Get(key), 64); err == nil {
			return &number
		}
		return nil
	}
	s := SchemaOf(f.value.Type())
	if doc, ok := f.tag.Lookup("doc"); ok {
		s.Description = doc
	}
	if choices, ok := f.tag.Lookup("enum"); ok {
		s.Enum = strings.Split(choices, ",")
	}
	switch {
	case s.Items != nil:
		s.MinItems, s.MaxItems = limit("min"), limit("max")
	case s.Type == "string":
		s.MaxLength = limit("max")
	default:
		s.Minimum, s.Maximum = limit("min"), limit("max")
	}
	return s
}

// Describe lists the parameters of a struct type in their order, each optional one with a question mark.
func Describe(t reflect.Type) []string {
	var names []string
	for _, f := range fieldsOf(reflect.New(t).Elem()) {
		names = append(names, f.name+map[bool]string{true: "?"}[f.optional])
	}
	return names
}
