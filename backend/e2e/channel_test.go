//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"maunium.net/go/mautrix/id"
)

func newSceneBehindGateway(t *testing.T) (*scene, *gateway) {
	t.Parallel()
	g := newGateway(t)
	c := newComputer(t)
	c.server = g.URL
	return c.withControl(), g
}

var inBody = object{"x": 300, "y": 500}

const clickInBody = "press 1 at 576,540"

func TestOnlyAuthenticMessagesFromThePinnedDeviceAreHeard(t *testing.T) {
	s := newScene(t)
	a := s.agent
	click := func() object { return a.command("click", a.aimed(inBody)) }

	stranger := newAgent(t)
	stranger.peer = a.peer
	stranger.send(commandType, click())
	stranger.deliver("m.room.encrypted", a.encrypt(a.payload(commandType, click())))
	a.deliver(commandType, click())
	for _, forged := range []object{
		{"sender": stranger.User},
		{"sender_device": "OTHER"},
		{"keys": object{"ed25519": stranger.signing}},
		{"recipient": stranger.User},
		{"recipient_keys": object{"ed25519": stranger.signing}},
	} {
		a.deliver("m.room.encrypted", a.encrypt(with(a.payload(commandType, click()), forged)))
	}
	a.deliver("m.room.encrypted", object{"algorithm": 7, "ciphertext": "none"})
	a.send("m.room_key", object{"session_key": "of no use"})

	a.ok("click", a.aimed(object{"x": 310, "y": 500}))
	platformtest.Becomes(t, []string{"press 1 at 595,540", "release 1 at 595,540"}, s.pad.Events)
}

func TestSessionThatTheBridgeCannotReadIsReplaced(t *testing.T) {
	s := newScene(t)
	a := s.agent
	a.ok("status", nil)
	// A session on a one-time key that the bridge does not have.
	broken, err := a.keys.NewOutboundSession(id.Curve25519(a.peer.identity), id.Curve25519(a.identity))
	require.NoError(t, err)
	a.sessions = append(a.sessions, broken)

	lost := a.start("status", nil)
	a.await("a new session", func(event gjson.Result) bool { return event.Get("type").Str == "m.dummy" })
	assert.Equal(t, "not_found", a.ok("request_status", object{"request_id": lost["request_id"]}).Get("state").Str)
}

func TestSessionThatTheCloudCannotReadIsReplaced(t *testing.T) {
	s := newScene(t)
	a := s.agent
	click := a.command("click", a.aimed(inBody))
	receipt := a.command("request_status", object{"request_id": click["request_id"]})
	first, second := a.encrypt(a.payload(commandType, click)), a.encrypt(a.payload(commandType, receipt))
	a.sessions = nil

	a.deliver("m.room.encrypted", first)
	platformtest.Eventually(t, "the unreadable reply", func() bool { a.sync(); return a.unread > 0 })
	a.deliver("m.room.encrypted", second)
	assert.True(t, a.response(receipt).Get("result.response.result.action_completed").Bool())

	a.sessions = nil // The cloud may also start one itself.
	a.send("m.dummy", object{})
	a.ok("status", nil)
}

func TestOneTimeKeysAreRefilled(t *testing.T) {
	s := newScene(t)
	a := s.agent
	for range 3 {
		for a.claimKey() != "" { //nolint:revive // Taking them is the work.
		}
		a.ok("status", nil)
		platformtest.Eventually(t, "new keys", func() bool { return a.claimKey() != "" })
		a.sessions = nil
		a.ok("status", nil)
	}
}

func TestCommandsAndRepliesOutlastAnOutage(t *testing.T) {
	s, g := newSceneBehindGateway(t)
	a := s.agent
	parameters := a.aimed(inBody)
	g.answer("/", http.StatusBadGateway)
	g.CloseClientConnections()
	s.bridge.awaitText("Offline, and trying again", 1)
	click := a.start("click", parameters)

	g.answer("/sendToDevice", http.StatusBadGateway)
	s.bridge.awaitText(online, 2)
	s.bridge.awaitText("mouse.click", 1)
	assert.Equal(t, 0, s.bridge.signal(syscall.SIGINT))
	g.set(nil)
	s.run()
	assert.True(t, a.response(click).Get("result.action_completed").Bool())
	assert.Equal(t, []string{clickInBody, "release 1 at 576,540"}, s.pad.Events())
}

func TestUploadsWaitOutRateLimitsAndAreReused(t *testing.T) {
	s, g := newSceneBehindGateway(t)
	a := s.agent
	var uploads, retryAfter atomic.Int32
	retryAfter.Store(150)
	g.set(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, "/media/") || uploads.Add(1) == 3 {
			return false
		}
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprintf(w, `{"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": %d}`, retryAfter.Load())
		return true
	})
	a.ok("keypress", a.aimed(object{"keys": []string{"end"}, "observation": "none", "settle_ms": 1000}))
	first := a.call("screenshot", object{"app": screen})
	a.picture(first)
	assert.Equal(t, first.Get("screenshot").Raw, a.call("screenshot", object{"app": screen}).Get("screenshot").Raw)
	assert.EqualValues(t, 3, uploads.Load())

	retryAfter.Store(600_000) // Longer than any command lives.
	typed := a.ok("type_text", a.aimed(object{"text": "changed"}))
	assert.Equal(t, "true failed", typed.Get("action_completed").Raw+" "+typed.Get("follow_up_screenshot").Str)
	assert.Contains(t, a.refused("screenshot", object{"app": screen}), "M_LIMIT_EXCEEDED")
}

func TestBridgeEndsWhenItsDeviceIsSignedOut(t *testing.T) {
	s := newScene(t)
	_, err := request(t.Context(), s.owner.Token, "POST", "/_matrix/client/v3/logout/all", object{})
	require.NoError(t, err)
	s.bridge.awaitText("was signed out", 1)
	assert.Equal(t, 1, s.bridge.wait())
	assert.Contains(t, s.fail("run"), "deskbridge login --replace")
}

func TestBridgeRefusesAControllerWhoseKeyHasChanged(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	a := c.pair("--allow-app", screen)
	impostor := newAgent(t)
	impostor.account = a.account
	impostor.api("POST", "/keys/upload", object{"device_keys": impostor.signed(object{
		"user_id": a.User, "device_id": a.Device, "algorithms": []string{},
		"keys": object{"ed25519:" + a.Device: impostor.signing, "curve25519:" + a.Device: impostor.identity},
	})})
	assert.Contains(t, c.fail("run"), "does not match")
}
