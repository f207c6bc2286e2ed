package action

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysThatQuitOrReachBeyondTheAppAreHighRisk(t *testing.T) {
	for risk, list := range map[Risk][]string{
		Medium: {"Enter", "ctrl+s", "Ctrl + Shift + T", "cmd++", "f5", "shift+tab", "space", "é"},
		High:   {"ctrl+q", "CMD+W", "ctrl+shift+q", "alt+f4", "alt+tab", "win+r", "super", "ctrl+alt+t", "ctrl+esc", "ctrl+space", "ctrl+f2", "printscreen"},
	} {
		for _, keys := range list {
			step := KeyboardPress.With(Hotkey{Keys: SplitKeys(keys)})
			require.NoError(t, step.Validate(), keys)
			assert.Equal(t, risk, step.Need().Risk, keys)
		}
	}
	for _, keys := range []string{"cmd+tab", "cmd+h", "cmd+shift+4"} {
		chord, _ := SplitKeys(keys).Chord()
		assert.Equal(t, []bool{true, false}, []bool{reachesBeyond(chord, "darwin"), reachesBeyond(chord, "windows")}, keys)
	}
	for _, keys := range []string{"", "ctrl", "ctrl+", "a+b", "ctrl+ctrl+a", "hello", "\x1b"} {
		assert.Error(t, KeyboardPress.With(Hotkey{Keys: SplitKeys(keys)}).Validate(), keys)
	}
}

func TestNoParameterIsNamedLikeACredential(t *testing.T) {
	for _, d := range Catalogue() {
		for name := range SchemaOf(d.Params).Properties {
			assert.False(t, NamesCredential(name), name)
		}
	}
	for _, key := range []string{"password", "X-Auth-Token", "clientSecret", "APIKey", "apikey", "private_key", "sessionCookie2"} {
		assert.True(t, NamesCredential(key), key)
	}
}

func FuzzStepIsWrittenAsItWasRead(f *testing.F) {
	f.Add(`{"action": "keyboard.press", "params": {"keys": "ctrl++"}}`)
	f.Add(`{"action": "Mouse.Scroll", "params": {"x": 0, "y": 1.5, "deltaY": -3, "app": null}}`)
	f.Add(`{"action": "element.setValue", "params": {"name": "a", "value": ""}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var written Written
		if json.Unmarshal([]byte(text), &written) != nil {
			return
		}
		if step, err := written.Parse(); err == nil {
			again, err := step.Written().Parse()
			require.NoError(t, err)
			require.Equal(t, step, again)
		}
	})
}
