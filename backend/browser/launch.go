package browser

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"deskbridge/backend/action"
)

//go:embed child/guard.js
var guard []byte

// TokenVariable is where Playwright MCP, and Deskbridge, look for the extension's token.
const TokenVariable = "PLAYWRIGHT_MCP_EXTENSION_TOKEN"

const (
	profileFolder = "profile"
	workFolder    = "work"
	outputFolder  = "output"

	// maxOutput bounds a child's downloads, uploads and logs. The oldest go first.
	maxOutput = 256 << 20
	// connectLimitMs is the person's time to allow the connection.
	connectLimitMs = 120_000
	// settleMs is how long after an action Playwright looks for requests to wait for. Its own is 500.
	settleMs = 100
)

// prepare gives a child its working folder, and returns the command that starts it.
func (b *Browser) prepare(c *child) (*exec.Cmd, error) {
	login := b.options.Environment()
	choice, token, err := b.options.Setup(c.mode)
	if err != nil {
		return nil, err
	}
	if choice, err = choice.resolve(findBrowsers(login), c.mode); err != nil {
		return nil, err
	}
	node, _, err := findNode(c.life, login)
	if err != nil {
		return nil, err
	}
	modules, err := b.installer.ensure(c.life, node, login)
	if err != nil {
		return nil, err
	}
	parent := filepath.Join(b.options.Dir, workFolder)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	if c.work, err = os.MkdirTemp(parent, ""); err != nil {
		return nil, err
	}
	script, settings := filepath.Join(c.work, "guard.js"), filepath.Join(c.work, "config.json")
	config, _ := json.Marshal(b.configOf(c, choice)) // It holds only plain values.
	err = errors.Join(os.WriteFile(script, guard, 0o600), os.WriteFile(settings, config, 0o600), os.Mkdir(filepath.Join(c.work, outputFolder), 0o700))

	command := exec.Command(node, script, modules, "--config", settings)
	command.Dir, command.Env, command.SysProcAttr = c.work, minimalEnvironment(login), detached()
	if c.mode == action.ExtensionBrowser {
		command.Args = append(command.Args, "--extension", "--profile-dir-name="+choice.Profile)
		if c.token = token; token != "" {
			command.Env = append(command.Env, TokenVariable+"="+token)
		}
	}
	return command, err
}

func (b *Browser) configOf(c *child, choice Choice) arguments {
	linux := runtime.GOOS == "linux"
	browser := arguments{"browserName": "chromium", "cdpTimeout": connectLimitMs, "launchOptions": arguments{
		"executablePath":  choice.Executable,
		"headless":        linux && os.Getenv("DISPLAY") == "",
		"chromiumSandbox": !linux || os.Geteuid() != 0, // Chromium has none for root.
	}}
	if c.mode == action.SeparateBrowser {
		browser["userDataDir"] = filepath.Join(b.options.Dir, profileFolder)
	} else if choice.UserDataDir != "" {
		browser["userDataDir"] = choice.UserDataDir
	}
	return arguments{
		"browser": browser, "capabilities": []string{"pdf"}, "codegen": "none", "webmcp": false, "ignoreRoots": true,
		"snapshot":  arguments{"mode": "none"},
		"timeouts":  arguments{"settle": settleMs, "idle": 0}, // Or a headless browser would lose its tabs after an hour.
		"outputDir": filepath.Join(c.work, outputFolder), "outputMaxSize": maxOutput,
	}
}

// inherited is what a browser needs to find its session, its files and its proxy.
var inherited = []string{
	"HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS",
	"XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_DIRS", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE",
	"APPDATA", "LOCALAPPDATA", "HOMEDRIVE", "HOMEPATH", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
}

func minimalEnvironment(login []string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(inherited, strings.ToUpper(name))
	})
	return append(kept, "PATH="+searchPath(login))
}
