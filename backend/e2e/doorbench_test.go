//go:build linux

package e2e

import (
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/journal"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
)

const (
	onScreen = `"app": "` + screen + `"`
	aimAtPad = `"@": "` + platformtest.PadClass
)

// onThePad returns an action on the pad. An empty given is the same as params.
func onThePad(name, params, tool, verb, given, wire, sent string) timed {
	join := func(parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	}
	if verb != "" {
		verb = fmt.Sprintf(`"action": %q`, verb)
	}
	return timed{gate: gate{name, join(onPad, params), "", tool, join(onPad, verb, cmp.Or(given, params)), wire, sent}}
}

func (t timed) named(name string) timed { t.name = name; return t }

func (t timed) after(prepare func()) timed { t.prepare = prepare; return t }

func (t timed) against(rival, asked string) timed { t.rival, t.asked = rival, asked; return t }

func plainly(name, params, needs, tool, given, wire, sent string) timed {
	return timed{gate: gate{name, params, needs, tool, given, wire, sent}}
}

var (
	statusRow  = plainly("system.info", ``, "", "", ``, "status", ``)
	desktopRow = plainly("screen.capture", onScreen, "", "screenshot", onScreen, "get_app_state", onScreen).against("get_desktop_state", ``)
	treeRow    = onThePad("screen.queryElements", ``, "ui", "get_tree", ``, "get_app_state", onPad+`, "observation": "tree"`).against("get_window_state", `"include_screenshot": false`)
	clickRow   = onThePad("mouse.click", spot, "mouse", "click", ``, "click", aimAtPad+`", `+spot).against("click", spot+`, "delivery_mode": "foreground"`)
)

