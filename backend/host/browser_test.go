package host

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExtensionTokenIsTakenAsItIsPasted(t *testing.T) {
	const token, name = "Zk3-vQ9_0123456789abcdefghij", "PLAYWRIGHT_MCP_EXTENSION_TOKEN"
	fill := strings.NewReplacer("<name>", name, "<token>", token).Replace
	for _, pasted := range []string{"<token>", " <token>\r\n", "<name>=<token>", "\ufeffexport <name>='<token>'", `"<name>": "<token>",`, `$env:<name> = "<token>"`, `"<name>=<token>"`, "`<token>`"} {
		got, err := parseExtensionToken(fill(pasted))
		assert.NoError(t, err, pasted)
		assert.Equal(t, token, got, pasted)
	}
	for _, pasted := range []string{"", "<name>", "<name>=", "short", "OTHER=<token>", "<token>\n<token>", "https://example.com/<token>"} {
		_, err := parseExtensionToken(fill(pasted))
		if assert.Error(t, err, pasted) {
			assert.NotContains(t, err.Error(), token)
		}
	}
}
