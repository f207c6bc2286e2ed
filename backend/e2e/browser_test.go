//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"net/http"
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

// These tests are not parallel: each has a browser of its own, and several at once would starve the others.

var pageBlue = color.RGBA{B: 0xff}

func newBrowsing(t *testing.T, grant ...string) (*script, *site) {
	shop := newSite(t)
	return newHeadless(t).withPlaywright().serve(slices.Concat(separate, grant), "--allow-control"), shop
}

func browserCall(verb string, parameters object) object {
	return object{"browser_action": verb, "browser_parameters": with(parameters, nil)}
}

func TestMindRoomAgentSignsInFillsAFormAndTakesAScreenshot(t *testing.T) {
	shop, c := newSite(t), newComputer(t).withPlaywright()
	a := c.pair()
	c.succeed(append([]string{"access"}, separate...)...)
	c.run("--allow-control")
	observe := func(verb string) gjson.Result { return a.ok("browser_observe", browserCall(verb, nil)) }
	act := func(request object) object { return browserCall("act", object{"request": request}) }

	assert.True(t, a.ok("status", nil).Get("bridge.browser_enabled").Bool())
	assert.Equal(t, "separate", observe("profiles").Get("selected_profile").Str)
	assert.Equal(t, "false", observe("status").Get("running").Raw)
	assert.Contains(t, a.refused("browser_observe", browserCall("snapshot", nil)), "not running")
	assert.Contains(t, a.refused("browser_observe", browserCall("start", nil)), `has no "start"`)
	assert.Empty(t, c.browserProcesses(""))

	assert.Contains(t, a.ok("browser_control", browserCall("open", object{"targetUrl": shop.URL + "/order"})).Get("result").Str, `"Sign in"`)
	page := observe("snapshot").Get("result").Str
	a.ok("browser_control", act(object{"kind": "type", "ref": refOf(t, page, `textbox "User"`), "text": "ada"}))
	a.ok("browser_control", act(object{"kind": "type", "ref": refOf(t, page, `textbox "Password"`), "text": sitePassword}))
	typed := observe("snapshot").Get("result").Str
	assert.Contains(t, typed, "ada")
	assert.NotContains(t, typed, "fish")
	a.ok("browser_control", act(object{"kind": "press", "key": "Enter"}))
	a.ok("browser_control", act(object{"kind": "wait", "textGone": "Sign in"}))

	page = observe("snapshot").Get("result").Str
	a.ok("browser_control", act(object{"kind": "fill", "fields": []object{
		{"ref": refOf(t, page, `textbox "Item"`), "value": "Tee é世"}, {"selector": "[name=gift]", "type": "checkbox", "value": true},
	}}))
	a.ok("browser_control", act(object{"kind": "select", "ref": refOf(t, page, `combobox "Size"`), "values": []string{"Large"}}))
	assert.Positive(t, countColour(a.picture(a.call("browser_observe", browserCall("screenshot", object{"fullPage": false, "type": "png"}))), pageBlue))
	assert.True(t, bytes.HasPrefix(a.download(a.ok("browser_control", browserCall("pdf", nil)).Get("attachment")), []byte("%PDF")))
	assert.Contains(t, a.refused("browser_control", act(object{"kind": "evaluate", "fn": "() => 1"})), "not open to this caller")
	a.ok("browser_control", act(object{"kind": "click", "ref": refOf(t, page, `button "Send"`)}))
	shop.await(t, "order of Tee é世, Large, gift on", 1)

	assert.Contains(t, a.ok("browser_control", browserCall("focus", object{"targetId": "1"})).Get("result").Str, "Tab 1, current")
	hanging := a.start("browser_control", browserCall("navigate", object{"targetUrl": shop.URL + "/hang"}))
	shop.await(t, "/hang", 1)
	assert.Equal(t, "false", a.ok("browser_control", browserCall("stop", nil)).Get("running").Raw)
	assert.Equal(t, "unknown", a.response(hanging).Get("result.action_outcome").Str)
	c.awaitNoBrowser()
	assert.Contains(t, a.ok("browser_control", browserCall("open", object{"targetUrl": shop.URL + "/order"})).Get("result").Str, `"Order"`, "the profile is still signed in")
}

