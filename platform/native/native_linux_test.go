package native

import (
	"os/exec"
	"slices"
	"testing"

	"deskbridge/platform"
	"deskbridge/platform/contract"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runContract expects the checks of the limited topics, and only those, to end in a refusal.
func runContract(t *testing.T, session *platformtest.Session, program string, limited ...string) {
	rig := contract.Rig{Open: Open, Patience: platformtest.Patience, Pad: func(arguments []string) *exec.Cmd { return session.Command(program, arguments...) }}
	for _, check := range contract.Checks() {
		t.Run(check.Topic, func(t *testing.T) {
			if err := check.Run(t.Context(), rig); slices.Contains(limited, check.Topic) {
				assert.ErrorAs(t, err, new(platform.Refusal), check.Name)
			} else {
				assert.NoError(t, err, check.Name)
			}
		})
	}
}

// padProgram must be called before a session is entered, whose home has no build cache.
func padProgram(t *testing.T) string {
	program, err := platformtest.PadProgram()
	require.NoError(t, err)
	return program
}

func TestContract(t *testing.T) {
	program, session := padProgram(t), platformtest.NewSession(t)
	session.Enter()
	runContract(t, session, program)
}

func TestContractUnderMutterOnX11(t *testing.T) {
	program, session := padProgram(t), platformtest.NewMutterOnX11(t)
	session.Enter()
	runContract(t, session, program)
}

func TestContractUnderSwayAtAFractionalScale(t *testing.T) {
	program, sway := padProgram(t), platformtest.NewSway(t, "output HEADLESS-1 scale 1.5")
	sway.Enter()
	runContract(t, sway.Session, program, "window")
}

func TestContractUnderMutterAtAFractionalScale(t *testing.T) {
	program, gnome := padProgram(t), platformtest.NewMutter(t, 1.5, "de,us").StartPortal()
	gnome.Enter()
	t.Cleanup(Unshare)
	Share(platform.Sharing{})
	gnome.Answer(platformtest.AllowInteraction, platformtest.Share)
	require.NoError(t, sharer.Await(t.Context()))
	session, err := Open()
	require.NoError(t, err)
	defer session.Close()
	assert.NoError(t, session.CheckText([]rune("yz@{<")), "both layouts have these, on different keys")
	assert.ErrorContains(t, session.CheckText([]rune("aß")), "'ß'")
	runContract(t, gnome.Session, program, "window", "arrange", "clipboard")
}
