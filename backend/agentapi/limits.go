package agentapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"deskbridge/backend/action"
)

// The limits of a request.
const (
	MaxBody    = 64 << 10
	maxDepth   = 8 // The arguments themselves are at 0.
	maxString  = 32768
	maxMembers = 100 // Of a list or an object.
)

// CheckArguments refuses arguments that are past a limit, or have a key named like a credential.
func CheckArguments(arguments action.Object) error {
	members := map[string]any{}
	for key, raw := range arguments {
		var value any
		if err := json.Unmarshal(raw, &value); err != nil {
			return errors.New("the arguments are nested too deeply, or have a number that is out of range")
		}
		members[key] = value
	}
	return checkValue(members, 0)
}

func checkValue(value any, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the arguments are nested more than %d deep", maxDepth)
	}
	var inner []any
	switch value := value.(type) {
	case string:
		if utf8.RuneCountInString(value) > maxString {
			return fmt.Errorf("a string has more than %d characters", maxString)
		}
	case []any:
		inner = value
	case map[string]any:
		for key, member := range value {
			if action.NamesCredential(key) {
				return fmt.Errorf("the key %.60q is named like a credential, and no command takes one", key)
			}
			inner = append(inner, member)
		}
	}
	if len(inner) > maxMembers {
		return fmt.Errorf("a list or an object has more than %d members", maxMembers)
	}
	for _, member := range inner {
		if err := checkValue(member, depth+1); err != nil {
			return err
		}
	}
	return nil
}