func TestMCPClientSignsInFillsAFormAndTakesAScreenshot(t *testing.T) {
	for transport, overHTTP := range map[string]bool{"stdio": false, "HTTP": true} {
		t.Run(transport, func(t *testing.T) {
			s, shop := newBrowsing(t)
			m := s.connect("1", overHTTP)
			page := m.ok("browser", object{"action": "open", "url": shop.URL + "/order", "observe": "snapshot"})
			m.ok("browser", object{"action": "type", "ref": refOf(t, page, `textbox "User"`), "text": "ada"})
			page = m.ok("browser", object{"action": "type", "ref": refOf(t, page, `textbox "Password"`), "text": sitePassword, "submit": true, "observe": "snapshot"})
			m.ok("browser", object{"action": "fill", "fields": []object{
				{"ref": refOf(t, page, `textbox "Item"`), "value": "Mug"}, {"ref": "select", "type": "combobox", "value": "Large"},
			}})
			assert.Positive(t, countColour(decodePicture(t, m.call("browser", object{"action": "screenshot"}).Get("content.1.data")), pageBlue))
			document, err := base64.StdEncoding.DecodeString(m.call("browser", object{"action": "pdf"}).Get("content.1.resource.blob").Str)
			require.NoError(t, err)
			assert.True(t, bytes.HasPrefix(document, []byte("%PDF")))
			m.ok("browser", object{"action": "click", "ref": refOf(t, page, `button "Send"`)})
			shop.await(t, "order of Mug, Large, gift ", 1)
			assert.Contains(t, m.refused("browser", object{"action": "click", "url": shop.URL}), "Unknown parameters: url")
			long := m.ok("browser", object{"action": "open", "url": shop.URL + "/list"}) + m.ok("browser", object{"action": "snapshot", "maxChars": 200_000})
			assert.Equal(t, 200, strings.Count(long, `link "An item of the list"`))

			require.NoError(t, filepath.WalkDir(filepath.Join(s.storage, "browser", "work"), func(path string, entry fs.DirEntry, err error) error {
				data, _ := os.ReadFile(path)
				assert.False(t, bytes.HasPrefix(data, []byte("\xff\xd8")) || bytes.HasPrefix(data, []byte("%PDF")), "%s was kept", entry)
				return err
			}))
		})
	}
}

func TestBrowserActionsReachThePage(t *testing.T) {
	s, shop := newBrowsing(t)
	s.ok("browser.open", shop.at("/form"))
	field := object{"ref": "[name=item]"}
	s.ok("browser.hover", object{"ref": "h1"})
	s.ok("browser.drag", object{"ref": "h1", "endRef": "[name=item]"})
	s.ok("browser.type", with(field, object{"text": "old"}))
	s.ok("browser.type", with(field, object{"text": ""}))
	s.ok("browser.type", with(field, object{"text": "a"}))
	s.ok("browser.click", object{"ref": "[name=gift]"})
	s.ok("browser.type", with(field, object{"text": "b", "slowly": true}))
	s.ok("browser.press", object{"keys": "Ctrl+Left"})
	assert.Equal(t, "not_granted", s.code("browser.press", object{"keys": "ctrl+v"}))
	assert.Equal(t, "ambiguous", s.code("browser.click", object{"ref": "button"}))
	assert.Equal(t, "not_found", s.code("browser.fill", object{"fields": []object{with(field, object{"value": "x"}), {"ref": "#none", "value": "x"}}}))
	assert.Equal(t, `"ab"`, s.approving("a", "browser.evaluate", with(field, object{"function": "(input) => input.value"})).Get("data.text").Str)
	assert.Contains(t, s.bridge.printed(), "page: "+shop.URL+"/form")
	assert.Equal(t, `"undefined"`, s.approving("a", "browser.evaluate", object{"function": "() => typeof process"}).Get("data.text").Str)

	assert.Equal(t, "not_found", s.code("browser.dialog", object{"accept": true}))
	assert.Contains(t, s.ok("browser.click", object{"ref": "#ask"}).Get("dialog").Str, "Name?")
	assert.Equal(t, "stale_state", s.code("browser.snapshot", nil))
	s.ok("browser.dialog", object{"accept": true, "text": "Ada"})
	messages := s.ok("browser.console", nil).Get("text").Str
	for _, want := range []string{"hovered", "dropped", "key b false", "key ArrowLeft true", "answer Ada"} {
		assert.Contains(t, messages, want)
	}
	assert.NotContains(t, s.ok("browser.console", object{"level": "warning"}).Get("text").Str, "dropped")
	assert.JSONEq(t, `[true, "- gen"]`, s.ok("browser.snapshot", object{"maxChars": 5}).Get("[truncated,text]").Raw)
	assert.Equal(t, "timed_out", s.code("browser.wait", object{"text": "Never", "timeoutMs": 50}))

	assert.Equal(t, "[1]", s.ok("browser.close", nil).Get("tabs.#.id").Raw)
	assert.Equal(t, "stale_state", s.code("browser.close", nil))
	s.ok("browser.tabs", nil)
	assert.Equal(t, "[3]", s.ok("browser.close", nil).Get("tabs.#.id").Raw)
	assert.Equal(t, "not_found", s.code("browser.focus", object{"tab": 2}))
}

