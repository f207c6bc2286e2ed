//go:build linux

package e2e

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"deskbridge/platform/contract"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// colourAt names the colour that a picture of the whole screen has at a point of the screen.
func colourAt(picture image.Image, x, y int) string {
	scale := func(v int) int { return v * picture.Bounds().Dx() / platformtest.ScreenWidth }
	c, _ := color.RGBAModel.Convert(picture.At(scale(x), scale(y))).(color.RGBA)
	level := func(v uint8) int { return (int(v) + 64) / 128 }
	return map[[3]int]string{{0, 0, 0}: "black", {1, 1, 1}: "grey", {2, 2, 2}: "white", {2, 0, 0}: "red", {0, 0, 2}: "blue"}[[3]int{level(c.R), level(c.G), level(c.B)}]
}

func TestObservationModes(t *testing.T) {
	s := newScene(t)
	a := s.agent
	both := a.call("get_app_state", object{"app": screen})
	picture := a.picture(both)
	assert.Equal(t, "white black", colourAt(picture, 600, 600)+" "+colourAt(picture, 1500, 600))
	assert.Equal(t, image.Pt(1568, 882), picture.Bounds().Size())
	assert.JSONEq(t, `[{"width": 1568, "height": 882}, {"x": 0, "y": 0, "width": 1920, "height": 1080}, [], "stable"]`,
		both.Get("result.[image,capture,state.elements,state.stability]").Raw)
	assert.Equal(t, both.Get("screenshot.size").Int(), both.Get("result.metrics.screenshot_bytes").Int())

	has := func(response gjson.Result) (parts []string) {
		for _, path := range []string{"screenshot", "result.state", "result.state.elements", "result.warning"} {
			if response.Get(path).Exists() {
				parts = append(parts, path)
			}
		}
		return parts
	}
	parameters := a.aimed(inBody) // One state serves them all.
	for mode, want := range map[string][]string{
		"tree": {"result.state", "result.state.elements"}, "screenshot": {"screenshot", "result.state"}, "none": nil,
	} {
		response := a.call("hover", with(parameters, object{"observation": mode}))
		assert.Equal(t, want, has(response), mode)
		assert.JSONEq(t, `[true, {"mode": "`+mode+`"}]`, response.Get("result.[action_completed,observation]").Raw)
	}
	a.refused("screenshot", object{"app": screen, "observation": "tree"})
	a.refused("get_app_state", object{"app": screen, "observation": "none"})
	assert.GreaterOrEqual(t, a.ok("hover", with(parameters, object{"settle_ms": 400})).Get("metrics.elapsed_ms").Int(), int64(400))
}

func TestPointerActionsReachTheProgram(t *testing.T) {
	s := newScene(t)
	a := s.agent
	a.ok("hover", a.aimed(object{"x": 1000, "y": 1000}))
	assert.JSONEq(t, `{"x": 1919, "y": 1079}`, a.ok("status", nil).Get("cursor").Raw)
	a.ok("double_click", a.aimed(inBody))
	a.ok("scroll", a.aimed(object{"direction": "down", "pages": 1}))
	a.ok("drag", a.aimed(with(slowDrag, object{"duration_ms": 100})))
	a.ok("click", a.aimed(with(inBody, object{"button": "middle"})))
	platformtest.Becomes(t, []string{
		clickInBody, "release 1 at 576,540", clickInBody, "double", "release 1 at 576,540",
		"scroll down", "scroll down", "scroll down",
		"press 1 at 384,432", "release 1 at 768,647", "press 2 at 576,540", "release 2 at 576,540",
	}, s.pad.Events)
}

func TestKeysArriveAndTheReplyShowsTheirEffect(t *testing.T) {
	s := newScene(t)
	a := s.agent
	text := strings.Repeat(contract.MixedText, 10)
	a.ok("type_text", a.aimed(object{"text": text}))
	platformtest.Becomes(t, text, s.pad.Body)

	selected := a.call("keypress", a.aimed(object{"keys": []string{" Command", "A"}}))
	assert.NotEqual(t, "white", colourAt(a.picture(selected), 900, 232), "the selection is in the picture")
	a.ok("keypress", a.aimed(object{"keys": []string{"backspace"}}))
	platformtest.Becomes(t, "", s.pad.Body)

	before := len(s.pad.Keys())
	for _, keys := range [][]string{{"alt", "tab"}, {"ctrl", "q"}, {"ctrl", "shift", "v"}, {"shift", "delete"}, {"a"}, {"ctrl"}, {"a", "ctrl"}} {
		assert.Contains(t, a.refused("keypress", a.aimed(object{"keys": keys})), "could reach beyond the app", keys)
	}
	assert.Contains(t, a.refused("type_text", a.aimed(object{"text": "a\nb"})), "line breaks")
	assert.Len(t, s.pad.Keys(), before)
}

