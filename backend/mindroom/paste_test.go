package mindroom

import (
	"strings"
	"testing"

	"deskbridge/backend/matrix"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	key   = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"
	block = `{
  "v": 1, "kind": "mindroom_desktop_setup", "homeserver": "https://matrix.example.org",
  "user_id": "@me:example.org", "code": "-abc_DEF", "controller_user_id": "@agent:example.org",
  "controller_device_id": "CLOUD", "controller_ed25519": "` + key + `",
  "requester_id": "@me:example.org", "agent_name": "my agent", "cloudflare_access": false
}`
	line = "mindroom desktop setup --user-id @me:example.org --homeserver https://matrix.example.org --code -abc_DEF " +
		"--controller-user-id @agent:example.org --controller-device-id CLOUD --controller-ed25519 " + key +
		" --allow-requester @me:example.org --allow-agent 'my agent'"
	reply = "**Setup** {for you}\n\nIt's here:\n\n```json\n" + block + "\n```\n\nOr run:\n\n```bash\n" + line + "\n```\n\nThen confirm."
)

var expected = Setup{
	Homeserver: "https://matrix.example.org", User: "@me:example.org", Code: "-abc_DEF",
	Controller: matrix.Pin{User: "@agent:example.org", Device: "CLOUD", Key: key},
	Requesters: []string{"@me:example.org"}, Agents: []string{"my agent"},
}

func TestSetupIsFoundHoweverItWasPasted(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(reply)
	require.NoError(t, err)
	for name, pasted := range map[string]string{
		"whole reply":         reply,
		"block":               block,
		"command":             "$ " + line + "\n",
		"command in prose":    "Run `" + line + "` on your computer.",
		"our own name":        strings.Replace(line, "mindroom desktop", "deskbridge", 1),
		"continued lines":     strings.ReplaceAll(line, " --", " \\\r\n  --"),
		"flags that widen":    line + " --allow-app primary-screen --shell",
		"CRLF and a BOM":      "\ufeff" + strings.ReplaceAll(reply, "\n", "\r\n"),
		"UTF-16":              utf16,
		"quoted":              "> " + strings.ReplaceAll(reply, "\n", "\n> "),
		"no-break spaces":     strings.ReplaceAll(block, "  ", "\u00a0\u00a0"),
		"curly quotes":        strings.NewReplacer(` "`, " “", `"`, "”").Replace(block),
		"an older one before": strings.ReplaceAll(reply, "abc", "old") + "\n" + reply,
		"a newer key":         strings.Replace(block, `"v": 1,`, `"v": 1, "extra": 5,`, 1),
	} {
		setup, err := ParseSetup(strings.NewReader(pasted))
		require.NoError(t, err, name)
		assert.Equal(t, expected, setup, name)
	}
}

func TestDamagedSetupNamesTheCause(t *testing.T) {
	for want, pasted := range map[string]string{
		"no setup data":           "hello",
		"cut short":               block[:len(block)-20],
		"code is required":        strings.Replace(block, `"code"`, `"kode"`, 1),
		"not of version 1":        strings.Replace(block, `"v": 1`, `"v": 2`, 1),
		"43 characters":           strings.Replace(line, key, key[:40], 1),
		"code is missing":         strings.Replace(block, "-abc_DEF", `a\nb`, 1),
		"not the exact name":      strings.Replace(block, "my agent", "*", 1),
		"not an exact Matrix":     strings.Replace(line, "--allow-requester @me", "--allow-requester me", 1),
		"more than 256 KiB":       reply + strings.Repeat(" ", maxPasteSize),
		"command is cut short or": line[:len(line)-1],
	} {
		_, err := ParseSetup(strings.NewReader(pasted))
		assert.ErrorContains(t, err, want)
	}
}

func TestDedicatedAccountKeepsTheRequesterAndNotAnotherServer(t *testing.T) {
	setup := expected
	setup.Requesters = nil
	setup.Prefer(Setup{User: "@laptop:example.org"})
	assert.Equal(t, []string{"@me:example.org"}, setup.Requesters)
	assert.Equal(t, expected.Homeserver, setup.Homeserver)
	setup.Prefer(Setup{User: "@laptop:elsewhere.example"})
	assert.Empty(t, setup.Homeserver)
}

func TestVerificationMatchesMindRooms(t *testing.T) {
	assert.Equal(t, "D5FB0E733E5DB58D", verification("Zk3v9Qx7Lm2Pa8Rt5Wc1Yh6Nb4Ud0Se-", key))
}

func FuzzParseSetup(f *testing.F) {
	f.Add(reply)
	f.Add(line)
	f.Fuzz(func(t *testing.T, pasted string) {
		if setup, err := ParseSetup(strings.NewReader(pasted)); err == nil {
			require.NoError(t, setup.Validate())
		}
	})
}
