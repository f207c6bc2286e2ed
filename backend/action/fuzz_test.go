package action

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzKeys(f *testing.F) {
	for _, joined := range []string{"ctrl++", "Cmd+Shift+Z", "alt+f4", " "} {
		f.Add(joined)
	}
	f.Fuzz(func(t *testing.T, joined string) {
		keys := SplitKeys(joined)
		if chord, err := keys.Chord(); err == nil {
			require.NotEmpty(t, chord.Key)
			if chord.Alt || chord.Super {
				require.Equal(t, High, KeyboardPress.With(Hotkey{Keys: keys}).Need().Risk)
			}
		}
	})
}

func FuzzWebAddress(f *testing.F) {
	for _, address := range []string{"https://example.com:8/a?b#c", " HTTP://u:p@[::1]/", "javascript://x/%0aalert(1)", `http://a\@b/`} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		parsed, ok := WebAddress(address)
		if !ok {
			return
		}
		require.Regexp(t, `^(?i)https?://`, strings.TrimSpace(address))
		require.NotContains(t, parsed.Host, `\`, "a browser ends the host there")
		if whole, err := url.Parse(strings.TrimSpace(address)); err == nil {
			require.Equal(t, whole.Host, parsed.Host)
		}
	})
}

func FuzzParametersOfEveryAction(f *testing.F) {
	f.Add([]byte(`{"fields": [{"ref": "e1", "value": true, "type": "checkbox"}]}`))
	f.Add([]byte(`{"x": 1, "y": 2, "endX": 3, "endY": 4, "app": "a"}`))
	f.Add([]byte(`{"command": "true", "url": "http://a/", "text": "b", "path": "c", "keys": ["ctrl", "a"]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var given Object
		if json.Unmarshal(text, &given) != nil {
			return
		}
		for _, definition := range catalogue {
			if step, err := definition.Parse(given); err != nil {
				require.Equal(t, Invalid, AsError(err).Code, "%s: %v", definition.Name, err)
			} else {
				require.GreaterOrEqual(t, step.Need().Risk, definition.Risk)
			}
		}
	})
}
