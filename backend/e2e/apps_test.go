//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"deskbridge/platform/platformtest"
)

// app is one application as the agent uses it.
type app struct {
	*agent
	id string
}

func (a app) observe() gjson.Result {
	a.t.Helper()
	return a.ok("get_app_state", object{"app": a.id, "observation": "tree"}).Get("state")
}

func (a app) aimed(parameters object) object {
	a.t.Helper()
	return with(parameters, object{"app": a.id, "state_id": a.observe().Get("state_id").Str})
}

// find returns the last element that is described as "Role" or "Role Name".
func find(state gjson.Result, wanted string) (found gjson.Result) {
	for _, e := range state.Get("elements").Array() {
		if role := strings.TrimPrefix(e.Get("role").Str, "AX"); wanted == role || wanted == role+" "+e.Get("name").Str {
			found = e
		}
	}
	return found
}

// at waits for an enabled element, and returns parameters that name it.
func (a app) at(wanted string, parameters object) object {
	a.t.Helper()
	var response gjson.Result
	for start := time.Now(); time.Since(start) < platformtest.Patience; time.Sleep(100 * time.Millisecond) {
		response = a.call("get_app_state", object{"app": a.id, "observation": "tree"})
		state := response.Get("result.state")
		if e := find(state, wanted); e.Get("enabled").Bool() && state.Get("stability").Str != "unstable" {
			return with(parameters, object{"app": a.id, "state_id": state.Get("state_id").Str, "element_ref": e.Get("ref").Str})
		}
	}
	require.Fail(a.t, "there is no "+wanted, "%s", response.Get("[error,result.state.note,result.state.elements.#.[role,name,enabled]]"))
	return nil
}

// do acts on an element, and like an agent observes again when the app has changed meanwhile.
func (a app) do(action, wanted string, parameters object) gjson.Result {
	a.t.Helper()
	for attempt := 0; ; attempt++ {
		response := a.call(action, a.at(wanted, parameters))
		if response.Get("result.code").Str != "stale_state" || attempt == 10 {
			require.True(a.t, response.Get("result.action_completed").Bool(), "%s on %s: %.600s", action, wanted, response.Raw)
			return response.Get("result.state")
		}
	}
}

func (c *computer) install(id, entry string) {
	folder := filepath.Join(c.home, ".local/share/applications")
	require.NoError(c.t, os.MkdirAll(folder, 0o700))
	require.NoError(c.t, os.WriteFile(filepath.Join(folder, id+".desktop"), []byte("[Desktop Entry]\nType=Application\n"+entry), 0o600))
}

// withApp returns an agent in control of one app.
func (c *computer) withApp(id string) app {
	a := app{c.pair("--allow-app", id), id}
	c.run("--allow-control")
	return a
}

func newPadScene(t *testing.T) (*computer, app, *platformtest.Pad) {
	t.Parallel()
	c := newComputer(t)
	pad := c.session.OpenPad()
	return c, c.withApp(platformtest.PadClass), pad
}

// countColour returns how many pixels are about that colour.
func countColour(picture image.Image, want color.RGBA) (count int) {
	near := func(got uint32, want uint8) bool { return max(int(got>>8)-int(want), int(want)-int(got>>8)) < 12 }
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); near(r, want.R) && near(g, want.G) && near(b, want.B) {
				count++
			}
		}
	}
	return count
}

var (
	red, white = color.RGBA{R: 255}, color.RGBA{R: 255, G: 255, B: 255}
	overBody   = image.Rect(450, 400, 850, 700)
)

