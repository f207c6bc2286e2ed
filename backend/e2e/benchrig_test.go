//go:build linux

package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// doors is one computer with a caller at each of its doors, all with one grant and with control.
type doors struct {
	*script
	b        *testing.B
	cloud    *agent
	mcp      map[string]*mcpClient
	lanPeer  *script
	rival    *mcpClient
	rivalApp object // The window that cua-driver is to use.
}

// openDoors has each computer's network, but not the cloud's, take that long for a round trip.
func openDoors(b *testing.B, c *computer, roundTrip time.Duration, grant ...string) *doors {
	lan := newOffice(b, false)
	lan.laptop.succeed("peer", "name", "near")
	hub := lan.shared.prefix + "1"
	c.server = "http://" + delayed(b, hub, strings.TrimPrefix(homeserver, "http://"), roundTrip)
	d := &doors{b: b, cloud: c.pair()}
	port := fmt.Sprint(7000 + networks.Load())
	c.succeed("server", "lan", "--address", hub, "--port", port)
	lan.pair(&node{computer: c, name: delayed(b, hub, hub+":"+port, roundTrip)})
	far := &office{t: b, overMatrix: true, laptop: lan.shared.plug("far", newHeadless(b))}
	far.laptop.server = c.server
	far.laptop.succeed("server", "local")
	far.laptop.signIn()
	far.pair(&node{computer: c})
	for _, caller := range []string{"local", agentName, "near", "far"} {
		c.succeed(append([]string{"access", "--for", caller, "--shell", "--clipboard"}, grant...)...)
	}

	d.script = (&script{computer: c, bridge: c.run("--allow-control", "--lease-minutes", "60", "--shell-auto-approve-minutes", "60", "--log-level", "ERROR")}).discover()
	d.lanPeer = lan.start()
	d.mcp = map[string]*mcpClient{"stdio": d.connect("1", false), "http": d.connect("1", true), "lan": d.lanPeer.connect("1", false), "matrixpeer": far.start().connect("1", false)}
	for _, peer := range []string{"lan", "matrixpeer"} {
		d.bridge.allow("60", func() { d.mcp[peer].call("shell", shell("true")) })
		d.bridge.allow("60", func() { d.mcp[peer].call("mouse", object{"action": "move", "app": screen, "x": 1800, "y": 1000}) })
	}
	for _, s := range []*script{d.script, d.lanPeer} {
		d.bridge.allow("c", func() { d.inChat(s, "system.processes", nil) })
	}
	return d
}

// inChat sends an action under standing consent, which is the only way to repeat one of high risk.
func (d *doors) inChat(s *script, action string, params object) {
	run := with(step(action, params), object{"origin": "chat", "conversation": "benchmark"})
	if s == d.lanPeer {
		run["peer"] = s.ok("peers.list", nil).Get("0.name").Str
	}
	s.ok(control, run)
}

// delayed returns the address of a relay to another, or with no delay that one's own on the same host.
func delayed(b *testing.B, host, target string, roundTrip time.Duration) string {
	if _, port, _ := net.SplitHostPort(target); roundTrip == 0 {
		return host + ":" + port
	}
	listener, err := net.Listen("tcp", host+":0")
	require.NoError(b, err)
	b.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", target); err == nil {
				go copyLate(near, far, roundTrip/2)
				go copyLate(far, near, roundTrip/2)
			}
		}
	}()
	return listener.Addr().String()
}

func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan packet, 1024)
	go func() {
		defer close(underWay)
		buffer := make([]byte, 64<<10)
		for size, err := from.Read(buffer); err == nil; size, err = from.Read(buffer) {
			underWay <- packet{slices.Clone(buffer[:size]), time.Now().Add(delay)}
		}
	}()
	defer to.Close()
	for p := range underWay {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // The reader sees the end too.
	}
}

// beside starts cua-driver on the same desktop, aimed at the window with a title.
func (d *doors) beside(title string) {
	node := exec.Command("node", "cua/relay.js")
	node.Env, node.Stderr = append([]string{"CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false"}, d.env...), os.Stderr
	input, err := node.StdinPipe()
	require.NoError(d.b, err)
	output, err := node.StdoutPipe()
	require.NoError(d.b, err)
	platformtest.Start(d.b, node)
	d.rival = &mcpClient{d.b, input, bufio.NewReader(output)}
	window := d.rival.call("list_windows", nil).Get(`structuredContent.windows.#(title%"*` + title + `*")`)
	require.True(d.b, window.Exists(), "cua-driver sees no window named %s", title)
	d.rivalApp = object{"pid": window.Get("pid").Int(), "window_id": window.Get("window_id").Int()}
}

