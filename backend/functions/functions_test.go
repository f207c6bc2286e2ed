package functions

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"deskbridge/backend/action"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const greet = `{"name": "greet", "parameters": [{"name": "who"}, {"name": "x", "type": " Number", "default": 5}],
	"actions": [{"action": "mouse.click", "params": {"x": "{{x}}", "y": 1}}, {"action": "keyboard.type", "params": {"text": "Hi {{ who }} {{x}}"}}]}`

func TestValuesKeepTheirTypesAndAreNeverReadAsPlaceholders(t *testing.T) {
	f, err := Parse([]byte(greet))
	require.NoError(t, err)
	steps, err := f.Expand(action.Object{"who": json.RawMessage(`"\"{{x}}"`)})
	require.NoError(t, err)
	encoded, _ := json.Marshal(steps)
	assert.JSONEq(t, `[{"action": "mouse.click", "params": {"x": 5, "y": 1}}, {"action": "keyboard.type", "params": {"text": "Hi \"{{x}} 5"}}]`, string(encoded))
	for _, arguments := range []string{`{}`, `{"who": 1}`, `{"who": "a", "y": 1}`} {
		var given action.Object
		require.NoError(t, json.Unmarshal([]byte(arguments), &given))
		_, err := f.Expand(given)
		assert.Error(t, err, arguments)
	}
}

func TestFaultyFunctionIsRefusedWithItsCause(t *testing.T) {
	for cause, change := range map[string][2]string{
		"built-in tool": {`"greet"`, `"Shell"`}, "must start with a letter": {`"greet"`, `"mouse.click"`},
		"like a credential": {`"name": "who"`, `"name": "apiKey"`}, "declared twice": {`"name": "who"`, `"name": "X"`},
		"not a number": {`5}`, `"5"}`}, "not among the parameters": {`{{ who }}`, `{{whom}}`}, "has no parameter": {`"y"`, `"z"`},
		"no action": {`mouse.click`, `mouse.throw`}, "at least 0": {`"{{x}}", "y"`, `-1, "y"`}, "Unknown parameters: steps": {`"actions"`, `"steps"`},
		"broken at line 2": {`"y": 1`, `"y": 1 1`},
	} {
		_, err := Parse([]byte(strings.Replace(greet, change[0], change[1], 1)))
		assert.ErrorContains(t, err, cause)
	}
}

func TestValueInACommandIsOneWordWhateverItHolds(t *testing.T) {
	assert.Equal(t, `$arg_v='a''’’$(b)'; echo ${arg_v}`, fillCommand("echo {{v}}", map[string]any{"v": "a'’$(b)"}, true))
	pieces := []string{"'", `"`, `\`, "$(echo x)", "`echo y`", " ", "\n", ";", "*", "é", "{{v}}", "$HOME", "#"}
	random := rand.New(rand.NewPCG(21, 22))
	for range 40 {
		var value string
		for range random.IntN(8) {
			value += pieces[random.IntN(len(pieces))]
		}
		printed, err := exec.Command("sh", "-c", fillCommand(`printf '[%s]' {{v}} "a {{v}}" 'b {{v}}' \"{{v}}`, map[string]any{"v": value}, false)).Output()
		require.NoError(t, err, value)
		require.Equal(t, strings.ReplaceAll(`[V][a V][b V]["V]`, "V", value), string(printed))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(greet))
	f.Fuzz(func(t *testing.T, saved []byte) {
		parsed, err := Parse(saved)
		if err != nil {
			return
		}
		encoded, err := json.Marshal(parsed)
		require.NoError(t, err)
		var stored Function
		require.NoError(t, json.Unmarshal(encoded, &stored), "what was saved can be loaded")
		_, _ = stored.Expand(nil)
	})
}
