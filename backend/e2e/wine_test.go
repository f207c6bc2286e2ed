//go:build linux

package e2e

import (
	"cmp"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskbridge/backend/host"
	"deskbridge/platform/contract"
	"deskbridge/platform/pad"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// underWine runs a program. Wine makes up a file's access list from its mode, and inherits none.
const underWine = `umask 077; exec wine "$0" "$@"`

// newWindowsComputer has the Windows build, in a Wine prefix of its own.
func newWindowsComputer(t *testing.T) *computer {
	c := newComputer(t)
	c.windows, c.storage = filepath.Join(programs, "deskbridge.exe"), `C:\users\storage`
	_, err := inRepository("env", "GOOS=windows", "CGO_ENABLED=0", "go", "build", "-o", c.windows, "./backend/cmd/deskbridge")
	require.NoError(t, err)
	c.session.Env = append(c.session.Env, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")
	c.env = c.session.Env
	t.Cleanup(func() { _ = c.session.Command("wineserver", "--kill").Run() })
	// Go's runtime takes its random numbers from a library that Wine 8 lacks.
	require.NoError(t, os.WriteFile(filepath.Join(c.home, "random.def"), []byte("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"), 0o600))
	c.session.Run("sh", "-ec", `umask 077; mkdir .wine; wineserver --persistent >/dev/null 2>&1; wineboot --init >/dev/null 2>&1
		x86_64-w64-mingw32-as -o empty.o /dev/null
		x86_64-w64-mingw32-ld --shared -e 0 -o .wine/drive_c/windows/system32/bcryptprimitives.dll empty.o random.def`)
	return c
}

func TestWindowsBuildUnderWine(t *testing.T) {
	t.Parallel()
	c := newWindowsComputer(t)

	verdicts := map[string]string{}
	printed := c.fail("doctor", "--self-test", "--with-clipboard", "--json")
	for _, finding := range gjson.Parse(printed).Array() {
		verdicts[finding.Get("check").Str] = finding.Get("verdict").Str
	}
	for _, check := range contract.Checks() {
		// Wine has no UI Automation and no OCR, and its PrintWindow does not reach another process.
		want := map[string]string{"elements": "note", "ocr": "note", "window": "fail"}[check.Topic]
		assert.Equal(t, cmp.Or(want, "ok"), verdicts[check.Topic], check.Name)
	}
	assert.Contains(t, printed, "the window gives no picture of itself")

	notes := filepath.Join(c.home, ".wine/drive_c/My Notes")
	require.NoError(t, os.Mkdir(notes, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(notes, "é.txt"), []byte("on Windows 🌍"), 0o600))
	a := c.pair("--allow-app", screen, "--allow-app", "notepad.exe")
	c.succeed("access", "--allow-folder", `C:\My Notes\`)
	window := c.session.Command("wine", c.windows, host.PadCommand, "test.Pad", "200", "100", "900", "700")
	output, err := window.StdoutPipe()
	require.NoError(t, err)
	platformtest.Start(t, window)
	log := pad.Listen(output)
	c.session.Run("xdotool", "search", "--sync", "--onlyvisible", "--name", "test.Pad")
	bridge := c.start("run", "--allow-control")
	bridge.awaitText(online, 1)

	assert.Equal(t, "windows_uia", a.ok("status", nil).Get("accessibility.backend").Str)
	platformtest.Eventually(t, "a picture of the window", func() bool {
		picture := a.picture(a.call("screenshot", object{"app": screen}))
		return picture.Bounds().Size() == image.Pt(1568, 882) && colourAt(picture, 600, 600) == "white" && colourAt(picture, 1500, 600) != "white"
	})
	a.ok("click", a.aimed(inBody))
	platformtest.Eventually(t, "the click", func() bool { return len(log.Events()) == 2 })
	assert.True(t, strings.HasPrefix(log.Events()[0], "press 1 at "), log.Events())
	a.ok("type_text", a.aimed(object{"text": contract.MixedText}))
	a.ok("keypress", a.aimed(object{"keys": []string{"enter"}}))
	platformtest.Becomes(t, contract.MixedText+"\r\n", log.Body)

	root := a.ok("list_folders", nil).Get("folders.0.id").Str
	assert.Equal(t, "é.txt", a.ok("list_directory", object{"root_id": root}).Get("entries.0.name").Str)
	assert.Equal(t, "on Windows 🌍", a.ok("read_file", object{"root_id": root, "path": "é.txt"}).Get("text").Str)
	for _, path := range []string{`..\windows\win.ini`, `C:\windows\win.ini`, "é.txt:stream", "NUL"} {
		a.refused("read_file", object{"root_id": root, "path": path})
	}

	// Under an app's grant, keys go only to that app, which is known by its program.
	platformtest.Start(t, c.session.Command("wine", "notepad.exe"))
	platformtest.Eventually(t, "Notepad", func() bool { return a.ok("list_apps", nil).Get(`apps.#(id="notepad.exe").running`).Bool() })
	state := a.ok("get_app_state", object{"app": "notepad.exe", "observation": "tree"}).Get("state.state_id").Str
	a.ok("type_text", object{"app": "notepad.exe", "state_id": state, "text": "elsewhere", "observation": "none"})
	assert.NotContains(t, log.Body(), "elsewhere")

	assert.Contains(t, c.fail("doctor", "--self-test"), "this graphical session is held by deskbridge run")
	c.start("status").wait() // Wine gives the first client the pipe instance that only holds the name.
	c.succeed("stop")
	assert.Equal(t, 0, bridge.wait())

	c.storage = `C:\My Notes`
	require.NoError(t, os.Chmod(notes, 0o755))
	assert.Contains(t, c.fail("status"), "is open to other users")
}

func TestSelfTestReportsEachCheck(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	printed := c.succeed("doctor", "--self-test")
	for _, check := range contract.Checks() {
		assert.Regexp(t, map[bool]string{true: "note", false: "ok"}[check.UsesClipboard]+` +`+check.Topic+` +`+check.Name, printed)
	}
}
