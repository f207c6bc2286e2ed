//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func lastPress(pad *platformtest.Pad) (at image.Point) {
	for _, event := range pad.Events() {
		_, _ = fmt.Sscanf(event, "press 1 at %d,%d", &at.X, &at.Y)
	}
	return at
}

func TestCoordinatesArePixelsOfTheFrameAndOtherwisePoints(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	small := s.ok("screen.capture", object{"maxWidth": 300})
	origin := image.Pt(int(small.Get("window.x").Int()), int(small.Get("window.y").Int()))
	zoomed := s.ok("screen.region", object{"frame": small.Get("frame").Str, "x": 100, "y": 100, "width": 50, "height": 40})
	assert.Equal(t, image.Pt(150, 121), decodePicture(t, zoomed.Get("image")).Bounds().Size())
	for want, params := range map[image.Point]object{
		{400, 300}: {"x": 400.0, "y": 300},
		{301, 452}: {"x": 100, "y": 150, "frame": small.Get("frame").Str},
		{310, 320}: {"x": 10, "y": 20, "frame": zoomed.Get("frame").Str},
		{501, 601}: {"x": 250, "y": 300, "imageWidth": 450, "imageHeight": 350},
	} {
		s.ok("mouse.click", params)
		platformtest.Becomes(t, origin.Add(want), func() image.Point { return lastPress(pad) })
	}
	assert.Equal(t, "invalid_parameters", s.code("mouse.click", object{"x": 300, "y": 10, "frame": small.Get("frame").Str}))
	assert.Equal(t, "stale_state", s.code("mouse.click", object{"x": 10, "y": 10, "frame": "lost"}))
	s.ok("mouse.scroll", object{"deltaY": 60})
	platformtest.Becomes(t, 2, func() int { return strings.Count(fmt.Sprint(pad.Events()), "scroll down") })
}

func TestWindowsAreListedArrangedAndClosed(t *testing.T) {
	s, _ := newScript(t, "--allow-control")
	s.session.OpenWindow("private", image.Rect(600, 300, 1500, 900), "red")
	listed := s.ok("window.list", nil)
	require.Equal(t, `["`+platformtest.PadClass+`"]`, listed.Get("#.app").Raw)
	assert.Equal(t, `["`+platformtest.PadClass+`"]`, s.ok("app.list", nil).Get("#.id").Raw)
	id := object{"windowId": listed.Get("0.windowId").Str}

	s.ok("window.move", with(id, object{"x": 300, "y": 200}))
	assert.Equal(t, "[300,200,640,480]", s.ok("window.resize", object{"width": 640, "height": 480}).Get("[x,y,width,height]").Raw)
	assert.Equal(t, "invalid_parameters", s.code("window.move", object{"x": 5000, "y": 0}))
	assert.Equal(t, "not_found", s.code("window.focus", object{"windowId": "1"}))
	assert.True(t, s.ok("window.minimize", id).Get("hidden").Bool())
	assert.Equal(t, "not_found", s.code("screen.capture", nil))
	assert.Equal(t, "[true,false]", s.ok("window.focus", id).Get("[focused,hidden]").Raw)
	assert.EqualValues(t, platformtest.ScreenWidth, s.ok("window.maximize", nil).Get("width").Int())
	assert.JSONEq(t, `[1, true, 1920]`, s.ok("screen.monitors", nil).Get("[count,monitors.0.isPrimary,monitors.0.width]").Raw)

	assert.True(t, s.approving("a", "app.close", nil).Get("data.closed").Bool())
	s.ok("screen.waitFor", object{"gone": true})
	assert.Equal(t, "[]", s.ok("window.list", nil).Raw)
}