func TestElementsAreUsedWithoutTakingTheFocus(t *testing.T) {
	c, a, pad := newPadScene(t)
	other := c.session.OpenWindow("test.Other", overBody, "red")
	c.session.Person("keydown", "Shift_L") // The person is busy in the other app.

	a.do("click_element", "Button Save", nil)
	assert.Equal(t, "Ünï 🌍", find(a.do("set_value", "TextField Title", object{"value": "Ünï 🌍"}), "TextField Title").Get("value").Str)
	body := a.at("TextArea Body", object{"observation": "none"})
	a.ok("type_text", with(body, object{"text": "世界\n"}))
	a.ok("type_text", with(body, object{"text": "\t🌍!"}))
	platformtest.Becomes(t, "世界\n\t🌍!", pad.Body)
	assert.Equal(t, []string{"save", "Ünï 🌍"}, append(pad.Events(), pad.Title()))

	picture := a.picture(a.call("screenshot", object{"app": a.id}))
	assert.Equal(t, platformtest.PadArea.Size(), picture.Bounds().Size())
	assert.Zero(t, countColour(picture, red))
	assert.Greater(t, countColour(picture, white), 900*550, "the covered part is painted too")
	assert.Equal(t, other.Window, strings.TrimSpace(c.session.Run("xdotool", "getactivewindow")))
}

func TestSecureFieldIsNeverReadOrSet(t *testing.T) {
	c, a, pad := newPadScene(t)
	response := a.call("get_app_state", object{"app": a.id, "query": "s"})
	field := find(response.Get("result.state"), "TextField Password")
	assert.JSONEq(t, `["AXSecureTextField", false, []]`, field.Get("[subrole,settable,actions,value]").Raw)
	assert.NotContains(t, response.Raw, "swordfish")
	assert.Len(t, a.ok("get_app_state", object{"app": a.id, "query": "fish"}).Get("state.elements").Array(), 1)
	assert.InDelta(t, 900*field.Get("bounds.height").Int(), countColour(a.picture(response), color.RGBA{R: 128, G: 128, B: 128}), 2000)

	assert.Contains(t, a.refused("set_value", a.at("TextField Password", object{"value": "x"})), "secure field")
	assert.Contains(t, a.refused("type_text", a.at("TextField Password", object{"text": "x"})), "secure field")
	c.session.Person("mousemove", "600", fmt.Sprint(field.Get("bounds.y").Int()+10), "click", "1")
	assert.Contains(t, a.refused("type_text", a.aimed(object{"text": "x"})), "secure field")
	assert.Contains(t, a.refused("keypress", a.aimed(object{"keys": []string{"backspace"}})), "secure field")
	a.ok("keypress", a.aimed(object{"keys": []string{"tab"}}))
	assert.Equal(t, []string{"Tab"}, pad.Keys())
}

func TestPointerAndKeysStayInsideTheApp(t *testing.T) {
	c, a, pad := newPadScene(t)
	other := c.session.OpenWindow("test.Other", overBody, "red")
	centre := object{"x": 500, "y": 650}
	a.ok("click", a.aimed(centre))
	a.do("scroll_element", "TextArea Body", object{"direction": "down", "pages": 1})
	assert.Len(t, pad.Events(), 5, "it was raised first")

	c.session.Person("windowactivate", "--sync", other.Window)
	c.session.Run("wmctrl", "-i", "-r", other.Window, "-b", "add,above")
	assert.Contains(t, a.refused("click", a.aimed(centre)), "covered by another window")
	assert.Contains(t, a.refused("drag", a.aimed(object{"start_x": 50, "start_y": 650, "end_x": 950, "end_y": 650})), "covered by another window")
	a.ok("type_text", a.aimed(object{"text": "mine"}))
	platformtest.Becomes(t, "mine", pad.Body)

	c.session.Person("windowactivate", "--sync", other.Window, "windowmove", "--sync", pad.Window, "-300", "100")
	assert.Contains(t, a.refused("click", a.aimed(object{"x": 100, "y": 900})), "on no display")
	assert.Greater(t, countColour(a.picture(a.call("screenshot", object{"app": a.id})), white), 900*550)
	assert.Empty(t, append(other.Events(), other.Keys()...))
	assert.Len(t, pad.Events(), 5)
}