func TestBrowserRefusesAPageThatItsCallerHasNotObserved(t *testing.T) {
	s, shop := newBrowsing(t)
	other := s.connect("1", false)
	s.ok("browser.open", shop.at("/restless"))
	keep := object{"ref": refOf(t, s.ok("browser.snapshot", nil).Get("text").Str, `button "Keep"`)}
	assert.Contains(t, other.refused("browser", object{"action": "click", "ref": "button"}), "stale_state")

	close(shop.release)
	shop.await(t, "/trapped", 1)
	other.ok("browser", object{"action": "snapshot"})
	for name, params := range map[string]object{
		"browser.click": {"ref": "button"}, "browser.hover": keep, "browser.press": {"keys": "enter"}, "browser.navigate": shop.at("/"), "browser.close": nil,
	} {
		assert.Equal(t, "stale_state", s.code(name, params), name)
	}
	s.ok("browser.tabs", nil)
	assert.Equal(t, "stale_state", s.code("browser.click", keep), "the ref is of the earlier page")

	other.ok("browser", object{"action": "open", "url": shop.URL + "/trap"})
	assert.Equal(t, "stale_state", s.code("browser.click", object{"ref": "button"}), "another tab has the same URL")
	s.ok("browser.open", shop.at("/stalling"))
	s.code("browser.click", object{"ref": "button"}) // It waits for the button, until the page has become another.
	shop.await(t, "/trapped", 3)
	assert.Zero(t, shop.count("/pressed"))
	button := object{"ref": refOf(t, s.ok("browser.snapshot", nil).Get("text").Str, `button "Delete all"`)}
	s.approving("r", "browser.evaluate", with(button, object{"function": "(b) => b.click()"}))
	assert.Contains(t, s.bridge.printed(), `(button "Delete all")`)
	s.ok("browser.click", button)
	shop.await(t, "/pressed", 1)
}

func TestBrowserActionEndsWithItsPageOrItsCaller(t *testing.T) {
	s, shop := newBrowsing(t)
	s.ok("browser.open", shop.at("/search"))
	typed := s.command("browser.type", object{"ref": "input", "slowly": true, "text": "a\n" + strings.Repeat("b", 30_000)})
	assert.Contains(t, typed.Get("error.message").Str, "The page changed after")
	s.ok("browser.wait", object{"text": "Results", "timeoutMs": 30_000})
	assert.NotContains(t, s.ok("browser.snapshot", nil).Get("text").Str, "bb", "at most the key that was under way")

	s.ok("browser.open", shop.at("/loading"))
	leaving, leave := context.WithCancel(t.Context())
	go s.send(leaving, http.MethodPost, "/api/v1/command/browser.click", `{"ref": "a"}`)
	shop.await(t, "/hang", 1)
	leave() // Playwright still waits for that page to load.
	s.ok("browser.wait", object{"text": "Press", "timeoutMs": 30_000})
	s.ok("browser.click", object{"ref": "button"})
	shop.await(t, "/pressed", 1)
}

