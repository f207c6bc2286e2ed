//go:build linux

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deskbridge/backend/browser"
	"deskbridge/platform/platformtest"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const (
	extensionID    = "mmlmfjhmonkocbjadbfplnigmagldckm"
	extensionToken = "Zk3-vQ9_tokenOfTheExtension0123456789abcdef"
)

func (c *computer) write(name, text string) string {
	path := filepath.Join(c.home, name)
	require.NoError(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(c.t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// haveProfiles gives Chromium two profiles, the second with the extension's folder.
func (c *computer) haveProfiles() {
	c.write(".config/chromium/Local State", `{"profile": {"info_cache": {"Default": {"name": "Home"}, "Profile 1": {"name": "Work `+hostile+`"}}}}`)
	c.write(".config/chromium/Profile 1/Extensions/"+extensionID+"/1.0/manifest.json", "{}")
}

func (c *computer) pipe(input string, arguments ...string) *process {
	p := c.prepare("deskbridge", arguments...)
	p.Stdin = strings.NewReader(input)
	p.exited = platformtest.Start(c.t, p.Cmd)
	return p
}

func TestFirstStartInstallsThePinnedPackageWithTheLoginShellsNode(t *testing.T) {
	c := newHeadless(t)
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	c.write("own/node", fmt.Sprintf("#!/bin/sh\ncase $1 in *guard.js) env >%s/environment;; esac\nexec %s \"$@\"\n", c.home, node))
	c.write(".profile", `export PATH="$HOME/own:$PATH" FROM_PROFILE=1`)
	c.env = append(c.env, "SHELL=/bin/sh", "FROM_PARENT=1")
	var settings string
	for _, name := range []string{"registry", "cache", "cafile"} {
		value, err := inRepository("npm", "config", "get", name)
		require.NoError(t, err)
		settings += name + "=" + value + "\n"
	}
	c.write(".npmrc", "offline=true\n")
	assert.Contains(t, c.fail("browser", "--test", "separate"), "npm failed")

	c.write(".npmrc", settings+"prefer-offline=true\n")
	assert.Contains(t, c.succeed("browser"), "npm downloads at the first start")
	assert.True(t, gjson.Get(c.succeed("browser", "--test", "separate", "--json"), "found.downloaded").Bool())
	assert.Empty(t, c.browserProcesses(""))
	assert.Contains(t, c.readFile("environment"), "HOME=")
	assert.NotRegexp(t, "FROM_|MINDROOM", c.readFile("environment"))
	require.NoError(t, filepath.WalkDir(c.storage, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); entry.Type()&fs.ModeSymlink == 0 {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
		return err
	}))

	c.write("own/node", "#!/bin/sh\necho v18.19.0\n")
	c.succeed("access", "--for", "local", "--browser", "Separate")
	assert.Contains(t, c.fail("doctor"), "is version v18.19.0; install Node.js 20 or newer")
	assert.Contains(t, c.fail("browser", "--test", "separate"), "install Node.js 20")
}

func TestBrowserCommandFindsProfilesAndKeepsTheTokenSealed(t *testing.T) {
	t.Parallel()
	c := newHeadless(t).withPlaywright()
	assert.Contains(t, c.fail("browser", "--test", "extension"), browser.ExtensionURL)
	c.haveProfiles()
	assert.Equal(t, `[false,true]`, gjson.Get(c.succeed("browser", "--json"), `found.browsers.#(name=="Chromium").profiles.#.extension`).Raw)
	assert.Contains(t, c.succeed("browser"), "Chromium: Work")
	c.succeed("browser", "--profile", "Default")
	assert.False(t, gjson.Get(c.succeed("browser", "--json"), "found.hasExtension").Bool())
	assert.Contains(t, c.fail("browser", "--executable", c.home), "is not a program")
	assert.Contains(t, c.fail("browser", "--profile", "../x"), "is not a profile")
	assert.Equal(t, 2, c.start("access", "--browser", "firefox").wait())

	assert.Equal(t, 1, c.pipe(browser.TokenVariable+"=\n", "browser", "--token").wait())
	require.Equal(t, 0, c.pipe(extensionToken, "browser", "--token").wait())
	assert.Contains(t, c.succeed("browser"), "saved")
	for _, name := range []string{"deskbridge.db", "deskbridge.db-wal"} {
		stored, _ := os.ReadFile(filepath.Join(c.storage, name))
		assert.NotContains(t, string(stored), extensionToken)
	}
	assert.Contains(t, c.succeed("browser", "--forget-token"), "asks you each time")
}

// The extension cannot be installed here, so nothing answers on its connection page.
func TestExtensionModeOpensItsConnectionPageAndLeavesThePersonsBrowserRunning(t *testing.T) {
	c := newHeadless(t).withPlaywright()
	data := filepath.Dir(c.write("data/First Run", ""))
	program := c.write("my browser", fmt.Sprintf("#!/bin/sh\necho $$ >%[1]s/pid\n"+
		"exec chromium --headless --no-sandbox --disable-background-networking --remote-debugging-port=0 \"$@\" 2>%[1]s/log\n", c.home))
	require.Equal(t, 0, c.pipe(browser.TokenVariable+"=\""+extensionToken+"\"\r\n", "browser", "--token").wait())
	s := c.serve(nil, "--allow-control", "--browser-extension", "--browser-executable", program, "--browser-user-data-dir", data, "--browser-timeout-seconds", "2")
	assert.Equal(t, "extension", s.ok("browser.profiles", nil).Get("selected").Str)

	assert.Equal(t, "timed_out", s.code("browser.start", nil))
	platformtest.Eventually(t, "the browser", func() bool { return strings.Contains(c.readFile("log"), "ws://") })
	pid, err := strconv.Atoi(strings.TrimSpace(c.readFile("pid")))
	require.NoError(t, err)
	t.Cleanup(func() { _ = syscall.Kill(-pid, syscall.SIGKILL) })
	_, address, _ := strings.Cut(c.readFile("log"), "ws://")
	own := rod.New().ControlURL("ws://" + strings.Fields(address)[0]).NoDefaultDevice()
	require.NoError(t, own.Connect())
	tabs := func() string {
		targets, err := proto.TargetGetTargets{}.Call(own)
		require.NoError(t, err)
		return encode(targets)
	}
	platformtest.Eventually(t, "the connection page", func() bool { return strings.Contains(tabs(), "chrome-extension://"+extensionID+"/connect.html") })
	assert.Contains(t, tabs(), "token="+extensionToken)
	assert.DirExists(t, filepath.Join(data, "Default"))
	assert.False(t, s.ok("browser.status", nil).Get("running").Bool())

	require.Equal(t, 0, s.bridge.signal(syscall.SIGTERM))
	assert.Empty(t, c.browserProcesses("guard.js"))
	assert.Contains(t, tabs(), "connect.html")
	assert.NotContains(t, s.bridge.printed(), extensionToken)
}

func TestWindowSetsUpTheBrowser(t *testing.T) {
	for name, theme := range map[string]string{"light": "Adwaita", "dark": "Adwaita:dark"} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t).withPlaywright()
			c.env = append(c.env, "GTK_THEME="+theme)
			c.haveProfiles()
			c.succeed("server", "local")
			c.succeed("access", "--for", "local", "--browser", "extension")
			p := c.openWindow()
			p.click("Access")
			p.find("Set Up Browser…")
			p.scrollToEnd()
			p.photograph(t, "browser-access-"+name)
			p.click("Set Up Browser…")
			p.find("Test Connection")
			p.shows("Installed")
			p.photograph(t, "browser-setup-"+name)
			p.fill("Reconnect token", extensionToken)
			c.session.Person("key", "Return")
			p.find("Forget Token")
			assert.Equal(t, "saved", gjson.Get(c.succeed("browser", "--json"), "token").Str)
		})
	}
}

