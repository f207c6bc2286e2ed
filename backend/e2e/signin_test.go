//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestSSOTakesAProviderChecksTheUserAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	c, g, stranger := newHeadless(t), newGateway(t), register(t, "stranger")
	g.offerSSO(map[string]account{"": c.owner, "work": c.owner, "other": stranger})
	c.provide("xdg-open", `echo "$1" >> opened`)
	login := func(flags ...string) (*process, string) {
		p := c.start(append([]string{"login", "--homeserver", g.URL}, flags...)...)
		return p, p.awaitMatch(`http\S+redirectUrl\S+`)
	}
	assert.Contains(t, c.fail("login", "--homeserver", g.URL, "--sso-idp", "home"), "it has work, other")
	assert.Contains(t, c.fail("login", "--homeserver", homeserver, "--login-method", "SSO"), "does not offer SSO")

	waiting, address := login("--no-open-browser")
	asked, err := url.Parse(address)
	require.NoError(t, err)
	callback, err := url.Parse(asked.Query().Get("redirectUrl"))
	require.NoError(t, err)
	assert.Contains(t, c.visit("http://"+callback.Host+"/?loginToken=forged"), "not found")
	assert.Equal(t, 1, waiting.signal(syscall.SIGINT))

	wrong, address := login("--no-open-browser", "--sso-idp", "other", "--user-id", c.owner.User)
	c.visit(address)
	assert.Equal(t, 1, wrong.wait())
	assert.Contains(t, wrong.printed(), "signed in as "+stranger.User)
	assert.Zero(t, c.devicesOf(stranger))

	right, address := login("--sso-idp", "WORK")
	platformtest.Becomes(t, address+"\n", func() string { return c.readFile("opened") })
	assert.Contains(t, c.visit(address), "Go back to Deskbridge")
	require.Equal(t, 0, right.wait())
	assert.Contains(t, right.printed(), "User: "+c.owner.User)
	c.succeed("login", "--replace", "--login-method", "password")
}