func TestAgentPastesOnlyWhatItCopied(t *testing.T) {
	s := newScene(t)
	a := s.agent
	press := func(keys ...string) { a.ok("keypress", a.aimed(object{"keys": keys})) }
	paste := object{"keys": []string{"ctrl", "v"}}
	a.ok("type_text", a.aimed(object{"text": "mine"}))
	press("ctrl", "a")
	press("ctrl", "x")
	press("ctrl", "v")
	press("ctrl", "v")
	platformtest.Becomes(t, "minemine", s.pad.Body)

	s.session.Person("type", "secret")
	s.session.Person("key", "ctrl+a", "ctrl+x")
	platformtest.Becomes(t, "", s.pad.Body)
	press("ctrl", "c") // With nothing selected, this copies nothing.
	assert.Contains(t, a.refused("keypress", a.aimed(paste)), "did not copy")
	assert.Empty(t, s.pad.Body())
}

func TestDeskbridgeWindowIsMaskedAndTakesNoInput(t *testing.T) {
	s := newScene(t)
	a := s.agent
	own := s.session.OpenWindow("Deskbridge-app", image.Rect(1200, 200, 1700, 700), "red")
	cover := s.session.OpenWindow("test.Cover", image.Rect(1500, 500, 1800, 900), "blue")
	platformtest.Becomes(t, "grey grey blue", func() string {
		picture := a.picture(a.call("screenshot", object{"app": screen}))
		return colourAt(picture, 1300, 400) + " " + colourAt(picture, 1400, 205) + " " + colourAt(picture, 1600, 600)
	})

	s.session.Person("windowactivate", "--sync", own.Window)
	onOwn, onItsTitle := object{"x": 700, "y": 400}, object{"x": 750, "y": 192}
	for _, attempt := range []struct {
		action     string
		parameters object
	}{
		{"click", onOwn},
		{"click", onItsTitle},
		{"hover", onOwn},
		{"scroll", with(onOwn, object{"direction": "up"})},
		{"drag", object{"start_x": 300, "start_y": 400, "end_x": 700, "end_y": 400}},
		{"type_text", object{"text": " "}},
		{"keypress", object{"keys": []string{"enter"}}},
	} {
		assert.Contains(t, a.refused(attempt.action, a.aimed(attempt.parameters)), "Deskbridge's own window", attempt)
	}
	a.ok("click", a.aimed(object{"x": 920, "y": 750}))
	platformtest.Eventually(t, "the click beside it", func() bool { return len(cover.Events()) == 2 })
	assert.Empty(t, append(append(own.Events(), own.Keys()...), s.pad.Events()...))
}

func TestPersonInterruptsAndIsWaitedFor(t *testing.T) {
	s := newScene(t)
	a := s.agent
	parameters := a.aimed(inBody)
	typing, resume := s.startSlowTyping()
	s.session.Person("mousemove_relative", "1", "1")
	resume()
	assert.Contains(t, a.response(typing).Get("result.warning").Str, "they come first")
	assert.Less(t, len(s.pad.Body()), 2000)

	s.session.Person("keydown", "Shift_L")
	click := a.command("click", parameters)
	click["expires_at_ms"] = click["issued_at_ms"].(int64) + 2500
	assert.Contains(t, a.exchange(click).Get("error").Str, "kept using the pointer or keyboard")
	assert.Empty(t, s.pad.Events())
	s.session.Person("keyup", "Shift_L")
	a.ok("click", parameters)
	platformtest.Eventually(t, "the click", func() bool { return len(s.pad.Events()) == 2 })
}

func TestCornerEndsControlAndReleasesTheButton(t *testing.T) {
	s := newScene(t)
	a := s.agent
	drag := a.start("drag", a.aimed(slowDrag))
	platformtest.Eventually(t, "the press", func() bool { return len(s.pad.Events()) > 0 })
	s.session.Person("mousemove", "0", "0", "mousemove", "700", "500")
	require.Equal(t, "unknown", a.response(drag).Get("result.action_outcome").Str)
	platformtest.Eventually(t, "the release", func() bool { return len(s.pad.Events()) == 2 })

	assert.JSONEq(t, `[true, false, "observe_only"]`, a.ok("status", nil).Get("bridge.[emergency_stop_latched,control_available,gui_mode]").Raw)
	assert.Contains(t, a.refused("click", a.aimed(inBody)), "emergency stop")
	s.bridge.awaitText("Emergency stop", 1)
}
