//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"deskbridge/backend/functions"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func eachMCPClient(t *testing.T, test func(t *testing.T, connect func(*script) *mcpClient)) {
	t.Parallel()
	for _, version := range []string{"1", "2"} {
		for transport, overHTTP := range map[string]bool{"stdio": false, "HTTP": true} {
			t.Run("SDK "+version+" over "+transport, func(t *testing.T) {
				t.Parallel()
				test(t, func(s *script) *mcpClient { return s.connect(version, overHTTP) })
			})
		}
	}
}

func TestMCPClientFillsAndSavesAFormInARealProgram(t *testing.T) {
	eachMCPClient(t, func(t *testing.T, connect func(*script) *mcpClient) {
		s := newComputer(t).serve([]string{"--allow-app", "org.xfce.mousepad"}, "--allow-control")
		m, path := connect(s), filepath.Join(s.home, "note.txt")
		m.ok("app", object{"action": "open", "name": "Mousepad"})
		m.ok("ui", object{"action": "wait", "role": "TextArea"})
		editor := regexp.MustCompile(`TextArea.*\[(.+)\].* editable`).FindStringSubmatch(m.ok("ui", object{"action": "get_tree"}))
		m.ok("ui", object{"action": "type", "ref": editor[1], "text": note})
		m.ok("ui", object{"action": "click_menu", "menu": "File", "menu_item": "Save As..."})
		m.ok("remote_control", with(steps(
			step("screen.waitFor", object{"name": "Cancel", "role": "Button"}),
			step("element.setValue", object{"role": "TextField", "value": path}),
			step("element.click", object{"name": "Save", "role": "Button"}),
		), object{"observe": "none"}))
		platformtest.Becomes(t, note, func() string {
			saved, _ := os.ReadFile(path)
			return string(saved)
		})
	})
}

func TestMCPReportsProgressAndCanBeCancelled(t *testing.T) {
	eachMCPClient(t, func(t *testing.T, connect func(*script) *mcpClient) {
		s := newHeadless(t).serve([]string{"--shell"}, unasked...)
		m := connect(s)
		run := steps(step("system.info", nil), step("shell.execute", shell("sleep 600")), step("shell.execute", shell("touch ran")))
		cancelled := m.exchange(object{"name": "remote_control", "arguments": run, "cancelAt": "shell.execute"})
		assert.Equal(t, `["system.info","shell.execute"]`, cancelled.Get("progress").Raw)
		platformtest.Eventually(t, "the run to halt", func() bool { return gjson.Get(s.succeed("audit", "--json"), "2.outcome").Str == "not_executed" })
		assert.NoFileExists(t, filepath.Join(s.home, "ran"))

		assert.Equal(t, "hi\n", m.call("shell", shell("echo hi")).Get("structuredContent.steps.0.result.output").Str)
		assert.EqualValues(t, -32602, m.call("shell", object{"api_key": "x"}).Get("code").Int())
		assert.Contains(t, m.refused("remote_control", with(run, object{"origin": "chat"})), "Unknown parameters: origin")
	})
}

func TestMCPListsItsToolsWithoutDeskbridgeAndSurvivesItsRestart(t *testing.T) {
	t.Parallel()
	c := newHeadless(t)
	m := (&script{computer: c}).connect("1", false)
	tools := m.exchange(nil).Get("tools")
	assert.Less(t, len(tools.Raw), 16_000)
	t.Log("The tools take", len(tools.Raw), "bytes")
	assert.Equal(t, `["deskbridge_capabilities","deskbridge_disconnect","deskbridge_discover","deskbridge_peers","deskbridge_status","deskbridge_use"]`, tools.Get(`#(name%"deskbridge_*")#.name`).Raw)
	for _, tool := range tools.Get(`#(name!%"deskbridge_*")#`).Array() {
		assert.True(t, tool.Get("inputSchema.properties.peer").Exists(), tool.Get("name").Str)
		assert.Contains(t, functions.Reserved, tool.Get("name").Str)
		assert.NotEqual(t, tool.Get("annotations.readOnlyHint").Bool(), tool.Get("annotations.destructiveHint").Bool(), tool.Get("name").Str)
	}
	assert.Contains(t, m.refused("files", object{"action": "roots"}), "deskbridge run")
	assert.NoDirExists(t, c.storage)
	for range 2 {
		s := c.serve([]string{"--shell"}, unasked...)
		assert.Contains(t, m.ok("shell", shell("echo hi")), "hi")
		s.bridge.signal(syscall.SIGKILL)
		assert.Contains(t, m.refused("shell", shell("echo hi")), "not running")
	}
}

