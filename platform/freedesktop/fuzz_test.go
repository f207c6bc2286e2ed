//go:build linux

package freedesktop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSandbox(f *testing.F) {
	f.Add("0::/user.slice/app-flatpak-org.a\\x2db.C-12.scope\n1:x:/snap.firefox.firefox.scope\n")
	f.Fuzz(func(t *testing.T, groups string) {
		if id := sandboxIn(groups); id != "" {
			require.NotContains(t, id, "\n")
			require.True(t, strings.Contains(groups, "/app-flatpak-") || strings.Contains(groups, "/snap."))
		}
	})
}

func FuzzNameNeverChangesHowACommandIsSplit(f *testing.F) {
	f.Add(`"my app" --title=%c %U 100%% ""`, `a" 'b %c`)
	f.Fuzz(func(t *testing.T, line, name string) {
		plain, plainErr := entry{"Exec": line, "Name": "x"}.command()
		named, err := entry{"Exec": line, "Name": "x" + name}.command()
		require.Equal(t, plainErr, err)
		require.Len(t, named, len(plain))
	})
}
