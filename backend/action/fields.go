package action

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Parameters are structs whose tags state their limits:
//
//	json:"name"            required
//	json:"name,omitempty"  optional
//	min:"1" max:"10"       range of a number, length of a string in characters, or size of a list
//	enum:"left,right"      the strings allowed
//	doc:"In pixels"        what the schema says of it
//
// A string has 1 to defaultMaxLength characters unless its tags say otherwise.
const defaultMaxLength = 256

// Object is the members of a JSON object, not yet decoded.
type Object = map[string]json.RawMessage

// UnknownFieldsError lists, sorted, the keys that an action does not take.
type UnknownFieldsError struct{ Names []string }

func (e *UnknownFieldsError) Error() string {
	return "unknown parameters: " + strings.Join(e.Names, ", ")
}

// Decode fills the struct that params points to from the members of a JSON object. Unlike
// json.Unmarshal it takes keys in their exact case only, and refuses null, unknown and missing
// keys, and values outside their limits. Fields for absent keys keep their values.
func Decode(object Object, params any) error {
	unknown := maps.Clone(object)
	for _, f := range fieldsOf(reflect.ValueOf(params).Elem()) {
		delete(unknown, f.name)
	}
	if len(unknown) > 0 {
		return &UnknownFieldsError{Names: slices.Sorted(maps.Keys(unknown))}
	}
	return DecodeKnown(object, params)
}

// ObjectOf returns the members of a struct of plain values.
func ObjectOf(value any) (members Object) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &members)
	return members
}

// DecodeExplained is Decode for what models and scripts write: null stands for a key that is left
// out, a choice may be in any case, and an unknown key is answered with the known ones.
func DecodeExplained(object Object, params any) error {
	object = maps.Clone(object)
	maps.DeleteFunc(object, func(_ string, raw json.RawMessage) bool { return string(raw) == "null" })
	for _, f := range fieldsOf(reflect.ValueOf(params).Elem()) {
		var choice string
		if f.tag.Get("enum") != "" && json.Unmarshal(object[f.name], &choice) == nil {
			object[f.name], _ = json.Marshal(strings.ToLower(strings.TrimSpace(choice)))
		}
	}
	err := Decode(object, params)
	if unknown, ok := errors.AsType[*UnknownFieldsError](err); ok {
		known := cmp.Or(strings.Join(Describe(reflect.TypeOf(params).Elem()), ", "), "none")
		return Errorf(Invalid, "Unknown parameters: %.200s. It takes: %s.", strings.Join(unknown.Names, ", "), known)
	}
	return err
}

// DecodeKnown is Decode for an object whose unknown keys are to be ignored.
func DecodeKnown(object Object, params any) error {
	for _, f := range fieldsOf(reflect.ValueOf(params).Elem()) {
		raw, present := object[f.name]
		if !present {
			if f.optional {
				continue
			}
			return Errorf(Invalid, "Parameter %s is required.", f.name)
		}
		err := json.Unmarshal(raw, f.value.Addr().Interface())
		if inner, ok := errors.AsType[*Error](err); ok {
			return inner
		}
		if err != nil || string(raw) == "null" {
			return Errorf(Invalid, "Parameter %s must be %s.", f.name, typeName(f.value.Type()))
		}
		if f.value.Kind() == reflect.String && strings.Count(f.value.String(), "\ufffd") > replacementsIn(raw) {
			return Errorf(Invalid, "Parameter %s is not valid Unicode: it has half a surrogate pair or a broken byte sequence.", f.name)
		}
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}

// replacementsIn counts the U+FFFD that a JSON string really has; decoding adds one for each fault.
func replacementsIn(raw []byte) int {
	return bytes.Count(raw, []byte("\ufffd")) + bytes.Count(bytes.ToLower(raw), []byte(`\ufffd`))
}

func checkFields(params any) error {
	for _, f := range fieldsOf(reflect.ValueOf(params)) {
		if f.optional && f.value.IsZero() {
			continue
		}
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}

type field struct {
	name     string
	optional bool
	tag      reflect.StructTag
	value    reflect.Value
}

func fieldsOf(params reflect.Value) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(params.Type()) {
		if name, option, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name: name, optional: option != "", tag: f.Tag, value: params.FieldByIndex(f.Index)})
		}
	}
	return fields
}

func (f field) check() error {
	value := reflect.Indirect(f.value)
	if choices, ok := f.tag.Lookup("enum"); ok {
		if !slices.Contains(strings.Split(choices, ","), value.String()) {
			return Errorf(Invalid, "Parameter %s must be one of: %s.", f.name, strings.ReplaceAll(choices, ",", ", "))
		}
		return nil
	}
	var (
		size      float64
		unit      string
		low, high = f.tag.Get("min"), f.tag.Get("max")
	)
	switch {
	case value.CanInt():
		size = float64(value.Int())
	case value.CanFloat():
		size = value.Float()
	case value.Kind() == reflect.Slice:
		size, unit = float64(value.Len()), " items long"
	case value.Kind() == reflect.String:
		size, unit = float64(utf8.RuneCountInString(value.String())), " characters long"
		low, high = cmp.Or(low, "1"), cmp.Or(high, strconv.Itoa(defaultMaxLength))
	}
	if limit, err := strconv.ParseFloat(low, 64); err == nil && size < limit {
		return Errorf(Invalid, "Parameter %s must be at least %s%s.", f.name, low, unit)
	}
	if limit, err := strconv.ParseFloat(high, 64); err == nil && size > limit {
		return Errorf(Invalid, "Parameter %s must be at most %s%s.", f.name, high, unit)
	}
	return nil
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list, each item " + typeName(t.Elem())
	case reflect.Map, reflect.Struct:
		return "an object"
	default:
		return "an integer"
	}
}