func (d *doors) appRows() []timed {
	pad, size := members(onPad), 0
	empty := func() {
		d.ok(control, with(steps(step("element.setValue", with(pad, object{"name": "Body", "value": ""})), step("mouse.click", with(pad, members(spot)))), object{"observe": "tree"}))
	}
	typed := func(name, text string) timed {
		quoted := `"text": ` + encode(text)
		return onThePad("keyboard.type", quoted, "keyboard", "type", ``, "type_text", aimAtPad+`", `+quoted).named("keys," + name).after(empty)
	}
	filled := func(name, text string) timed {
		quoted := `"text": ` + encode(text)
		return onThePad("keyboard.type", quoted+`, "name": "Body"`, "ui", "type", quoted+`, "title": "Body"`, "type_text", aimAtPad+` TextArea Body", `+quoted).
			named("field,"+name).after(empty).against("type_text", quoted)
	}
	restore := func() {
		size = 1 - size
		for _, s := range []object{step("window.focus", pad), step("window.resize", with(pad, object{"width": 880 + size, "height": 660})), step("window.move", with(pad, object{"x": 210, "y": 110}))} {
			d.ok(control, s)
		}
	}
	whole, region := onThePad("screen.capture", ``, "screenshot", "", ``, "screenshot", onPad), onThePad("screen.region", spot+`, "width": 200, "height": 100`, "screenshot", "", `"region": [300, 300, 200, 100]`, "", ``)
	region.before = []gate{whole.gate} // A session's coordinates are those of its last picture.
	editor := object{"app": "org.xfce.mousepad"}
	return []timed{
		statusRow,
		plainly("request.status", `"requestId": "none"`, "", "", ``, "request_status", `"request_id": "none"`),
		plainly("app.list", ``, "", "app", `"action": "list"`, "list_apps", ``),
		plainly("window.list", ``, "", "window", `"action": "list"`, "", ``),
		plainly("screen.monitors", ``, "", "window", `"action": "monitors"`, "", ``),
		desktopRow.named("screen.capture,desktop"),
		region, whole,
		treeRow,
		onThePad("screen.capture", `"includeElements": true`, "screenshot", "", `"elements": true`, "get_app_state", onPad).named("tree+picture").against("get_window_state", ``),
		onThePad("screen.waitFor", `"name": "Save"`, "ui", "wait", `"title": "Save"`, "", ``),
		onThePad("screen.ocr", ``, "ocr", "", ``, "", ``),
		onThePad("mouse.move", spot, "mouse", "move", ``, "hover", aimAtPad+`", `+spot),
		clickRow,
		onThePad("mouse.drag", spot+`, "endX": 400, "endY": 320`, "mouse", "drag", spot+`, "end_x": 400, "end_y": 320`, "drag", aimAtPad+`", "start_x": 300, "start_y": 300, "end_x": 400, "end_y": 320`),
		onThePad("mouse.scroll", spot+`, "deltaY": 100`, "mouse", "scroll", spot+`, "direction": "down"`, "scroll", aimAtPad+`", "direction": "down"`),
		onThePad("keyboard.press", `"keys": "left"`, "keyboard", "press", `"key": "left"`, "keypress", aimAtPad+`", "keys": ["left"]`),
		onThePad("keyboard.hotkey", `"keys": ["ctrl", "a"]`, "keyboard", "hotkey", ``, "keypress", aimAtPad+`", "keys": ["ctrl", "a"]`),
		typed("200", randomText(200, ' ', '~')), typed("2000", randomText(2000, ' ', '~')), typed("200-CJK", randomText(200, '一', '龥')),
		filled("2000", randomText(2000, ' ', '~')), filled("2000-CJK", randomText(2000, '一', '龥')),
		onThePad("element.setValue", `"name": "Title", "value": "x"`, "ui", "set_value", `"title": "Title", "text": "x"`, "set_value", aimAtPad+` TextField Title", "value": "x"`).after(empty),
		onThePad("element.click", `"name": "Save"`, "ui", "click", `"title": "Save"`, "click_element", aimAtPad+` Button Save"`),
		onThePad("element.perform", `"name": "Save", "action": "Press"`, "ui", "perform", `"title": "Save", "perform": "Press"`, "perform_action", aimAtPad+` Button Save", "action_name": "AXPress"`),
		onThePad("element.scroll", `"name": "Body", "deltaY": 100`, "ui", "scroll", `"title": "Body"`, "scroll_element", aimAtPad+` TextArea Body", "direction": "down"`),
		onThePad("app.focus", ``, "app", "focus", ``, "", ``),
		onThePad("window.focus", ``, "window", "focus", ``, "", ``),
		onThePad("window.move", `"x": 200, "y": 100`, "window", "move", ``, "", ``).after(restore),
		onThePad("window.resize", `"width": 900, "height": 700`, "window", "resize", ``, "", ``).after(restore),
		onThePad("window.minimize", ``, "window", "minimize", ``, "", ``).after(restore),
		onThePad("window.maximize", ``, "window", "maximize", ``, "", ``).after(restore),
		plainly("app.close", `"app": "org.xfce.mousepad"`, "approval", "", ``, "", ``).after(func() { d.ok("app.launch", editor) }),
		plainly("app.launch", `"app": "org.xfce.mousepad"`, "", "app", `"action": "open", "app": "org.xfce.mousepad"`, "launch_app", `"app": "org.xfce.mousepad"`).after(func() {
			d.ok("app.launch", editor)
			d.inChat(d.script, "app.close", editor)
		}),
		plainly("clipboard.write", `"text": "x"`, "approval", "", ``, "", ``),
		plainly("clipboard.read", ``, "approval", "", ``, "", ``),
		plainly("system.processes", ``, "approval", "", ``, "", ``),
		{gate: gate{action: "notify.show", params: `"message": "x"`}, once: true}, // There can be only a few.
	}
}

func (d *doors) fileRows() []timed {
	root := `"root_id": ` + d.cloud.ok("list_folders", nil).Get("folders.0.id").Raw
	at := func(name, verb, wire, place string) timed {
		return plainly("file."+verb, place, "", "files", `"action": "`+verb+`", `+place, wire, root+", "+place).named(name)
	}
	return []timed{
		plainly("file.roots", ``, "", "files", `"action": "roots"`, "list_folders", ``),
		at("file.list,10", "list", "list_directory", `"path": "few"`),
		at("file.list,100000", "list", "list_directory", `"path": "many"`),
		at("file.list,100000,later-page", "list", "list_directory", `"path": "many", "offset": 54321`),
		at("file.read", "read", "read_file", `"path": "text.txt", "offset": 54321`),
		plainly("shell.execute", `"command": "true"`, "", "shell", `"command": "true"`, "run_shell", `"command": "true"`),
	}
}

