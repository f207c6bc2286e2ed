//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tab is the window's page in Chromium.
type tab struct {
	*computer
	page   *rod.Page
	server *process
	views  []view // The first is the usual one.
}

type view struct {
	size
	theme string
}

// startChromium returns the address of its DevTools.
func (c *computer) startChromium(pages ...string) string {
	flags := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--remote-debugging-port=0", "--lang=en-GB", "--user-data-dir=" + platformtest.ShortTempDir(c.t),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	chromium := &process{t: c.t, Cmd: exec.Command("chromium", append(flags, pages...)...)}
	chromium.Env, chromium.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + platformtest.ShortTempDir(c.t)}, chromium
	platformtest.Start(c.t, chromium.Cmd)
	return chromium.awaitMatch(`ws://\S+`)
}

func (c *computer) openTab() *tab {
	browser := rod.New().ControlURL(c.startChromium()).NoDefaultDevice()
	require.NoError(c.t, browser.Connect())
	page, err := browser.Page(proto.TargetCreateTarget{})
	require.NoError(c.t, err)
	b := &tab{computer: c, page: page, views: []view{
		{usualSize, "light"}, {usualSize, "dark"}, {size{"smallest", 440, 480, 1}, "light"}, {size{"doubled", 310, 360, 2}, "dark"},
	}}
	c.t.Cleanup(func() {
		if c.t.Failed() {
			c.t.Log("The page shows:", b.eval(`() => document.body.innerText`))
		}
	})
	b.resize(usualSize, "light")
	b.reopen()
	return b
}

func (p *process) awaitMatch(pattern string) string {
	p.t.Helper()
	wanted := regexp.MustCompile(`(` + pattern + `)\s`)
	platformtest.Eventually(p.t, "the text "+pattern, func() bool { return wanted.MatchString(p.printed()) })
	return wanted.FindStringSubmatch(p.printed())[1]
}

// reopen ends the Go side, if it runs, and starts it and the page anew.
func (b *tab) reopen() {
	if b.server != nil {
		b.server.signal(syscall.SIGKILL)
	}
	b.server = b.prepare(pageServer)
	b.server.Env = append(b.server.Env, "PAGE_ADDRESS="+b.address)
	b.server.exited = platformtest.Start(b.t, b.server.Cmd)
	b.load(b.server.awaitMatch(`http://\S+`))
}

func (b *tab) load(address string) {
	require.NoError(b.t, b.page.Navigate(address))
	require.NoError(b.t, b.page.WaitLoad())
	axe, err := os.ReadFile("clients/node_modules/axe-core/axe.min.js")
	require.NoError(b.t, err, "build/task test installs it")
	_, err = proto.RuntimeEvaluate{Expression: string(axe)}.Call(b.page)
	require.NoError(b.t, err)
}

func (b *tab) eval(function string, arguments ...any) string {
	b.t.Helper()
	result, err := b.page.Eval(function, arguments...)
	require.NoError(b.t, err)
	return result.Value.String()
}

func (b *tab) shows(text string) {
	b.t.Helper()
	platformtest.Eventually(b.t, "the page to show "+text, func() bool { return strings.Contains(b.eval(`() => document.body.innerText`), text) })
}

// findControl finds the last usable control by what a screen reader would call it, or by how that starts.
const findControl = `name => [...document.querySelectorAll("button, input, textarea, select, summary")].findLast(control => {
	const label = (control.ariaLabel ?? control.labels?.[0]?.innerText ?? control.innerText).trim();
	return (label === name || label.startsWith(name + "\n")) && !control.disabled && !control.closest("[inert]") && control.checkVisibility();
}) ?? null`

func (b *tab) offers(name string) bool {
	return b.eval(`name => Boolean((`+findControl+`)(name))`, name) == "true"
}

func (b *tab) control(name string) *rod.Element {
	b.t.Helper()
	element, err := b.page.Timeout(platformtest.Patience).ElementByJS(rod.Eval(findControl, name))
	require.NoError(b.t, err, "there is no control %q", name)
	return element
}

// click uses the keyboard, so that every flow here also proves that it can be done without a pointer.
func (b *tab) click(names ...string) {
	b.t.Helper()
	for _, name := range names {
		require.NoError(b.t, b.control(name).Focus())
		require.NoError(b.t, b.page.Keyboard.Type(input.Space))
	}
}

func (b *tab) fill(name, text string) {
	b.t.Helper()
	field := b.control(name)
	require.NoError(b.t, field.SelectAllText())
	require.NoError(b.t, field.Input(text))
}

func (b *tab) choose(name, option string) {
	require.NoError(b.t, b.control(name).Select([]string{option}, true, rod.SelectorTypeText))
}

func (b *tab) picks(path string) {
	require.NoError(b.t, os.WriteFile(filepath.Join(b.home, "picked"), []byte(path), 0o600))
}

type size struct {
	name                 string
	width, height, scale int
}

var usualSize = size{"usual", 620, 720, 1}

func (b *tab) resize(to size, theme string) {
	require.NoError(b.t, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: to.width, Height: to.height, DeviceScaleFactor: float64(to.scale)}))
	require.NoError(b.t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: theme}}}.Call(b.page))
}

// findFaults lists axe's violations, what sticks out at the side, a Stop that is out of view, and markup that came from text.
const findFaults = `async () => {
	const faults = (await axe.run()).violations.flatMap(v => v.nodes.map(node => v.id + ": " + node.html + " " + node.failureSummary));
	for (const part of document.querySelectorAll("body *")) {
		const box = part.getBoundingClientRect();
		if (box.right > innerWidth + 1 && !part.closest(".line, .preview")) faults.push("sticks out: " + part.outerHTML.slice(0, 200));
		if (part.matches("header button") && (box.top < 0 || box.bottom > innerHeight)) faults.push("Stop is out of view");
		if (part.matches("marquee")) faults.push("text became markup");
	}
	return faults.join("\n");
}`

// hostile would be found by findFaults if it were ever taken for markup.
const hostile = `<marquee>x</marquee>`

// look checks the screen in both themes, at the smallest size and at 200%. With DESKBRIDGE_PICTURES it saves each.
func (b *tab) look(name string) {
	b.t.Helper()
	defer b.resize(b.views[0].size, "light")
	platformtest.Becomes(b.t, "true", func() string { return b.eval(`() => Boolean(document.querySelector("main:not([inert] *)"))`) })
	for _, view := range b.views {
		b.resize(view.size, view.theme)
		assert.Empty(b.t, b.eval(findFaults), "%s, %s, %s", name, view.name, view.theme)
		if folder := os.Getenv("DESKBRIDGE_PICTURES"); folder != "" {
			picture, err := b.page.Screenshot(false, nil)
			require.NoError(b.t, err)
			require.NoError(b.t, os.MkdirAll(folder, 0o755))
			require.NoError(b.t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s.%s-%s.png", name, view.name, view.theme)), picture, 0o644))
		}
	}
}

func TestLookFindsFaults(t *testing.T) {
	t.Parallel()
	b := newHeadless(t).openTab()
	b.shows("How does your agent connect?")
	b.eval(`markup => { document.querySelector("main").innerHTML += markup + "<input><svg width=2000></svg>" }`, hostile)
	for _, fault := range []string{"label:", "sticks out", "text became markup"} {
		assert.Contains(t, b.eval(findFaults), fault)
	}
}