func TestHeadersGoToTheHomeserverAloneAndAreNotSaved(t *testing.T) {
	t.Parallel()
	c, g := newHeadless(t), newGateway(t)
	const secret = "canary0452"
	g.demand("X-Access-Client-Secret", func(given string) bool { return given == secret })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("X-Access-Client-Secret"))
		if r.URL.Path != "/.well-known/matrix/client" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"m.homeserver": {"base_url": "%s"}}`, g.URL)
	}))
	defer site.Close()
	c.server = site.URL
	file := c.writeFile("headers.json", "\ufeff{\r\n\"x-access-client-secret\": \""+secret+"\"\r\n}\r\n")
	login := []string{"login", "--user-id", c.owner.User, "--homeserver", site.URL}
	assert.Contains(t, c.fail(login...), "--matrix-http-headers-file")
	require.NoError(t, os.Chmod(file, 0o640))
	assert.Contains(t, c.fail(append(login, "--matrix-http-headers-file", file)...), "chmod go-rwx")
	require.NoError(t, os.Chmod(file, 0o600))

	a := c.pair("--matrix-http-headers-file", "~/headers.json")
	c.succeed("access", "--shell")
	bridge := c.run(unasked...)
	assert.Len(t, a.download(a.ok("run_shell", shell("seq 20000")).Get("output_attachment")), len(sequence(20000)))

	g.demand("X-Access-Client-Secret", func(string) bool { return false })
	g.CloseClientConnections()
	platformtest.Eventually(t, "the refusal", func() bool { return strings.Contains(c.start("doctor").waitForText(), "a proxy in front of it") })
	g.set(nil)
	a.ok("status", nil) // A proxy's 401 is no sign-out.
	bridge.signal(syscall.SIGKILL)
	c.storageLacks(secret)
}

func (p *process) waitForText() string {
	p.wait()
	return p.printed()
}

func (c *computer) storageLacks(secret string) {
	files, err := filepath.Glob(filepath.Join(c.storage, "*"))
	require.NoError(c.t, err)
	for _, file := range files {
		content, _ := os.ReadFile(file)
		assert.NotContains(c.t, string(content), secret, file)
	}
}

func TestCloudflareAccessIsRememberedAndItsTokenIsNot(t *testing.T) {
	t.Parallel()
	c, g := newHeadless(t), newGateway(t)
	c.server = g.URL
	login := []string{"login", "--user-id", c.owner.User, "--homeserver", g.URL, "--cloudflare-access"}
	bare := *c
	bare.env = append(slices.Clone(c.env), "PATH=/nonexistent")
	if _, err := os.Stat("/usr/local/bin/cloudflared"); err != nil {
		assert.Contains(t, bare.fail(login...), "needs the cloudflared program")
	}
	issue := c.provideCloudflared(g)
	assert.Contains(t, c.fail(append(login, "--matrix-http-headers-file", c.writeFile("h.json", `{"CF-Access-Token": "x"}`))...), "one or the other")

	a := c.pair("--cloudflare-access")
	c.succeed("access", "--shell")
	bridge := c.run()
	a.ok("status", nil)
	assert.Equal(t, 1, strings.Count(c.readFile("cloudflared.log"), "login"))
	issue()
	a.ok("status", nil)
	assert.Equal(t, 2, strings.Count(c.readFile("cloudflared.log"), "login"))
	bridge.signal(syscall.SIGKILL)
	c.storageLacks(strings.TrimSpace(c.readFile("token")))
}

func TestDisconnectEndsOneAgentAndLogoutRevokesTheDevice(t *testing.T) {
	t.Parallel()
	c, g := newHeadless(t), newGateway(t)
	c.server = g.URL
	kept, gone := c.pair(), c.pair("--allow-agent", "second")
	c.succeed("access", "--shell")
	bridge := c.run(unasked...)
	asSecond := func(action string, parameters object) object {
		return with(gone.command(action, parameters), object{"agent_name": "second"})
	}
	past := asSecond("run_shell", with(shell(family+"; wait"), object{"timeout_seconds": 1}))
	gone.exchange(past)
	assert.Contains(t, c.fail("disconnect", "third"), "no caller is named")
	c.succeed("disconnect", "second")
	platformtest.Becomes(t, 0, c.survivors)
	assert.Contains(t, gone.exchange(asSecond("status", nil)).Get("error").Str, "not allowed on this computer")
	kept.ok("run_shell", shell("true"))
	bridge.signal(syscall.SIGTERM)

	g.answer("logout", http.StatusBadGateway)
	assert.Contains(t, c.fail("logout"), "--force")
	assert.Equal(t, 1, c.devicesOf(c.owner))
	g.set(nil)
	c.succeed("logout")
	assert.Zero(t, c.devicesOf(c.owner))
	assert.Equal(t, `[[true,true],[true,true]]`, gjson.Get(c.succeed("status", "--json"), "callers.#.[needsPairing,grant.shell]").Raw)
	assert.Contains(t, c.fail("run"), "not signed in")
}

func TestServiceIsAValidSystemdUnit(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	c.storage = filepath.Join(c.home, `my $tor%age "x"`)
	unit := filepath.Join(c.home, ".config/systemd/user/deskbridge.service")
	c.provide("systemctl", `echo "$*" >> systemctl.log; case "$*" in *is-active*) exit 3 ;; esac; ! test -e broken`)
	assert.Contains(t, c.fail("service", "install"), "no agent is paired")
	c.succeed("server", "local")
	c.writeFile("broken", "")
	assert.Contains(t, c.fail("service", "install"), "daemon-reload failed")
	assert.NoFileExists(t, unit)

	require.NoError(t, os.Remove(filepath.Join(c.home, "broken")))
	assert.Contains(t, c.succeed("service", "install"), unit)
	assert.Contains(t, c.readFile("systemctl.log"), "--user restart deskbridge.service")
	verify := c.prepare("")
	verify.Path, verify.Args = "/usr/bin/systemd-analyze", []string{"systemd-analyze", "--user", "verify", unit}
	verify.Env = append(verify.Env, "XDG_RUNTIME_DIR="+c.home, "SYSTEMD_LOG_LEVEL=debug")
	require.NoError(t, verify.Run(), verify.printed())
	assert.Contains(t, verify.printed(), `/deskbridge run --storage-path "`+c.home+`/my \$\$tor%age \"x\""`)
	assert.Contains(t, c.succeed("service"), "is installed")
	c.succeed("service", "uninstall")
	assert.NoFileExists(t, unit)
	assert.Contains(t, c.readFile("systemctl.log"), "--user disable --now deskbridge.service")
}