func TestMiddleClickPastesNothingFromAnotherApp(t *testing.T) {
	c, a, pad := newPadScene(t)
	middle := object{"x": 500, "y": 650, "button": "middle"}
	a.ok("click", a.aimed(middle))
	other := c.session.OpenWindow("test.Other", image.Rect(1200, 100, 1700, 500))
	c.session.Person("type", "private")
	c.session.Person("key", "ctrl+a", "key", "shift+Left")
	platformtest.Eventually(t, "the selection", func() bool { return slices.Contains(other.Keys(), "shift+Left") })
	assert.Contains(t, a.refused("click", a.aimed(middle)), "selected in another app")
	assert.Empty(t, pad.Body())
}

func TestStateIsJudgedByItsWindowAndTarget(t *testing.T) {
	c, a, pad := newPadScene(t)
	save, title, click := a.at("Button Save", nil), a.at("TextField Title", object{"value": "x"}), a.aimed(object{"x": 500, "y": 650})
	assert.Contains(t, a.refused("click_element", with(save, object{"state_id": click["state_id"]})), "Name one element")
	assert.Contains(t, a.refused("click_element", with(save, object{"element_index": 0})), "must agree")
	assert.Contains(t, a.refused("perform_action", with(save, object{"action_name": "AXConfirm"})), "does not offer")

	a.do("set_value", "TextField Title", object{"value": "changed"})
	a.ok("perform_action", with(save, object{"action_name": "AXPress"}))
	a.ok("click", click)
	assert.Contains(t, a.refused("set_value", title), "value has changed")

	c.session.Person("windowmove", "--sync", pad.Window, "300", "200")
	assert.Contains(t, a.refused("click_element", save), "has moved")
	assert.Contains(t, a.refused("click", click), "has moved")
	assert.Equal(t, "changed", pad.Title())
	assert.Len(t, pad.Events(), 3)
}

func TestHungAppTimesOutAlone(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	hung := c.session.OpenWindow("test.Hung", image.Rect(1200, 100, 1700, 500))
	c.session.OpenPad()
	a := app{c.pair("--allow-app", platformtest.PadClass, "--allow-app", "test.Hung"), platformtest.PadClass}
	c.run("--allow-control")
	require.NoError(t, hung.Process.Signal(syscall.SIGSTOP))

	stuck := a.start("get_app_state", object{"app": "test.Hung"})
	assert.True(t, find(a.observe(), "Button Save").Exists())
	assert.Contains(t, a.response(stuck).Get("error").Str, "not responding")
	require.NoError(t, hung.Process.Signal(syscall.SIGCONT))
	app{a.agent, "test.Hung"}.do("click_element", "Button Save", nil)
}

func TestAppIsLaunchedRestoredAndPlacedAtDoubleScale(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	program, err := platformtest.PadProgram()
	require.NoError(t, err)
	c.install("org.example.Scaled", `Name=Scaled Pad
StartupWMClass=scaled-pad
Exec=sh -c "env > launched; GDK_SCALE=2 exec `+program+` scaled-pad 100 50 400 300 > events" %U`)
	a := app{c.pair("--allow-app", "scaled pad"), "org.example.Scaled"}
	c.run("--allow-control")
	assert.JSONEq(t, `[["org.example.Scaled", false]]`, a.ok("list_apps", nil).Get("apps.#.[id,running]").Raw)
	assert.Contains(t, a.refused("get_app_state", object{"app": a.id}), "Launch it")

	state := a.ok("launch_app", object{"app": a.id}).Get("state")
	assert.NotContains(t, c.session.Run("cat", "launched"), password)
	window, button := state.Get("window"), find(state, "Button Save").Get("bounds")
	assert.Equal(t, "800 800", window.Get("width").Raw+" "+button.Get("width").Raw)
	y := (button.Get("y").Int() + button.Get("height").Int()/2 - window.Get("y").Int()) * 1000 / window.Get("height").Int()
	a.ok("click", a.aimed(object{"x": 500, "y": y}))
	platformtest.Eventually(t, "the save", func() bool { return strings.Contains(c.session.Run("cat", "events"), "event save") })

	c.session.Person("getactivewindow", "windowminimize", "--sync")
	assert.JSONEq(t, `[["Scaled Pad", true]]`, a.ok("list_apps", nil).Get("apps.#.[name,running]").Raw)
	assert.Equal(t, window.Raw, a.ok("launch_app", object{"app": a.id}).Get("state.window").Raw)
}