// timed is an action to time. In its MindRoom parameters, "@" names the app, or the app and an element, to observe first.
type timed struct {
	name string
	gate
	before       []gate // Go through the same door, untimed.
	prepare      func()
	rival, asked string
	once         bool
}

// through sends an action, and returns how long it took, or zero if that door cannot repeat it.
func (d *doors) through(door string, g gate) time.Duration {
	params, began := members(g.params), time.Now()
	switch client := d.mcp[door]; {
	case g.needs == "approval" && (door == "rest" || door == "lan"):
		d.inChat(map[string]*script{"rest": d.script, "lan": d.lanPeer}[door], g.action, params)
	case g.needs == "approval", door == "mindroom" && g.wire == "", client != nil && g.action == "request.status":
		return 0
	case door == "rest":
		d.ok(g.action, params)
	case door == "call":
		d.succeed("call", g.action, encode(params))
	case door == "mindroom":
		return d.throughMindRoom(g)
	case g.tool == "":
		return timeOf(d.b, client.call("remote_control", with(steps(step(g.action, params)), object{"observe": "none"})))
	default:
		return timeOf(d.b, client.call(g.tool, members(g.given)))
	}
	return time.Since(began)
}

func (d *doors) throughMindRoom(g gate) time.Duration {
	sent := members(g.sent)
	if aim, ok := sent["@"].(string); ok {
		delete(sent, "@")
		if id, element, _ := strings.Cut(aim, " "); element != "" {
			sent = app{d.cloud, id}.at(element, sent)
		} else {
			sent = app{d.cloud, id}.aimed(sent)
		}
	}
	began := time.Now()
	response := d.cloud.call(g.wire, sent)
	require.True(d.b, response.Get("ok").Bool() && !response.Get("result.action_outcome").Exists(), "%s: %.400s", g.wire, response.Raw)
	for _, attached := range response.Get("[screenshot,result.attachment]").Array() {
		if attached.IsObject() {
			d.cloud.download(attached)
		}
	}
	return time.Since(began)
}

// timeOf returns how long a call that must succeed took inside the MCP client.
func timeOf(b *testing.B, result gjson.Result) time.Duration {
	require.False(b, result.Get("isError").Bool() || result.Get("thrown").Exists(), "%.400s", result.Raw)
	return time.Duration(result.Get("ms").Float() * float64(time.Millisecond))
}

var doorNames = []string{"stdio", "http", "rest", "call", "lan", "matrixpeer", "mindroom", "cua"}

// agentPause is the rest before each action, in which what the last one caused comes to an end.
const agentPause = 50 * time.Millisecond

// time reports each door's median. The doors take turns, so that all meet the same load.
func (d *doors) time(b *testing.B, rows ...timed) {
	for _, row := range rows {
		b.Run(cmp.Or(row.name, row.action), func(b *testing.B) {
			samples := map[string][]time.Duration{}
			d.b = b
			for b.Loop() {
				for _, door := range doorNames {
					if took := d.sample(door, row, len(samples[door])); took > 0 {
						samples[door] = append(samples[door], took)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			for door, times := range samples {
				b.ReportMetric(median(times), door+"-ms")
			}
		})
	}
}

func (d *doors) sample(door string, row timed, earlier int) time.Duration {
	lacks := door == "mindroom" && row.wire == "" || row.needs == "approval" && door != "rest" && door != "lan"
	if door == "cua" {
		lacks = row.rival == ""
	}
	if lacks || row.once && (earlier > 0 || door == "matrixpeer") {
		return 0
	}
	if row.prepare != nil {
		row.prepare()
	}
	if door == "cua" {
		defer time.Sleep(time.Second) // Deskbridge takes its input for the person's.
		if !strings.HasPrefix(row.rival, "get_") {
			d.rival.call("get_window_state", d.rivalApp) // It takes input only after a picture.
		}
		time.Sleep(agentPause)
		return timeOf(d.b, d.rival.call(row.rival, with(members(row.asked), map[bool]object{true: d.rivalApp}[row.rival != "get_desktop_state"])))
	}
	for _, g := range row.before {
		if g.needs = row.needs; d.through(door, g) == 0 {
			d.through("rest", g)
		}
	}
	time.Sleep(agentPause)
	return d.through(door, row.gate)
}
