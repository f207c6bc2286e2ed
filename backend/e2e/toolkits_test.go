//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"deskbridge/platform/contract"
	"deskbridge/platform/platformtest"
)

const note = "Grüße, 世界 🌍\nsecond line"

// launch starts the app, which is closed again when the session's X server ends.
func (a app) launch() app {
	a.t.Helper()
	a.ok("launch_app", object{"app": a.id})
	return a
}

func TestNoteIsWrittenAndSavedByElementsAlone(t *testing.T) {
	t.Parallel()
	for toolkit, editor := range map[string]struct {
		id        string
		toDialog  []string
		nameField string
	}{
		"GTK 3": {"org.xfce.mousepad", []string{"Menu File", "MenuItem Save As..."}, "TextField"},
		"GTK 4": {"org.gnome.TextEditor", []string{"Button Menu", "MenuItem Save As…"}, "TextField"},
		"Qt":    {"featherpad", []string{"Button Save"}, "TextField File name:"},
	} {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			c := newComputer(t)
			a := c.withApp(editor.id).launch()
			first, rest, _ := strings.Cut(note, " ")
			a.do("set_value", "TextArea", object{"value": ""})
			a.do("type_text", "TextArea", object{"text": first})
			assert.Equal(t, note, find(a.do("type_text", "TextArea", object{"text": " " + rest}), "TextArea").Get("value").Str)
			a.ok("keypress", a.aimed(object{"keys": []string{"ctrl", "a"}}))
			a.ok("type_text", a.aimed(object{"text": contract.MixedText}))
			assert.Equal(t, contract.MixedText, find(a.observe(), "TextArea").Get("value").Str, "through the keyboard")

			a.do("set_value", "TextArea", object{"value": note})
			for _, step := range editor.toDialog {
				a.do("click_element", step, nil)
			}
			path := filepath.Join(c.home, "note.txt")
			a.at("Button Cancel", nil)
			a.do("set_value", editor.nameField, object{"value": path})
			a.do("click_element", "Button Save", nil)
			platformtest.Becomes(t, note, func() string {
				saved, _ := os.ReadFile(path)
				return strings.TrimSpace(string(saved))
			})
		})
	}
}

// serveForm returns the address of a page, which posts what its form holds to the channel.
// Its text area takes a tenth of a second over a tab for each character that it holds.
func (c *computer) serveForm(rows int) (string, <-chan url.Values) {
	posted := make(chan url.Values, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			posted <- r.PostForm
		}
		_, _ = io.WriteString(w, `<!doctype html><meta charset="utf-8"><title>Form</title><form method="post">
			<label>Name <input name="name" value="old"></label> <textarea name="note" aria-label="Note"
			onkeydown="if (event.key == 'Tab') for (const end = Date.now() + this.value.length * 100; Date.now() < end;);"></textarea>
			<input type="password" name="secret" aria-label="Secret" value="swordfish"> <label><input type="checkbox" name="agree">Agree</label> <button>Send</button>
			<select name="size" aria-label="Size"><option>S<option>L</select></form>`)
		for row := range rows {
			fmt.Fprintf(w, `<div style="font-size: 9px">Row %d <a href="#%[1]d">open %[1]d</a> <a href="#%[1]d">edit</a></div>`, row)
		}
	}))
	c.t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return site.URL, posted
}

func (c *computer) installChromium(rows int) <-chan url.Values {
	page, posted := c.serveForm(rows)
	c.installChromiumAt(page)
	return posted
}

func (c *computer) installChromiumAt(page string) {
	flags := "--no-first-run --disable-gpu --disable-background-networking --disable-component-update --disable-sync --password-store=basic " +
		`"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"`
	if os.Geteuid() == 0 {
		flags += " --no-sandbox"
	}
	c.install("chromium", "Name=Chromium\nStartupWMClass=chromium\nExec=chromium "+flags+" "+page)
}

func (c *computer) withChromium(rows int) (app, <-chan url.Values) {
	posted := c.installChromium(rows)
	return c.withApp("chromium").launch(), posted
}

// firefoxSettings keep it from every named host, and from greeting a new user.
const firefoxSettings = `user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("signon.rememberSignons", false);
`

