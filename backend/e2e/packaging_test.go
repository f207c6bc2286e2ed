//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deskbridge/backend/consent"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVersionFollowsGit(t *testing.T) {
	t.Parallel()
	script, err := filepath.Abs("../../build/version")
	require.NoError(t, err)
	checkout := t.TempDir()
	for _, step := range [][2]string{
		{"touch file", `^0\.0\.0$`},
		{"git init -q; git add file; git commit -qm first", `^0\.0\.0\+1\.g[0-9a-f]{7}$`},
		{"git tag v1.2.3-rc.1", `^1\.2\.3-rc\.1$`},
		{"echo more >file", `^1\.2\.3-rc\.1\+0\.g\w+\.dirty$`},
		{"git commit -qam second; git tag verified", `^1\.2\.3-rc\.1\+1\.g\w+$`},
		{"git tag -am release v1.2.3; touch untracked", `^1\.2\.3$`},
		{"mkdir copy; cd copy", `^0\.0\.0$`},
	} {
		command := exec.Command("sh", "-ec", step[0]+`; "$0"`, script)
		command.Dir, command.Env = checkout, []string{
			"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com",
		}
		printed, err := command.CombinedOutput()
		require.NoError(t, err, "%s", printed)
		assert.Regexp(t, step[1], strings.TrimSpace(string(printed)), step[0])
	}
}

// Under any other name, the installed window could be granted to an agent.
func TestPackagesGiveTheWindowTheNamesThatCannotBeGranted(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"darwin/Info.plist":                    "<key>CFBundleIdentifier</key><string>" + consent.OwnBundle + "<",
		"linux/" + consent.OwnApp + ".desktop": "\nStartupWMClass=" + consent.OwnApp + "\n",
	} {
		text, err := os.ReadFile(filepath.Join("../../build", file))
		require.NoError(t, err)
		assert.Contains(t, string(text), want)
	}
}