// timeHandles is apart, since each caller has handles of its own.
func (d *doors) timeHandles(b *testing.B) {
	var handle object
	start := func() {
		handle = object{"handle": d.ok("shell.execute", object{"command": "sleep 600", "waitSeconds": 1}).Get("handle").Str}
	}
	measure(b, "shell.kill,rest", start, func() { d.ok("shell.kill", with(handle, object{"force": true})) })
	start()
	measure(b, "shell.check,rest", func() {}, func() { d.ok("shell.check", handle) })
}

func browserRows(shop *site) []timed {
	page := `"url": "` + shop.URL + `/form"`
	load := []gate{browserGate("tabs", ``, "", "tabs", ``), browserGate("navigate", page, "lease", "navigate", `"targetUrl": "`+shop.URL+`/form"`)}
	row := func(name, params, verb, sent string, before ...gate) timed {
		needs := gates[slices.IndexFunc(gates, func(g gate) bool { return g.action == "browser."+name })].needs
		return timed{gate: browserGate(name, params, needs, cmp.Or(verb, name), sent), before: append(slices.Clone(load), before...)}
	}
	act := func(name, params, sent string) timed {
		return row(name, params, "act", fmt.Sprintf(`"request": {"kind": %q, %s}`, name, cmp.Or(sent, params)))
	}
	field, open, start := `"ref": "input[type=text]"`, row("open", page, "", `"targetUrl": "`+shop.URL+`/form"`), row("start", ``, "", ``)
	stop, closing := row("stop", ``, "", ``), row("close", ``, "", ``, open.gate)
	start.before, stop.before = []gate{stop.gate}, []gate{start.gate}
	open.before = slices.Concat(closing.before, []gate{closing.gate})
	return []timed{
		row("status", ``, "", ``), row("profiles", ``, "", ``), row("tabs", ``, "", ``), row("snapshot", ``, "", ``), row("screenshot", ``, "", ``),
		row("console", ``, "", ``), row("pdf", ``, "", ``),
		{gate: load[1], before: load[:1]},
		row("focus", `"tab": 1`, "", `"targetId": "1"`),
		act("wait", `"text": "Order"`, ``), act("click", `"ref": "h1"`, ``), act("hover", `"ref": "h1"`, ``), act("type", field+`, "text": "x"`, ``),
		act("press", `"keys": "end"`, `"key": "End"`), act("drag", `"ref": "h1", "endRef": "input[type=text]"`, `"startRef": "h1", "endRef": "input[type=text]"`),
		act("select", `"ref": "select", "values": ["Large"]`, ``), act("fill", `"fields": [{`+field+`, "value": "x"}]`, ``),
		row("dialog", `"accept": true`, "", `"accept": true`, act("click", `"ref": "#ask"`, ``).gate),
		row("upload", `"paths": ["few/0"]`, "", ``, act("click", `"ref": "input[type=file]"`, ``).gate), row("evaluate", `"function": "() => 1"`, "", ``),
		closing, open, stop, start,
	}
}

