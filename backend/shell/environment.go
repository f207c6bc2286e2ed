package shell

import (
	"slices"
	"strings"
)

// withheld are Deskbridge's own credentials, even if a profile exports them, and what describes
// only the shell that the environment was read from.
var withheld = []string{
	"MINDROOM_DESKTOP_MATRIX_PASSWORD", "MINDROOM_DESKTOP_MATRIX_HTTP_HEADERS_FILE", "PLAYWRIGHT_MCP_EXTENSION_TOKEN",
	"PWD", "OLDPWD", "SHLVL", "_",
}

// WithoutSecrets returns an environment without what no program of an agent's may be given.
func WithoutSecrets(environment []string) []string {
	return slices.DeleteFunc(environment, func(entry string) bool {
		name, _, isVariable := strings.Cut(entry, "=")
		return !isVariable || slices.Contains(withheld, strings.ToUpper(name))
	})
}
