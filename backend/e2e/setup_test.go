//go:build linux

package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestPastedReplyPairsThroughWellKnownAndAPasswordPrompt(t *testing.T) {
	t.Parallel()
	c, a := newComputer(t), newAgent(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/.well-known/matrix/client" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `{"m.homeserver": {"base_url": "%s/"}}`, homeserver)
	}))
	defer site.Close()
	c.env = append(slices.Clone(c.env), "MINDROOM_DESKTOP_MATRIX_PASSWORD=")

	setup := c.startInTerminal("setup", "-", "--user-id", strings.ToUpper(c.owner.User[:3])+c.owner.User[3:])
	setup.awaitText("Paste the reply", 1)
	_, err := io.WriteString(setup.keyboard, a.setupReply(site.URL, requester)+"\n\x04")
	require.NoError(t, err)
	setup.awaitText(" on "+homeserver+": ", 1)
	_, err = io.WriteString(setup.keyboard, password+"\n")
	require.NoError(t, err)
	setup.awaitText(a.accept(), 1)
	require.Equal(t, 0, setup.wait())

	assert.Contains(t, c.fail("run"), "nothing is allowed yet")
	c.succeed("access", "--allow-app", screen)
	c.run()
	assert.Equal(t, screen, a.ok("list_apps", nil).Get("apps.0.id").Str)
	assert.Equal(t, "online", gjson.Get(c.succeed("status", "--json"), "connection").Str)
	assert.Contains(t, c.succeed("doctor"), "has the key that was paired")
}

func TestBadInputIsExplainedAndLeavesTheSetupAlone(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	a := c.pair("--allow-app", screen)
	saved := c.succeed("status", "--json")
	closed := httptest.NewServer(nil)
	closed.Close()

	wrongPassword, noDisplay := *c, *c
	wrongPassword.env = append(slices.Clone(c.env), "MINDROOM_DESKTOP_MATRIX_PASSWORD=wrong")
	noDisplay.env = append(slices.Clone(c.env), "DISPLAY=")
	login := []string{"login", "--user-id", c.owner.User, "--homeserver"}
	assert.Contains(t, c.fail(append(login, homeserver)...), "pass --replace")
	assert.Contains(t, wrongPassword.fail(append(login, homeserver, "--replace")...), "wrong password")
	assert.Contains(t, c.fail(append(login, closed.URL, "--replace")...), "cannot reach the homeserver")
	assert.Contains(t, c.fail(c.setupArguments(a, "--controller-ed25519", newAgent(t).signing)...), "does not match")
	assert.Contains(t, c.fail(c.setupArguments(a, "--controller-device-id", "GONE")...), "does not exist")
	assert.Contains(t, c.fail(c.setupArguments(a, "--user-id", a.User)...), "not the account in this setup")
	assert.Contains(t, c.fail(c.setupArguments(a, "--allow-app", "Deskbridge-App")...), "can never be allowed")
	assert.Contains(t, noDisplay.fail("run"), "DISPLAY is not set")

	database := filepath.Join(c.storage, "deskbridge.db")
	require.NoError(t, os.Chmod(database, 0o640))
	assert.Contains(t, c.fail("run"), "chmod go-rwx")
	require.NoError(t, os.Chmod(database, 0o600))

	assert.Equal(t, saved, c.succeed("status", "--json"))
	c.run()
	a.ok("status", nil)
}

func TestCodeThatIsNeverAcceptedSavesNoCaller(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	assert.Contains(t, c.fail(c.setupArguments(newAgent(t))...), "the code has expired")
	assert.Equal(t, "[]", gjson.Get(c.succeed("status", "--json"), "callers").Raw)
}

func TestPairingAgainKeepsAccessAndAnotherAgentStartsWithNone(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	first := c.pair("--allow-app", screen)
	waiting := first.start("status", nil)
	again := c.start(c.setupArguments(first, "--homeserver", strings.ToUpper(homeserver)+"/")...)
	first.accept()
	require.Equal(t, 0, again.wait())
	assert.Contains(t, first.response(waiting).Get("error").Str, "has not been started")

	second := c.pair()
	c.run()
	observed := first.command("get_app_state", object{"app": screen})
	assert.True(t, first.exchange(observed).Get("ok").Bool())
	assert.Contains(t, second.refused("get_app_state", object{"app": screen}), "not allowed")
	assert.Equal(t, "not_found", second.ok("request_status", object{"request_id": observed["request_id"]}).Get("state").Str)
}

func TestStorageIsPrivateAndHoldsNoSecretInTheClear(t *testing.T) {
	s := newScene(t)
	const canary = "canary0451"
	s.agent.ok("type_text", s.agent.aimed(object{"text": canary}))
	s.bridge.signal(syscall.SIGKILL) // Leaves the write-ahead log to look into.

	require.NoError(t, filepath.WalkDir(s.storage, func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		content, _ := os.ReadFile(path)
		assert.NotContains(t, string(content), canary, path)
		return nil
	}))
	assert.NotContains(t, s.bridge.printed(), canary)
	audit := s.succeed("audit", "--json")
	assert.JSONEq(t, `[["screen.capture", "granted", "completed"], ["keyboard.type", "lease", "completed"]]`,
		gjson.Get(audit, "#.[action,decision,outcome]").Raw)
}

func TestKeyInAKeyringThatIsLockedLaterGivesAnErrorAndNoNewIdentity(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	daemon := c.startKeyring()
	a := c.pair("--allow-app", screen)
	saved := c.succeed("status", "--json")
	require.Equal(t, "keyring", gjson.Get(saved, "keyPlace").Str)
	assert.NoFileExists(t, filepath.Join(c.storage, "store.key"))

	c.session.Run("dbus-send", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
		"org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login")
	assert.Contains(t, c.fail("run"), "unlock it and try again")
	assert.Contains(t, c.fail("login", "--replace", "--user-id", c.owner.User, "--homeserver", homeserver), "unlock it and try again")
	assert.Equal(t, saved, c.succeed("status", "--json"))

	kill(t, daemon)
	c.startKeyring()
	c.run()
	a.ok("status", nil)
}

func TestOneBridgeForAFolderAndOneForASession(t *testing.T) {
	s := newScene(t)
	holder := fmt.Sprintf("deskbridge run (process %d)", s.bridge.Process.Pid)
	assert.Contains(t, s.fail("run"), "is in use by "+holder)

	other := *s.computer
	other.storage = filepath.Join(s.home, strings.Repeat("long", 30)) // Too long for a socket.
	other.pair("--allow-app", screen)
	assert.Contains(t, other.fail("run"), "session is held by "+holder)

	assert.Contains(t, s.succeed("stop"), holder)
	assert.Equal(t, 0, s.bridge.wait())
	second := other.run()
	other.succeed("stop")
	assert.Equal(t, 0, second.wait())
}
