//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	pairRoute    = "/api/v1/remote/pair"
	devicesRoute = "/api/v1/remote/devices"
)

// visitor is a script elsewhere on a computer's network, with no token yet.
func (n *node) visitor() *script {
	return &script{computer: &computer{t: n.t}, url: "https://" + n.address + ":7423"}
}

func (s *script) status(method, path, body string, headers ...string) int {
	return s.send(s.t.Context(), method, path, body, headers...).status
}

// pairDevice gives a visitor a token.
func (n *node) pairDevice(name string) (device *script, id string) {
	showing, device := n.startInTerminal("peer", "pair-device"), n.visitor()
	_, code, _ := strings.Cut(showing.awaitMatch(`https://\S+`), "#pair=")
	answered := make(chan answer)
	go func() {
		answered <- device.send(n.t.Context(), "POST", pairRoute, encode(object{"code": code, "deviceName": name}))
	}()
	showing.awaitText(confirmQuestion, 1)
	assert.Equal(n.t, 410, device.status("POST", pairRoute, encode(object{"code": code, "deviceName": "second"})), "a code works once")
	showing.press("y\n")
	paired := <-answered
	require.Equal(n.t, "201 Bearer 0", fmt.Sprint(paired.status, " ", paired.Get("tokenType"), " ", showing.wait()))
	device.token = paired.Get("token").Str
	time.Sleep(500 * time.Millisecond)
	return device, paired.Get("device.id").Str
}

