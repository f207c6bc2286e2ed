//go:build linux

package e2e

import (
	"image"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// timeOf returns how long a call that must succeed took inside the MCP client.
func timeOf(b *testing.B, result gjson.Result) time.Duration {
	require.False(b, result.Get("isError").Bool(), result.Get("content.0.text").Str)
	return time.Duration(result.Get("ms").Float() * float64(time.Millisecond))
}

// BenchmarkLocal times each door on this computer. MCP is timed inside the TypeScript client.
func BenchmarkLocal(b *testing.B) {
	c := newComputer(b)
	c.session.OpenPad()
	s := c.serve(append([]string{"--allow-app", screen, "--allow-app", "page"}, padGrant...), "--allow-control", "--log-level", "ERROR")
	pad, text := object{"app": platformtest.PadClass}, randomText(2000, 'a', 'z')
	field := with(pad, object{"name": "Body"})
	clients := map[string]*mcpClient{"stdio": s.connect("1", false), "http": s.connect("1", true)}
	compare := func(name, tool string, arguments object, action string, params object) {
		prepare := func() {}
		if name == "field2000" {
			prepare = func() { s.ok("element.setValue", with(field, object{"value": ""})) }
		}
		for _, transport := range []string{"stdio", "http"} {
			measureTold(b, name+"/"+transport, prepare, func() time.Duration { return timeOf(b, clients[transport].call(tool, arguments)) })
		}
		measure(b, name+"/rest", prepare, func() { s.ok(action, params) })
		measure(b, name+"/call", prepare, func() { c.succeed("call", action, encode(params)) })
	}
	compare("list", "app", object{"action": "list"}, "app.list", object{})
	compare("screenshot", "screenshot", object{"app": screen}, "screen.capture", object{"app": screen})
	compare("tree", "ui", with(pad, object{"action": "get_tree"}), "screen.queryElements", pad)
	compare("tree+picture", "screenshot", with(pad, object{"elements": true}), "screen.capture", with(pad, object{"includeElements": true}))
	for _, client := range clients {
		client.ok("screenshot", pad)
	}
	compare("click", "mouse", with(pad, object{"action": "click", "x": 400, "y": 400}), "mouse.click", with(pad, object{"x": 400, "y": 400}))
	compare("field2000", "ui", with(pad, object{"action": "type", "title": "Body", "text": text}), "keyboard.type", with(field, object{"text": text}))

	c.session.OpenWindow("page", image.Rect(0, 0, 1900, 1040))
	s.ok("element.setValue", object{"app": "page", "name": "Body", "value": randomText(10_000, '!', '~')})
	compare("dense-screenshot", "screenshot", object{"app": screen}, "screen.capture", object{"app": screen})
	measure(b, "ocr/rest", func() {}, func() { s.ok("screen.ocr", pad) })
}
