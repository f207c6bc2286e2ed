package native

import (
	"os/exec"
	"strings"
	"testing"

	"deskbridge/platform/contract"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestContract(t *testing.T) {
	session := platformtest.NewSession(t)
	program, err := platformtest.PadProgram()
	require.NoError(t, err)
	for _, setting := range session.Env {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	rig := contract.Rig{Open: Open, Patience: platformtest.Patience, Pad: func(arguments []string) *exec.Cmd { return session.Command(program, arguments...) }}
	for _, check := range contract.Checks() {
		assert.NoError(t, check.Run(t.Context(), rig), check.Name)
	}
}
