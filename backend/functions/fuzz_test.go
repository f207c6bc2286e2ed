//go:build unix

package functions

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"deskbridge/backend/action"

	"github.com/stretchr/testify/require"
)

func FuzzValueReachesTheShellAsText(f *testing.F) {
	f.Add(`'"$(exit 3)` + "`\\\n")
	f.Fuzz(func(t *testing.T, value string) {
		if strings.Contains(value, "\x00") || len(value) > 1000 {
			return
		}
		shell := exec.Command("/bin/sh", "-c", fillCommand(`printf %s {{v}} "'{{v}}" '"{{v}}' \'{{v}}`, map[string]any{"v": value}, false))
		shell.Dir, shell.Env = t.TempDir(), []string{"PATH=/nowhere"}
		printed, err := shell.Output()
		require.NoError(t, err)
		require.Equal(t, value+"'"+value+`"`+value+"'"+value, string(printed))
	})
}

func FuzzValueIsFilledInAtAnyDepth(f *testing.F) {
	saved, err := Parse([]byte(`{"name": "form", "parameters": [{"name": "who"}],
		"actions": [{"action": "browser.fill", "params": {"fields": [{"ref": "e1", "value": "Dear {{who}}"}]}}]}`))
	require.NoError(f, err)
	f.Add([]byte(`"Ann {{who}}"`))
	f.Fuzz(func(t *testing.T, argument []byte) {
		steps, err := saved.Expand(action.Object{"who": argument})
		if err != nil {
			return
		}
		var (
			who    string
			fields []struct{ Value string }
		)
		require.NoError(t, json.Unmarshal(argument, &who))
		require.NoError(t, json.Unmarshal(steps[0].Params["fields"], &fields))
		require.Equal(t, "Dear "+who, fields[0].Value)
	})
}