func TestObservingNeverGivesAwayAPassword(t *testing.T) {
	s, shop := newBrowsing(t)
	for _, path := range []string{"/frames", "/secret"} {
		s.ok("browser.open", shop.at(path))
		platformtest.Eventually(t, "the field", func() bool { return strings.Contains(s.command("browser.snapshot", nil).Get("data.text").Str, "Word") })
		page := s.ok("browser.snapshot", nil).Get("text").Str
		assert.Regexp(t, `textbox "Word" \S+ ••••\n`, page)
		assert.Contains(t, page, "a banana", "masking other text would show what the password is")
	}
	assert.Contains(t, s.ok("browser.snapshot", object{"ref": `td:first-child > [type="password"]`}).Get("text").Str, "••••")
	for _, probe := range []string{"[value^=a]", `[\76 alue^=a]`, "td:has([value^=a])", "//*[@*='an']", "getByRole('cell', {name: /^an/})", "[name=csrf][VALUE=x]"} {
		assert.Equal(t, "invalid_parameters", s.code("browser.snapshot", object{"ref": probe}), probe)
		assert.Equal(t, "invalid_parameters", s.code("browser.screenshot", object{"ref": probe}), probe)
	}
}

func TestPictureOfAPageFitsAModelUnlessItsWidthIsGiven(t *testing.T) {
	s, shop := newBrowsing(t)
	s.ok("browser.open", shop.at("/tall"))
	fitted := decodePicture(t, s.ok("browser.screenshot", object{"fullPage": true}).Get("image"))
	assert.Equal(t, 1568, fitted.Bounds().Dy())
	assert.Positive(t, countColour(fitted, pageBlue))
	assert.Equal(t, image.Pt(640, 3000), decodePicture(t, s.ok("browser.screenshot", object{"fullPage": true, "maxWidth": 640}).Get("image")).Bounds().Size())
	assert.Contains(t, s.fail("browser", "--test", "separate"), "its profile is open already")
}

func TestNoPageIsOperatedWhileACardWaits(t *testing.T) {
	shop, c := newSite(t), newComputer(t).withPlaywright()
	a := c.pair()
	c.succeed(append([]string{"access"}, separate...)...)
	s := c.serve(separate, "--allow-control")
	s.ok("browser.open", shop.at("/trap"))
	s.later("browser.evaluate", object{"function": "() => 1"})
	s.bridge.awaitText("() => 1", 1)
	a.ok("browser_observe", browserCall("snapshot", nil))
	assert.Contains(t, a.refused("browser_control", browserCall("act", object{"request": object{"kind": "click", "ref": "button"}})), "waiting for the person")
}

func TestCornerEndsControlOfTheBrowser(t *testing.T) {
	shop, c := newSite(t), newComputer(t).withPlaywright()
	s := c.serve(separate, "--allow-control")
	s.ok("browser.open", shop.at("/results"))
	answered := s.later("browser.type", object{"ref": "input", "slowly": true, "text": strings.Repeat("b", 30_000)})
	shop.await(t, "/typed", 1)
	c.session.Person("mousemove", "0", "0")
	assert.JSONEq(t, `["emergency_stop", true]`, (<-answered).Get("error.[code,partial]").Raw)
	field := func() string { return s.ok("browser.snapshot", nil).Get("text").Str }
	platformtest.Eventually(t, "the typing to stop", func() bool {
		before := field()
		s.ok("browser.wait", object{"timeoutMs": 200})
		return field() == before
	})
	assert.Less(t, strings.Count(field(), "b"), 30_000)
	assert.Equal(t, "emergency_stop", s.code("browser.open", shop.at("/form")))
}

func TestBrowserUsesOnlyWebPagesAndNeverItsOwnServer(t *testing.T) {
	s, shop := newBrowsing(t)
	for _, address := range []string{"file://" + s.home, "chrome://version", "javascript:1", "data:text/html,x", "view-source:" + shop.URL, "localhost", "http://", "ht\ttp://x"} {
		assert.Equal(t, "http_400", s.code("browser.open", object{"url": address}), address)
	}
	for _, address := range []string{s.url, strings.Replace(s.url, "127.0.0.1:", "LOCALHOST:0", 1) + "/mcp"} {
		assert.Equal(t, "protected", s.code("browser.open", object{"url": address}), address)
	}
	assert.Empty(t, s.browserProcesses(""))

	unreachable := func(arrival gjson.Result) {
		t.Helper()
		assert.JSONEq(t, `{}`, arrival.Get("tabs.#(current==true).{url,title}").Raw)
		for name, params := range map[string]object{
			"browser.snapshot": nil, "browser.screenshot": nil, "browser.console": nil, "browser.pdf": nil, "browser.wait": {"text": "x"}, "browser.click": {"ref": "body"},
		} {
			assert.Equal(t, "protected", s.code(name, params), name)
		}
	}
	unreachable(s.ok("browser.open", shop.at("/redirect?to="+s.url+"/api/v1/remote/status")))
	s.ok("browser.open", shop.at("/form"))
	unreachable(s.ok("browser.click", object{"ref": "#blob"}))
}