func (c *computer) withFirefox(rows int) (app, <-chan url.Values) {
	page, posted := c.serveForm(rows)
	profile := filepath.Join(c.home, "firefox")
	require.NoError(c.t, os.Mkdir(profile, 0o700))
	require.NoError(c.t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	c.install("firefox-esr", "Name=Firefox\nStartupWMClass=firefox-esr\nExec=firefox-esr --profile "+profile+" "+page)
	return c.withApp("firefox-esr").launch(), posted
}

func TestFormOnALargePageIsSentByElementsAlone(t *testing.T) {
	t.Run("Chromium", func(t *testing.T) {
		a, posted := newComputer(t).withChromium(1400)
		sendForm(a, posted, `#(role=="AXStaticText")#.name`)
	})
	t.Run("Firefox", func(t *testing.T) {
		a, posted := newComputer(t).withFirefox(1400)
		sendForm(a, posted, `#(role=="AXGroup")#.value`)
	})
}

// sendForm takes the path to where this browser's elements have plain text.
func sendForm(a app, posted <-chan url.Values, texts string) {
	t := a.t
	a.at("Button Send", nil)
	platformtest.Becomes(t, `["Row 57"]`, func() string { // The rows arrive after the form.
		return a.ok("get_app_state", object{"app": a.id, "query": "row 57"}).Get("state.elements").Get(texts).Raw
	})
	state := a.observe()
	assert.NotContains(t, state.Raw, "swordfish")
	assert.True(t, state.Get("truncated").Bool())
	assert.Contains(t, state.Get("note").Str, "Pass query")
	assert.Greater(t, len(state.Get("elements").Array()), 128)
	subtree := a.ok("get_app_state", a.at("WebArea Form", nil)).Get("state")
	assert.Equal(t, "AXWebArea", subtree.Get("elements.0.role").Str)
	assert.False(t, find(subtree, "Button Reload").Exists())

	a.do("set_value", "TextField Name", object{"value": "Zoë"})
	a.do("type_text", "TextArea Note", object{"text": note})
	assert.Equal(t, note, find(a.observe(), "TextArea Note").Get("value").Str)
	assert.True(t, find(a.do("click_element", "CheckBox Agree", nil), "CheckBox Agree").Get("value").Bool(), "the reply shows the effect")
	a.do("click_element", "ComboBox Size", nil)
	assert.Equal(t, "L", find(a.do("click_element", "MenuItem L", nil), "ComboBox Size").Get("value").Str)
	a.ok("hover", a.aimed(object{"x": 500, "y": 500})) // A cut state still takes coordinates.
	a.do("click_element", "Button Send", nil)
	platformtest.Eventually(t, "the form", func() bool { return len(posted) > 0 })
	require.Equal(t, url.Values{"name": {"Zoë"}, "note": {strings.ReplaceAll(note, "\n", "\r\n")}, "secret": {"swordfish"}, "agree": {"on"}, "size": {"L"}}, <-posted)
}

func TestTextStopsWhereATabLeavesATextAreaForAPassword(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	posted := c.installChromium(100)
	s := c.serve([]string{"--allow-app", "chromium"}, "--allow-control")
	s.ok("app.launch", object{"app": "chromium"})
	s.ok("screen.waitFor", object{"name": "Send", "timeoutMs": 30000})
	for _, before := range []string{"a", "much slower"} {
		s.ok("element.setValue", object{"name": "Note", "value": before})
		assert.JSONEq(t, `["protected", true]`, s.command("keyboard.type", object{"text": "!\tguess"}).Get("error.[code,partial]").Raw)
		platformtest.Eventually(t, "the focus to move", func() bool {
			return s.ok("screen.queryElements", nil).Get(`elements.#(name=="Secret").focused`).Bool()
		})
	}
	s.ok("element.click", object{"name": "Send"})
	platformtest.Eventually(t, "the form", func() bool { return len(posted) > 0 })
	assert.Equal(t, url.Values{"name": {"old"}, "note": {"much slower!"}, "secret": {"swordfish"}, "size": {"S"}}, <-posted)
}

func TestNoKeysGoToAFocusBeyondACutTree(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	page := filepath.Join(c.home, "deep.html")
	deep := strings.Repeat(`<div role="group" aria-label="level">`, 100)
	require.NoError(t, os.WriteFile(page, []byte(`<input aria-label="Name">`+deep+`<input type="password" autofocus>`), 0o600))
	c.installChromiumAt(page)
	s := c.serve([]string{"--allow-app", "chromium"}, "--allow-control")
	s.ok("app.launch", object{"app": "chromium"})
	platformtest.Becomes(t, "protected", func() string { return s.command("keyboard.hotkey", object{"keys": "end"}).Get("error.code").Str })
	assert.Contains(t, s.command("keyboard.type", object{"text": "guess"}).Get("error.message").Str, "too large to tell")
	s.ok("keyboard.type", object{"name": "Name", "text": "by "})
	s.ok("keyboard.type", object{"text": "keys"})
	s.ok("screen.waitFor", object{"text": "by keys"})
}

func TestEntryThatHidesItsTextIsSecureInGTK4(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	const entry = `<child><object class="GtkEntry"><property name="visibility">%d</property><property name="text">%s</property></object></child>`
	form := `<interface><object class="GtkWindow" id="w"><child><object class="GtkBox">` +
		fmt.Sprintf(entry+entry, 1, "🌍 open", 0, "swordfish") + `</object></child></object></interface>`
	require.NoError(t, os.WriteFile(filepath.Join(c.home, "form.ui"), []byte(form), 0o600))
	c.install("gtk4-builder-tool", "Name=Form\nStartupWMClass=gtk4-builder-tool preview\nExec=gtk4-builder-tool preview form.ui")
	a := c.withApp("gtk4-builder-tool").launch()
	a.at("TextField", nil)
	assert.JSONEq(t, `[["🌍 open"], ["AXSecureTextField"]]`, a.observe().Get(`elements.#(role=="AXTextField")#.[value,subrole]`).Raw)
}

func TestWebKitPageIsRead(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	page := filepath.Join(c.home, "page.html")
	require.NoError(t, os.WriteFile(page, []byte(`<p>Before</p><button onclick="this.textContent = 'Done'">Go</button>`), 0o600))
	browsers, err := filepath.Glob("/usr/lib/*/webkit2gtk-4.1/MiniBrowser")
	require.NoError(t, err)
	require.NotEmpty(t, browsers)
	c.install("mini", "Name=Mini\nStartupWMClass=MiniBrowser\nExec="+browsers[0]+" "+page)
	a := c.withApp("mini").launch()
	a.do("click_element", "Button Go", nil)
	a.at("Button Done", nil)
	assert.Contains(t, a.observe().Raw, "Before")
}