func devicesPairAndAreRevoked(t *testing.T) {
	lan := newNetwork(t)
	desk := lan.plug("desk", newHeadless(t))
	unready := desk.startInTerminal("peer", "pair-device")
	unready.awaitText("run deskbridge server lan", 1)
	for flag, bad := range map[string]string{"--address": "8.8.8.8", "--gateway": "http://desk.example.org"} {
		desk.fail("server", flag, bad)
	}
	desk.succeed("server", "LAN", "--gateway", " Desk.Example.org/ ")

	showing, stranger := desk.startInTerminal("peer", "pair-device"), desk.visitor()
	link := showing.awaitMatch(`https://\S+`)
	require.Regexp(t, `^https://desk.example.org/connect#pair=[\w-]{32}$`, link)
	status := stranger.send(t.Context(), "GET", "/api/v1/remote/status", "")
	assert.Equal(t, `["paired-lan",true,"https-gateway","desk.example.org",true]`, status.Get("[mode,authenticationRequired,transport,gateway.expectedHost,pairing.available]").Raw)
	assert.NotContains(t, status.Raw, link[len(link)-32:])
	for _, malformed := range []string{`{"code": "x"}`, `{"code": "x", "deviceName": " "}`, `{"code": "x", "deviceName": "a\nb"}`, `{"code": "x", "deviceName": "a", "grant": 1}`} {
		assert.Equal(t, 400, stranger.status("POST", pairRoute, malformed), malformed)
	}
	assert.Equal(t, 401, stranger.status("POST", pairRoute, `{"code": "guess", "deviceName": "a"}`))
	platformtest.Becomes(t, 429, func() int { return stranger.status("POST", pairRoute, `{"code": "guess", "deviceName": "a"}`) })
	showing.signal(syscall.SIGINT)

	phone, phoneID := desk.pairDevice("local")
	tablet, tabletID := desk.pairDevice("Tablet " + hostile)
	third, thirdID := desk.pairDevice("third")
	folder := t.TempDir()
	desk.succeed("access", "--for", "local-2", "--allow-folder", folder)
	local := (&script{computer: desk.computer, bridge: desk.run()}).discover()
	assert.Equal(t, folder, phone.ok("file.roots", nil).Get("0.path").Str)
	assert.Equal(t, "not_granted", tablet.code("file.roots", nil))
	assert.Equal(t, "not_granted", local.code("file.roots", nil))
	assert.Equal(t, "not_granted", phone.code(control, on("other", step("system.info", nil))), "only local may name a peer")
	assert.Contains(t, phone.send(t.Context(), "POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "files", "arguments": {"action": "roots"}}}`).Raw, folder)
	assert.Equal(t, `["Device local-2"]`, phone.send(t.Context(), "GET", "/api/v1/remote/overview", "").Get("[activity.0.caller]").Raw)
	assert.NotContains(t, tablet.send(t.Context(), "GET", "/api/v1/remote/overview", "").Raw, "local-2")
	for file := range strings.FieldsSeq("deskbridge.db deskbridge.db-wal agent-server.json") {
		saved, err := os.ReadFile(filepath.Join(desk.storage, file))
		require.NoError(t, err)
		assert.NotContains(t, string(saved), phone.token)
	}

	info := func(s *script, headers ...string) int { return s.status("GET", "/api/v1/info", "", headers...) }
	assert.Equal(t, 200, info(phone, "Host", "desk.example.org", "Origin", "https://desk.example.org"))
	assert.Equal(t, 200, info(phone, "Origin", phone.url))
	assert.Equal(t, 403, info(phone, "Host", "rebound.example.org"))
	assert.Equal(t, 403, info(phone, "Origin", "https://other.example.org"))
	assert.Equal(t, 401, info(phone, "Authorization", ""))
	assert.Equal(t, 401, info(phone, "Authorization", "Bearer "+local.token), "the desktop token is for this computer")
	assert.Equal(t, 401, info(phone, "Authorization", "Bearer "+tabletID+phone.token[len(phoneID):]))
	assert.Equal(t, 404, phone.status("POST", "/api/v1/peer/pair", `{"step": "knock"}`))
	outside := lan.plug("outside", newHeadless(t))
	ip(t, outside.namespace, "address flush dev eth0", "address add 203.0.113.7/32 dev eth0", "route add default dev eth0")
	ip(t, desk.namespace, "route add 203.0.113.7/32 dev eth0")
	assert.Equal(t, 403, info(&script{computer: outside.computer, url: phone.url, token: phone.token}))

	assert.Equal(t, encode([]string{"local-2", "Tablet " + hostile, "third"}), phone.send(t.Context(), "GET", devicesRoute, "").Get("devices.#.name").Raw)
	assert.Equal(t, 403, phone.status("DELETE", devicesRoute+"/"+tabletID, ""))
	assert.Equal(t, 404, phone.status("DELETE", devicesRoute+"/none", ""))
	assert.Equal(t, 204, phone.status("DELETE", devicesRoute+"/"+phoneID, ""))
	assert.Equal(t, 204, local.status("DELETE", devicesRoute+"/"+tabletID+"/", ""))
	assert.Equal(t, [3]int{401, 401, 200}, [3]int{info(phone), info(tablet), info(third)})
	desk.succeed("peer", "unpair", "third")
	assert.Equal(t, 401, third.status("DELETE", devicesRoute+"/"+thirdID, ""))

	assert.Equal(t, 410, local.status("POST", pairRoute, `{"code": "x", "deviceName": "a"}`))
	desk.succeed("server", "local")
	assert.Equal(t, 404, local.status("POST", pairRoute, `{"code": "x", "deviceName": "a"}`))
	assert.Equal(t, 0, info(third))
}

func anyoneGetsInOnlyWhileThePersonSaysSo(t *testing.T) {
	lan := newNetwork(t)
	desk, folder := lan.plug("desk", newHeadless(t)), t.TempDir()
	desk.succeed("server", "lan", "--gateway", "desk.example.org")
	desk.succeed("access", "--for", "local", "--shell", "--clipboard")
	assert.Contains(t, desk.fail("run", "--unauthenticated-lan"), "confirmed at a terminal")
	open := func(typed string) *process {
		bridge := desk.startInTerminal("run", "--unauthenticated-lan", "--unauthenticated-folder", folder, "--shell-auto-approve-minutes", "5")
		bridge.awaitText("To go ahead", 1)
		bridge.press(typed + "\n")
		return bridge
	}
	assert.Equal(t, 1, open("yes").wait())
	behindGateway := open("let anyone in")
	assert.Equal(t, 1, behindGateway.wait())
	behindGateway.awaitText("a gateway is set", 1)
	desk.succeed("server", "--gateway", "")

	bridge, anyone := open(" Let anyone in"), desk.visitor()
	bridge.awaitText(online, 1)
	assert.Equal(t, folder, anyone.ok("file.roots", nil).Get("0.path").Str)
	assert.Equal(t, "not_granted", anyone.code("shell.execute", object{"command": "true"}))
	assert.Equal(t, `["yolo-lan",false]`, anyone.send(t.Context(), "GET", "/api/v1/remote/status", "").Get("[mode,authenticationRequired]").Raw)
	assert.Equal(t, 403, anyone.status("GET", "/api/v1/info", "", "Host", "desk.example.org"))
	assert.Equal(t, 401, anyone.status("GET", "/api/v1/info", "", "Authorization", "Bearer wrong"))
	assert.Contains(t, desk.fail("access", "--for", "anyone", "--shell"), "no caller is named")

	// It was agreed for this network, and for this run.
	ip(t, desk.namespace, "address flush dev eth0", "address add "+lan.prefix+"99/24 dev eth0")
	desk.address = lan.prefix + "99"
	platformtest.Becomes(t, 401, func() int { return desk.visitor().status("GET", "/api/v1/info", "") })
	bridge.signal(syscall.SIGTERM)
	assert.NotContains(t, desk.run().printed(), "Anyone")
	assert.Equal(t, 401, desk.visitor().status("GET", "/api/v1/info", ""))
}
