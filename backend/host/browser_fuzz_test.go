package host

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzExtensionToken(f *testing.F) {
	f.Add(`export PLAYWRIGHT_MCP_EXTENSION_TOKEN="Zk3-vQ9_0123456789abcdefghij=";`)
	f.Fuzz(func(t *testing.T, pasted string) {
		if token, err := parseExtensionToken(pasted); err == nil {
			require.Contains(t, pasted, token)
			again, err := parseExtensionToken(token)
			require.NoError(t, err)
			require.Equal(t, token, again)
		}
	})
}