func TestMCPSessionCountsPixelsOfItsOwnLatestPicture(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	pad := c.session.OpenPad()
	s := c.serve([]string{"--allow-app", screen}, "--allow-control")
	one, other, sessionless := s.connect("1", false), s.connect("1", false), s.connect("1", true)
	clicks := func(m *mcpClient, arguments object, want image.Point) {
		m.ok("mouse", with(arguments, object{"action": "click", "x": 490, "y": 400}))
		platformtest.Becomes(t, want, func() image.Point { return lastPress(pad) })
	}
	assert.Contains(t, one.ok("screenshot", nil), "1568x882")
	clicks(one, nil, image.Pt(600, 490))
	clicks(other, nil, image.Pt(490, 400))
	frame := regexp.MustCompile(`frame (\w+)`).FindStringSubmatch(sessionless.ok("screenshot", nil))[1]
	clicks(sessionless, object{"frame": frame}, image.Pt(600, 490))
	clicks(sessionless, nil, image.Pt(490, 400))
	other.ok("screenshot", object{"zoom": []int{100, 100, 900, 700}})
	clicks(other, nil, image.Pt(590, 500))

	s.bridge.signal(syscall.SIGTERM)
	c.run("--allow-control")
	assert.Contains(t, one.refused("mouse", object{"action": "click", "x": 490, "y": 400}), "stale_state")
}

func TestMCPTreeIsCompactAndAFollowUpHasOnlyWhatChanged(t *testing.T) {
	s, _ := newScript(t, "--allow-control")
	m := s.connect("1", false)
	tree := m.ok("ui", object{"action": "get_tree"})
	assert.Regexp(t, `\n Button "Save" \[\w+-\d\]\n`, tree)
	assert.Less(t, len(tree), 500)
	m.ok("ui", object{"action": "set_value", "title": "Body", "text": "one\nButton \"Forged\""})
	changed := m.ok("ui", object{"action": "get_tree", "since": regexp.MustCompile(`frame (\w+)`).FindStringSubmatch(tree)[1]})
	assert.Regexp(t, `^.* 1 of \d elements are new or changed.*\nTextArea "Body" = "one\\nButton \\"Forged\\"" .*$`, changed)
	assert.Contains(t, m.ok("screenshot", object{"marks": true}), `Button "Save"`)
}

func TestMCPResultStaysUnderOneMegabyte(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	noise := image.NewGray(image.Rect(0, 0, 960, 540))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	file, err := os.Create(filepath.Join(c.home, "noise.png"))
	require.NoError(t, err)
	require.NoError(t, png.Encode(file, noise))
	require.NoError(t, file.Close())
	c.session.OpenWindow("noise", image.Rect(0, 0, 1900, 1040), fmt.Sprintf("url('%s')", file.Name()))
	m := c.serve([]string{"--allow-app", screen}).connect("1", false)

	plain := m.call("screenshot", nil)
	assert.Greater(t, len(plain.Raw), 500_000, "the picture is of the noise")
	many := m.call("remote_control", steps(slices.Repeat([]object{step("screen.capture", object{"maxWidth": 1920, "quality": 95})}, 3)...))
	for _, result := range []gjson.Result{plain, many} {
		assert.Less(t, len(result.Raw), 1_000_000)
		decodePicture(t, result.Get("content.1.data"))
	}
	assert.Contains(t, many.Get("content.0.text").Str, "left out")
}