func TestBrowserUploadsOnlyFromGrantedFolders(t *testing.T) {
	granted, private := t.TempDir(), filepath.Join(t.TempDir(), "private.txt")
	require.NoError(t, os.WriteFile(filepath.Join(granted, "a note.txt"), []byte("hello"), 0o600))
	require.NoError(t, os.WriteFile(private, []byte("private"), 0o600))
	require.NoError(t, os.Symlink(private, filepath.Join(granted, "link")))
	s, shop := newBrowsing(t, "--allow-folder", granted)
	upload := func(path string) object { return object{"paths": []string{path}} }
	s.ok("browser.open", shop.at("/form"))
	s.ok("browser.click", object{"ref": "[name=note]"})
	assert.Empty(t, s.ok("browser.dialog", object{"accept": false}).Get("dialog").Str)
	assert.Equal(t, "File chooser", s.ok("browser.click", object{"ref": "[name=note]"}).Get("dialog").Str)
	for _, path := range []string{private, "../002/private.txt", granted + "/../002/private.txt"} {
		assert.Equal(t, "not_granted", s.code("browser.upload", upload(path)), path)
	}
	assert.Equal(t, "unreadable", s.approving("a", "browser.upload", upload("link")).Get("error.code").Str)
	require.True(t, s.approving("a", "browser.upload", upload("a note.txt")).Get("ok").Bool())
	assert.Contains(t, s.bridge.printed(), fmt.Sprintf(`paths: ["%s/a note.txt"]`, granted))
	s.ok("browser.click", object{"ref": "form button"})
	shop.await(t, "order of , Small, gift , a note.txt: hello", 1)
}

func TestKillingTheBrowserOrTheChildLeavesAnUnknownOutcomeAndTheNextCallWorks(t *testing.T) {
	s, shop := newBrowsing(t)
	for i, victim := range []string{"--remote-debugging-pipe", "guard.js"} {
		s.ok("browser.open", shop.at("/form"))
		answered := s.later("browser.click", object{"ref": "#hang"})
		shop.await(t, "/hang", i+1)
		earlier := s.browserProcesses("")
		require.NoError(t, syscall.Kill(slices.Min(s.browserProcesses(victim)), syscall.SIGKILL))
		assert.JSONEq(t, `[true, false]`, (<-answered).Get("error.[partial,retryable]").Raw, victim)

		assert.True(t, s.ok([]string{"browser.start", "browser.tabs"}[i], nil).Get("running").Bool())
		assert.Equal(t, i+1, shop.count("/hang"), "the click is not repeated")
		assert.NotContains(t, s.browserProcesses(victim), slices.Min(earlier))
	}
	s.ok("browser.open", shop.at("/form"))
	s.bridge.signal(syscall.SIGKILL)
	s.awaitNoBrowser()
}

func TestSlowPageBlocksNothingElse(t *testing.T) {
	s, shop := newBrowsing(t, "--allow-folder", t.TempDir())
	s.ok("browser.open", shop.at("/busy"))
	shop.await(t, "/spinning", 1)
	s.ok("browser.open", object{"url": strings.Replace(shop.URL, "127.0.0.1", "localhost", 1) + "/form"})
	assert.Contains(t, s.ok("browser.snapshot", nil).Get("text").Str, "Order")

	answered := s.later("browser.open", shop.at("/hang"))
	shop.await(t, "/hang", 1)
	s.ok("file.list", nil)
	assert.EqualValues(t, 4, s.ok("browser.status", nil).Get("tabs.#").Int())
	assert.Empty(t, answered)

	s.succeed("access", "--for", "local", "--browser", "off")
	assert.True(t, (<-answered).Get("error.partial").Bool())
	assert.Equal(t, "not_granted", s.code("browser.status", nil))
	s.awaitNoBrowser()
}
