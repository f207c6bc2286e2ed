package win32

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzShortcut(f *testing.F) {
	f.Add(`C:\A\Update.exe`, `--processStart "b\App.exe"`)
	f.Fuzz(func(t *testing.T, target, arguments string) {
		if id := (shortcut{target: target, arguments: arguments}).appID(); id != "" {
			require.Regexp(t, `^[^\\A-Z]*\.exe$`, id)
		}
	})
}