// BenchmarkDoors times every action through every door, beside cua-driver where that has the like.
func BenchmarkDoors(b *testing.B) {
	if !isolated(b) {
		return
	}
	padGrants := append([]string{"--allow-app", screen, "--allow-app", "org.xfce.mousepad"}, padGrant...)
	b.Run("actions", func(b *testing.B) {
		shop, c, folder := newSite(b), newComputer(b).withPlaywright(), b.TempDir()
		c.session.OpenPad()
		c.showNotifications()
		for name, count := range map[string]int{"few": 10, "many": 100_000} {
			require.NoError(b, os.Mkdir(filepath.Join(folder, name), 0o700))
			for i := range count {
				require.NoError(b, os.WriteFile(filepath.Join(folder, name, fmt.Sprintf("%x", uint64(i)*rand.Uint64())), nil, 0o600))
			}
		}
		require.NoError(b, os.WriteFile(filepath.Join(folder, "text.txt"), []byte(randomText(1<<20, ' ', '~')), 0o600))
		syscall.Sync()
		d := openDoors(b, c, 0, slices.Concat(padGrants, separate, []string{"--allow-folder", folder})...)
		d.beside("Pad")
		own, inBrowser := slices.Concat(d.appRows(), d.fileRows()), browserRows(shop)
		for _, listed := range action.Catalogue() {
			has := slices.ContainsFunc(slices.Concat(own, inBrowser), func(row timed) bool { return row.action == listed.Name })
			require.True(b, has || listed.Name == "shell.check" || listed.Name == "shell.kill", "%s is not timed", listed.Name)
		}
		d.time(b, own...)
		d.timeHandles(b)
		b.Run("browser", func(b *testing.B) {
			d.ok("browser.start", nil)
			d.time(b, inBrowser...)
		})
	})
	for name, roundTrip := range map[string]time.Duration{"full-journal": 0, "50ms-away": 50 * time.Millisecond} {
		b.Run(name, func(b *testing.B) {
			c := newComputer(b)
			c.session.OpenPad()
			d := openDoors(b, c, roundTrip, padGrants...)
			if roundTrip == 0 {
				for range journal.MaxCommands {
					d.cloud.ok("status", nil)
				}
				fillAudit(b, d.storage)
			}
			changing := desktopRow.against("", ``).after(func() {
				d.ok("element.setValue", with(members(onPad), object{"name": "Title", "value": randomText(9, 'a', 'z')}))
			})
			d.time(b, statusRow, changing, treeRow.against("", ``), clickRow.against("", ``))
		})
	}
	for name, size := range map[string]image.Point{"1080p": {1920, 1080}, "4K": {3840, 2160}} {
		b.Run(name, func(b *testing.B) { timePictures(b, size) })
	}
	b.Run("8000-elements", func(b *testing.B) {
		c := newComputer(b)
		c.installChromium(1400)
		d, page := openDoors(b, c, 0, "--allow-app", screen, "--allow-app", "chromium"), `"app": "chromium"`
		app{d.cloud, "chromium"}.launch().at("Button Send", nil)
		time.Sleep(5 * time.Second) // It is still busy starting.
		d.beside("Form")
		d.time(b,
			plainly("screen.queryElements", page, "", "ui", page+`, "action": "get_tree"`, "get_app_state", page+`, "observation": "tree"`).against("get_window_state", `"include_screenshot": false`),
			plainly("element.click", page+`, "name": "Agree", "role": "CheckBox"`, "", "ui", page+`, "action": "click", "title": "Agree", "role": "CheckBox"`, "click_element", `"@": "chromium CheckBox Agree"`))
	})
}

// timePictures changes every pixel before each capture, among three photographs or pages of text: cua-driver sees one in between.
func timePictures(b *testing.B, size image.Point) {
	c, geometry := newHeadless(b), fmt.Sprintf("%dx%d", size.X, size.Y)
	c.use(platformtest.NewSession(b, "-screen", "0", geometry+"x24"))
	c.session.OpenWindow("small", image.Rect(0, 900, 100, 1000))
	d := openDoors(b, c, 0, "--allow-app", screen)
	d.beside("small")
	for _, kind := range []string{"photograph", "text"} {
		var files []string
		for i, photograph := range []string{"Garden", "LadyBird", "Aqua"} {
			files = append(files, filepath.Join(c.home, fmt.Sprint(kind, i, ".ppm")))
			source := []string{"/usr/share/backgrounds/mate/nature/" + photograph + ".jpg", "-resize", geometry + "!"}
			if kind == "text" {
				lines := make([]string, size.Y/18)
				for line := range lines {
					lines[line] = randomText(size.X/8, 'a', 'z')
				}
				source = []string{"-size", geometry, "xc:white", "-font", "DejaVu-Sans", "-pointsize", "15", "-annotate", "+4+16", strings.ReplaceAll(strings.Join(lines, "\n"), "e", " ")}
			}
			c.session.Run("convert", append(source, "-depth", "8", files[i])...)
		}
		d.time(b, desktopRow.named(kind).after(func() {
			files = append(files[1:], files[0])
			c.session.Run("hsetroot", "-center", files[0])
		}))
	}
}