func TestAppWithNoTreeHasItsPictureAndKeys(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.install("plain", "Name=Plain\nStartupWMClass=Plain\nExec=xterm -name plain -class Plain -bg white -fg black -e \"head -1 > typed\"")
	a := c.withApp("plain")
	response := a.call("launch_app", object{"app": a.id})
	assert.Contains(t, response.Get("result.state.note").Str, "offers no elements")
	picture := a.picture(a.call("screenshot", object{"app": a.id}))
	assert.Greater(t, countColour(picture, white), picture.Bounds().Dx()*picture.Bounds().Dy()*9/10)
	a.ok("type_text", a.aimed(object{"text": "héllo 世界"}))
	a.call("keypress", a.aimed(object{"keys": []string{"enter"}}))
	platformtest.Becomes(t, "héllo 世界\n", func() string { return c.session.Run("cat", "typed") })
}

// logind is as much of systemd's as tells of the lock.
type logind struct{}

const logindSession = dbus.ObjectPath("/org/freedesktop/login1/session/_31")

func (logind) GetSession(string) (dbus.ObjectPath, *dbus.Error) { return logindSession, nil }

func TestLockedScreenEndsControl(t *testing.T) {
	t.Parallel()
	for name, lock := range map[string]func(*computer, *dbus.Conn) (unlock func()){
		"screen saver": func(c *computer, bus *dbus.Conn) func() {
			say := func(active bool) {
				require.NoError(c.t, bus.Emit("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver.ActiveChanged", active))
			}
			say(true)
			return func() { say(false) }
		},
		"logind": func(c *computer, bus *dbus.Conn) func() {
			say := func(locked bool) {
				require.NoError(c.t, bus.Emit(logindSession, "org.freedesktop.DBus.Properties.PropertiesChanged",
					"org.freedesktop.login1.Session", map[string]dbus.Variant{"LockedHint": dbus.MakeVariant(locked)}, []string{}))
			}
			say(true)
			return func() { say(false) }
		},
		"i3lock": func(c *computer, _ *dbus.Conn) func() {
			locker := c.session.Command("i3lock", "--nofork")
			platformtest.Start(c.t, locker)
			return func() { require.NoError(c.t, syscall.Kill(-locker.Process.Pid, syscall.SIGKILL)) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newComputer(t)
			bus, err := dbus.Connect(c.session.Bus)
			require.NoError(t, err)
			defer bus.Close()
			require.NoError(t, bus.Export(logind{}, "/org/freedesktop/login1", "org.freedesktop.login1.Manager"))
			_, err = bus.RequestName("org.freedesktop.login1", 0)
			require.NoError(t, err)
			pad := c.session.OpenPad()
			a := c.withApp(platformtest.PadClass)
			save := a.at("Button Save", nil)

			unlock := lock(c, bus)
			platformtest.Eventually(t, "control to end", func() bool { return !a.ok("status", nil).Get("bridge.control_available").Bool() })
			assert.Contains(t, a.refused("screenshot", object{"app": a.id}), "locked")
			unlock()
			platformtest.Eventually(t, "the unlock", func() bool { return a.call("screenshot", object{"app": a.id}).Get("ok").Bool() })
			assert.Contains(t, a.refused("click_element", save), "observe-only")
			assert.False(t, slices.Contains(pad.Events(), "save"))
		})
	}
}
