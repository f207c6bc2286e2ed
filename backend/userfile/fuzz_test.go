package userfile

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzJSONObject(f *testing.F) {
	f.Add([]byte("\ufeff```json\n{\"a\": [1,], /* b */}\n```"))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		object, err := JSONObject(saved)
		if err != nil {
			require.Regexp(t, `^it holds no JSON object$|^its JSON is broken at line \d+, column \d+$`, err.Error(), "it quotes nothing")
			return
		}
		require.True(t, json.Valid(object))
		again, err := JSONObject(object)
		require.NoError(t, err)
		require.Equal(t, object, again)
	})
}
