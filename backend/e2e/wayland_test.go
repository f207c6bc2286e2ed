//go:build linux

package e2e

import (
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/platform"
	"deskbridge/platform/native"
	"deskbridge/platform/platformtest"
	"deskbridge/platform/shield"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mousepad = "org.xfce.mousepad"

var wholeScreen, editor = object{"app": screen}, object{"app": mousepad}

func TestWaylandTaskGoesFromAPictureToASavedFile(t *testing.T) {
	underEachCompositor(t, 1.5, func(t *testing.T, c *compositor) {
		s := c.allowSharing(c.serve([]string{"--allow-app", screen, "--allow-app", mousepad}, "--allow-control"))
		assert.JSONEq(t, `[1280, 720, 1.5]`, s.ok("screen.monitors", nil).Get("monitors.0.[width,height,scaleFactor]").Raw)
		saved := c.openNote()

		var middle object // Of the picture. It is below the note's one line, so a click there moves the caret to the end.
		platformtest.Eventually(t, "the editor to be seen", func() bool {
			seen := s.ok("screen.capture", wholeScreen)
			middle = with(wholeScreen, object{"frame": seen.Get("frame").Str, "x": seen.Get("width").Int() / 2, "y": seen.Get("height").Int() / 2})
			return colourAt(decodePicture(t, seen.Get("image")), platformtest.ScreenWidth/2, platformtest.ScreenHeight/2) == "white"
		})
		s.ok("mouse.click", middle)
		s.ok("keyboard.type", with(wholeScreen, object{"text": "for <Saturday> & ~_|:\n"}))
		s.ok("keyboard.type", with(wholeScreen, object{"text": "Éé ß 世界 Привет 🌍"}))
		s.ok("keyboard.hotkey", with(wholeScreen, object{"keys": "ctrl+s"}))
		platformtest.Becomes(t, "Shopping list\nfor <Saturday> & ~_|:\nÉé ß 世界 Привет 🌍", saved)

		// The app's own grant has its elements and keys, and neither the screen's pixels nor the pointer.
		seen := s.ok("screen.capture", with(editor, object{"includeElements": true}))
		assert.False(t, seen.Get("image").Exists())
		assert.Contains(t, seen.Get("warning").Str, "a single app has no picture")
		for name, args := range map[string]object{"mouse.click": {"x": 200, "y": 200}, "element.scroll": {"role": "TextArea", "deltaY": 50}, "screen.ocr": nil} {
			assert.Regexp(t, "^unavailable: .*takes no pointer", s.refusal(name, with(editor, args)), name)
		}
		s.ok("element.setValue", with(editor, object{"role": "TextArea", "value": "Crème"}))
		s.ok("keyboard.hotkey", with(editor, object{"keys": "ctrl+end"}))
		s.ok("keyboard.type", with(editor, object{"text": " brûlée"}))
		if file := with(editor, object{"name": "File"}); c.gnome == nil {
			s.ok("element.click", file)
			s.ok("element.click", with(editor, object{"name": "Save", "role": "MenuItem"}))
		} else {
			assert.Contains(t, s.refusal("element.click", file), "use shortcuts")
			s.ok("keyboard.hotkey", with(editor, object{"keys": "ctrl+s"}))
		}
		platformtest.Becomes(t, "Crème brûlée", saved)

		pad := c.fillScreen(s)
		s.ok("mouse.click", with(middle, object{"x": 1176, "y": 441}))
		platformtest.Becomes(t, []string{"press 1 at 960,360", "release 1 at 960,360"}, pad.Events)
		if keys := with(editor, object{"text": "!"}); c.gnome == nil {
			assert.Equal(t, "not_found", s.code("keyboard.type", keys))
		} else {
			assert.Contains(t, s.refusal("keyboard.type", keys), "has the focus already")
			assert.Regexp(t, `^unavailable: .*'é' is not one\.$`, s.refusal("keyboard.type", with(wholeScreen, object{"text": "a\té"})))
		}
		assert.Empty(t, pad.Keys())

		for _, told := range []string{c.succeed("status"), c.succeed("doctor"), s.ok("system.info", nil).Get("limits").Raw} {
			assert.Contains(t, told, "a single app has no picture")
			assert.NotContains(t, told, "not shared")
			assert.Equal(t, c.gnome != nil, strings.Contains(told, "deskbridge stop"))
		}
	})
}

// person is a second driver, which sway takes for one more keyboard and mouse.
func (c *compositor) person() platform.Session {
	hands, err := native.Open()
	require.NoError(c.t, err)
	c.t.Cleanup(hands.Close)
	return hands
}

func TestWaylandPersonInterruptsAnswersAndStops(t *testing.T) {
	underEachCompositor(t, 1, func(t *testing.T, c *compositor) {
		s := c.allowSharing(c.serve([]string{"--allow-app", screen}, "--allow-control"))
		pad := c.fillScreen(s)
		var key, corner, stop func()
		if c.gnome != nil {
			key, corner, stop = func() { c.gnome.Press(platformtest.KeyShift) }, func() { c.gnome.Point(image.Pt(rand.IntN(2), rand.IntN(2))) }, c.gnome.EndSharing
		} else {
			hands := c.person()
			key = func() { require.NoError(t, hands.Press(platform.Chord{Key: "f5"})) }
			corner = func() { require.NoError(t, hands.MovePointer(image.Point{})) }
			stop = func() {
				require.NoError(t, hands.Press(platform.Chord{Control: true, Alt: true, Shift: true, Key: platform.KeyEscape}))
			}
		}

		typing := s.later("keyboard.type", with(wholeScreen, object{"text": randomText(10_000, 'a', 'w')}))
		platformtest.Eventually(t, "the typing to start", func() bool { return len(pad.Keys()) > 0 })
		platformtest.Eventually(t, "the typing to end", func() bool {
			key()
			return len(typing) > 0
		})
		assert.Contains(t, (<-typing).Raw, `"interrupted"`)

		// Answering a card moves the focus to a terminal, where the approved keys must not go.
		hotkey := s.later("keyboard.hotkey", with(wholeScreen, object{"keys": "alt+x"}))
		s.bridge.awaitText(anyChoices, 1)
		time.Sleep(consent.AnswerDelay)
		terminal := c.FillScreen("terminal")
		c.awaitFocus("terminal")
		s.bridge.press("a\n")
		if reply := <-hotkey; c.gnome == nil {
			platformtest.Eventually(t, "the key, in the pad", func() bool { return slices.Contains(pad.Keys(), "x") })
		} else {
			assert.Contains(t, reply.Get("error.message").Str, "Click the window that you want first")
		}
		assert.Empty(t, terminal.Keys())

		assert.Contains(t, s.refusal("mouse.move", with(wholeScreen, object{"x": 0, "y": 0})), "emergency stop")
		platformtest.Eventually(t, "the emergency stop", func() bool {
			corner()
			return s.ok("system.info", nil).Get("emergencyStop").Bool()
		})
		assert.Equal(t, "emergency_stop", s.code("mouse.click", with(wholeScreen, object{"x": 500, "y": 500})))
		assert.Empty(t, pad.Events())

		stop()
		assert.Equal(t, 0, s.bridge.wait())
	})
}

// inked reports whether anything but one flat colour is in the middle of the screen.
func inked(picture image.Image) bool {
	var colours []string
	for y := platformtest.ScreenHeight/2 - 300; y < platformtest.ScreenHeight/2+300; y += 2 {
		for x := platformtest.ScreenWidth/2 - 280; x < platformtest.ScreenWidth/2+280; x += 2 {
			if colour := colourAt(picture, x, y); !slices.Contains(colours, colour) {
				colours = append(colours, colour)
			}
		}
	}
	return len(colours) > 1
}

func TestWaylandKeepsAgentsFromTheWindow(t *testing.T) {
	underEachCompositor(t, 1, func(t *testing.T, c *compositor) {
		s := c.allowSharing(c.serve([]string{"--allow-app", screen}, "--allow-control"))
		middle := with(wholeScreen, object{"x": platformtest.ScreenWidth / 2, "y": platformtest.ScreenHeight / 2})
		p := c.openWindow() // Of another process than the bridge, and in the middle of the screen.
		p.shows("The bridge runs in deskbridge run")
		c.awaitFocus(consent.OwnApp)

		for range 3 {
			assert.False(t, inked(s.picture()))
		}
		assert.Regexp(t, "^protected: .*own window", s.refusal("mouse.click", middle))
		assert.Regexp(t, "^protected: .*own window", s.refusal("keyboard.hotkey", with(wholeScreen, object{"keys": "tab"})))

		if c.gnome != nil {
			platformtest.Eventually(t, "the person to see the window again", func() bool { return inked(c.gnome.Look()) })
			platformtest.Eventually(t, "the window to ignore a key that comes while an agent's are sent", func() bool {
				reach, err := shield.Windows{Bus: c.Conn}.Deafen(func(shield.Reach) error {
					c.gnome.Press(platformtest.KeyShift)
					time.Sleep(50 * time.Millisecond)
					return nil
				})
				return err == nil && reach.Ignored
			})
		}

		pad := c.fillScreen(s) // A covered window is not drawn, and stands in nobody's way.
		s.ok("mouse.click", middle)
		platformtest.Becomes(t, []string{"press 1 at 960,540", "release 1 at 960,540"}, pad.Events)

		c.own("app.deskbridge.Shield", "/app/deskbridge/Shield", struct{}{}) // A window that does not do as it is asked.
		assert.Contains(t, s.ok("screen.capture", wholeScreen).Get("warning").Str, "does not answer")
		assert.Contains(t, s.refusal("mouse.click", middle), "does not answer")
	})
}

func TestWizardExplainsGnomesDialog(t *testing.T) {
	c := newCompositor(t, "mutter", 1)
	p := c.openWindow()
	for _, button := range []string{"It runs on this computer", "Continue", "Whole screen", "Continue"} {
		c.press(button)
	}
	p.shows("GNOME starts with it off")
	c.press("Share Screen…")
	p.shows("is waiting for an answer")
	c.gnome.Answer(platformtest.Cancel)
	p.shows("dialog was cancelled")

	c.press("Start")
	s := (&script{computer: c.computer}).discover()
	assert.Contains(t, s.ok("screen.capture", wholeScreen).Get("warning").Str, "is waiting for an answer")
	c.gnome.Answer(platformtest.Share)
	p.shows("Remote interaction was left off")
	s.picture()
	c.press("Share Screen…")
	c.allowSharing(s)
	platformtest.Eventually(t, "the notice to go", func() bool { return !strings.Contains(p.text(), "Share Screen") })

	c.gnome.EndSharing()
	p.shows("Agents are refused until you resume.")
	assert.Equal(t, "stopped", s.code("screen.capture", wholeScreen))
	c.press("Resume")
	c.allowSharing(s).picture()
}

func TestSwaylockEndsControl(t *testing.T) {
	c := newCompositor(t, "sway", 1)
	s := c.serve([]string{"--allow-app", screen}, "--allow-control")
	require.True(t, s.ok("system.info", nil).Get("control").Bool())
	platformtest.Start(t, c.Command("swaylock"))
	platformtest.Eventually(t, "the lease to end", func() bool { return !s.ok("system.info", nil).Get("control").Bool() })
	assert.Contains(t, s.refusal("screen.capture", wholeScreen), "locked")
}

// BenchmarkWayland times a warm screenshot through REST, with and without Deskbridge's window on the screen.
func BenchmarkWayland(b *testing.B) {
	for _, name := range []string{"sway", "mutter"} {
		b.Run(name, func(b *testing.B) {
			c := newCompositor(b, name, 1)
			s := c.allowSharing(c.serve(append([]string{"--allow-app", screen}, padGrant...), "--allow-control", "--log-level", "ERROR"))
			c.fillScreen(s)
			shoot := func() { require.True(b, s.ok("screen.capture", wholeScreen).Get("image").Exists()) }
			measure(b, "screenshot", func() {}, shoot)
			measure(b, "click", func() {}, func() {
				s.ok("mouse.click", with(wholeScreen, object{"x": 300 + time.Now().Nanosecond()%500, "y": 500}))
			})
			s.ok("element.setValue", object{"app": platformtest.PadClass, "name": "Body", "value": randomText(10_000, '!', '~')})
			measure(b, "dense-screenshot", func() {}, shoot)
			measure(b, "dense-screenshot-after-a-change", func() { s.ok("keyboard.type", with(wholeScreen, object{"text": "x"})) }, shoot)
			c.openWindow().shows("The bridge runs in")
			measure(b, "dense-screenshot-with-window", func() {}, shoot)
		})
	}
}
