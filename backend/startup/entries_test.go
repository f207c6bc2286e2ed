package startup

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestLaunchAgentHasEachWordAsItIs(t *testing.T) {
	command := []string{"/Applications/Desk & <bridge>.app/run", `it's "here"`}
	var list struct {
		Words []string `xml:"dict>array>string"`
		Keys  []string `xml:"dict>key"`
	}
	require.NoError(t, xml.Unmarshal(launchAgent(Service, "/home", command).content, &list))
	assert.Equal(t, command, list.Words)
	assert.Contains(t, list.Keys, "KeepAlive")
	assert.NotContains(t, string(launchAgent(Login, "/home", command).content), "KeepAlive", "a window that is quit stays quit")
}

func TestLaunchAgentIsLoadedOnceTheOldOneHasGone(t *testing.T) {
	const launchctl = `launchctl() { echo "$1" >>"$CALLS"; [ "$1" != print ] || [ "$(grep -c print "$CALLS")" -lt 3 ]; }; `
	calls := filepath.Join(t.TempDir(), "calls")
	t.Setenv("CALLS", calls)
	require.NoError(t, run([]string{"sh", "-c", launchctl + reloadAgent}))
	made, err := os.ReadFile(calls)
	require.NoError(t, err)
	assert.Equal(t, "bootout\nprint\nprint\nprint\nbootstrap\n", string(made))
}

func TestScheduledTaskIsUTF16AndQuotesItsArguments(t *testing.T) {
	text, err := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(scheduledTask(Service, "c", `PC\R&D`, []string{`C:\a b\d.exe`, "run", `D:\é\`}).content)
	require.NoError(t, err)
	var task struct {
		User      string `xml:"Triggers>LogonTrigger>UserId"`
		Command   string `xml:"Actions>Exec>Command"`
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	require.NoError(t, decoder.Decode(&task))
	assert.Equal(t, []string{`PC\R&D`, `C:\a b\d.exe`, `"run" "D:\é\\"`}, []string{task.User, task.Command, task.Arguments})
}