func TestElementsAreFoundByNameComparedAndMarked(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	before := s.ok("screen.queryElements", nil)
	long := strings.Repeat("long text ", 100)
	s.ok("element.setValue", object{"name": "title", "role": "text field", "value": long})
	assert.Equal(t, long, pad.Title())
	changed := s.ok("screen.queryElements", object{"since": before.Get("frame").Str})
	assert.Equal(t, `["Title"]`, changed.Get("elements.#.name").Raw)
	s.ok("element.click", object{"ref": before.Get(`elements.#(name=="Save").ref`).Str})
	assert.Equal(t, long, s.ok("screen.queryElements", object{"nameFilter": "Title", "fullValues": true}).Get(`elements.#(name=="Title").value`).Str)
	assert.Equal(t, `["Window","Button"]`, s.ok("screen.queryElements", object{"roleFilter": "button"}).Get("elements.#.role").Raw)
	assert.NotContains(t, s.ok("screen.queryElements", object{"fullValues": true}).Raw, "swordfish")
	assert.Equal(t, "protected", s.code("element.setValue", object{"name": "Password", "value": "x"}))
	assert.Equal(t, "not_found", s.code("element.click", object{"name": "Sav"}))

	marked := s.ok("screen.capture", object{"marks": true})
	assert.JSONEq(t, `[[1, "Title"], [2, "Save"], [3, "Body"]]`, marked.Get(`elements.#(name!="Password")#.[mark,name]`).Raw)
	magenta := color.RGBA{R: 0xd0, B: 0x90}
	assert.Positive(t, countColour(decodePicture(t, marked.Get("image")), magenta))
	assert.Zero(t, countColour(decodePicture(t, s.ok("screen.capture", nil).Get("image")), magenta))

	s.ok("mouse.click", object{"x": 300, "y": 10})
	tabbed := s.command("keyboard.type", object{"text": "\tsecret"})
	assert.JSONEq(t, `["protected", true]`, tabbed.Get("error.[code,partial]").Raw)

	s.session.OpenWindow(platformtest.PadClass, image.Rect(1200, 100, 1800, 600))
	both := s.ok("screen.queryElements", object{"includeBackground": true, "nameFilter": "Save"}).Get(`elements.#(name=="Save")#`)
	assert.Equal(t, []int64{2, 1}, []int64{both.Get("#").Int(), both.Get("#.ref|#").Int()})
}

func TestOCRGivesWordsThatCanBeClicked(t *testing.T) {
	s, pad := newScript(t, "--allow-control")
	s.ok("element.setValue", object{"name": "Body", "value": "\n\n  Invoice total 4217 due Friday"})
	small := object{"frame": s.ok("screen.capture", object{"maxWidth": 450}).Get("frame").Str}
	reading := s.ok("screen.ocr", small)
	assert.Contains(t, reading.Get("text").Str, "Invoice total 4217 due Friday")
	word := reading.Get(`words.#(text=="Save")`)
	s.ok("mouse.click", with(small, object{"x": word.Get("x").Int() + word.Get("width").Int()/2, "y": word.Get("y").Int() + word.Get("height").Int()/2}))
	platformtest.Eventually(t, "Save to be pressed", func() bool { return strings.Contains(fmt.Sprint(pad.Events()), "save") })

	assert.Contains(t, s.succeed("doctor"), "ok    ocr")
	s.env = append(s.env, "PATH=/nonexistent")
	assert.Contains(t, s.succeed("doctor"), "install tesseract-ocr")
}

func TestClipboardNotificationsAndProcesses(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	pad, shown := c.session.OpenPad(), c.showNotifications()
	s := c.serve(append([]string{"--clipboard"}, padGrant...), "--allow-control")
	read := func(text string, flags ...string) gjson.Result {
		copier := c.session.Command("xclip", append([]string{"-quiet", "-selection", "clipboard"}, flags...)...)
		copier.Stdin = strings.NewReader(text)
		platformtest.Start(t, copier)
		return s.approving("a", "clipboard.read", nil).Result
	}
	assert.Equal(t, "é世 [redacted]", read("é世 "+s.token).Get("data.text").Str)
	large := read(strings.Repeat("世", 2_000_000))
	assert.Equal(t, []any{true, (128 << 10) / 3 * 3}, []any{large.Get("data.truncated").Bool(), len(large.Get("data.text").Str)})
	assert.Equal(t, "protected", read("secret", "-target", "x-kde-passwordManagerHint").Get("error.code").Str)

	s.approving("a", control, steps(step("clipboard.write", object{"text": "Grüße 🌍"}), step("keyboard.press", object{"keys": "Ctrl+V"})))
	platformtest.Becomes(t, "Grüße 🌍", pad.Body)

	s.ok("notify.show", object{"title": "Done", "message": "<a href='x'>\x1b"})
	assert.Equal(t, []string{"From Local agents, through Deskbridge: Done\n&lt;a href='x'&gt;\\x1b"}, shown.list())
	processes := s.approving("a", "system.processes", nil)
	assert.Equal(t, "deskbridge", processes.Get(fmt.Sprintf("data.#(pid==%d).name", s.bridge.Process.Pid)).Str)
}
