//go:build unix

package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzLoginEnvironmentHoldsNoSecret(f *testing.F) {
	f.Add("hello|PATH=/bin\x00A=b\nc\x00playwright_mcp_extension_token=x\x00|bye")
	f.Fuzz(func(t *testing.T, printed string) {
		for _, variable := range exportedIn(printed, "|") {
			require.Contains(t, variable, "=")
			require.False(t, strings.ContainsAny(variable, "|\x00"))
			require.NotRegexp(t, `^(?i)(PLAYWRIGHT_MCP_EXTENSION_TOKEN|MINDROOM_DESKTOP_MATRIX_PASSWORD)=`, variable)
		}
	})
}
