package mindroom

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"deskbridge/backend/action"
	"deskbridge/backend/matrix"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func commandWith(name, parameters string) []byte {
	return fmt.Appendf(nil, `{"v": 2, "request_id": "r", "session_id": "s", "sequence": 0, "issued_at_ms": 5, "expires_at_ms": 9000,
		"requester_id": "@me:example.org", "agent_name": "computer", "action": %q, "parameters": %s}`, name, parameters)
}

func translated(t *testing.T, name, parameters string) (*job, error) {
	c, err := parseCommand(commandWith(name, parameters))
	require.NoError(t, err)
	j := newJob(matrix.Pin{}, c)
	return j, translate(j)
}

func TestDigestIgnoresHowACommandWasWritten(t *testing.T) {
	digest := func(parameters string) []byte {
		j, _ := translated(t, "type_text", parameters)
		return j.digest()
	}
	assert.Equal(t, digest(`{"text": "é<", "app": "a"}`), digest(`{"app":"a","text":"\u00e9\u003c"}`))
	assert.NotEqual(t, digest(`{"x": 1}`), digest(`{"x": 2}`))
}

func TestTextIsTakenExactlyOrRefused(t *testing.T) {
	j, err := translated(t, "type_text", `{"app": "a", "state_id": "s", "text": "\ud83c\udf0d \uFFFD"}`)
	require.NoError(t, err)
	assert.Equal(t, action.Type{Aim: action.Aim{Target: action.Target{App: "a"}, Frame: "s", Permille: true}, Text: "🌍 \ufffd"}, j.step().Params)
	_, err = translated(t, "type_text", `{"app": "a", "state_id": "s", "text": "\ud83c"}`)
	assert.ErrorContains(t, err, "not valid Unicode")
}

func TestEveryActionOfTheProtocolIsKnown(t *testing.T) {
	assert.Len(t, translators, 25)
}

func FuzzCommand(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(translators)) {
		f.Add(commandWith(name, `{"app": "a", "state_id": "s", "x": 1, "y": 2}`))
	}
	f.Add(commandWith("keypress", `{"app": "a", "state_id": "s", "keys": ["ctrl", ""], "observation": "none"}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := parseCommand(content)
		j := newJob(matrix.Pin{}, c)
		if err == nil {
			err = translate(j)
		}
		if err != nil {
			require.NotEmpty(t, j.failure(err).Error)
			return
		}
		require.NotEmpty(t, j.step().Name)
		if j.step().Validate() == nil && j.step().Kind == action.Input {
			require.GreaterOrEqual(t, j.step().Need().Risk, action.Medium)
		}
	})
}