// scrollToEnd turns the wheel over the window's margin, and waits for the page to come to rest.
func (p *page) scrollToEnd() {
	p.session.Person("mousemove", "--window", p.window, "8", "400", "click", "--repeat", "30", "--delay", "10", "5")
	var last []widget
	platformtest.Eventually(p.t, "the page to rest", func() bool {
		before := last
		last = p.widgets()
		return slices.Equal(before, last)
	})
}

func TestPageSetsUpTheBrowserAndItsSwitchAppliesAtOnce(t *testing.T) {
	shop, c := newSite(t), newHeadless(t).withPlaywright()
	c.succeed("server", "local")
	b := c.openTab()
	b.click("Start", "Access")
	s := (&script{computer: c}).discover()
	look := func(name string) {
		b.eval(`() => { const main = document.querySelector("main"); main.scrollTo(0, main.scrollHeight) }`)
		b.look(name)
	}
	assert.Equal(t, "not_granted", s.code("browser.status", nil))

	b.click("Browser", "Set Up Browser…", "Test Connection")
	b.shows("The connection works.")
	look("browser-separate")
	assert.Empty(t, c.browserProcesses(""))
	b.click("Home", "Grant Control")
	b.shows("In control for")
	s.ok("browser.open", shop.at("/form"))
	answered := s.later("browser.evaluate", object{"ref": refOf(t, s.ok("browser.snapshot", nil).Get("text").Str, `button "Send"`), "function": "(b) => b.id"})
	b.control("Approve Once")
	b.shows(shop.URL + "/form")
	b.look("card-browser")
	b.click("Approve Once")
	assert.True(t, (<-answered).Get("ok").Bool())
	b.click("Stop")
	c.awaitNoBrowser()
	b.click("Resume", "Access", "My profile", "Set Up Browser…", "Test Connection")
	b.shows("no browser profile has Playwright's extension")
	assert.Equal(t, "extension", s.ok("browser.profiles", nil).Get("selected").Str)
	b.fill("Reconnect token", "nonsense")
	b.click("Save Token")
	b.shows("not the extension's token")
	look("browser-extension-errors")

	c.haveProfiles()
	b.fill("Reconnect token", browser.TokenVariable+"="+extensionToken)
	b.click("Save Token")
	b.control("Forget Token")
	b.choose("Browser and profile", "(has the extension)")
	platformtest.Becomes(t, `["saved","Profile 1"]`, func() string { return gjson.Get(c.succeed("browser", "--json"), "[token,choice.profile]").Raw })
	b.click("Hide Setup", "Set Up Browser…")
	b.control("Forget Token")
	look("browser-extension")

	b.click("Browser")
	platformtest.Becomes(t, "not_granted", func() string { return s.command("browser.status", nil).Get("error.code").Str })
}
