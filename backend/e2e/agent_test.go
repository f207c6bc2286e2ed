//go:build linux

package e2e

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"maunium.net/go/mautrix/crypto/attachment"
)

const (
	commandType = "io.mindroom.desktop.command.v2"
	pairingCode = "-Qw3_rTy5uIo7pAs9dFg1hJk2lZx4cVb" // A real one can start with a dash.
	requester   = "@owner:localhost"
	agentName   = "computer"
	screen      = "primary-screen"
)

// agent speaks MindRoom's desktop protocol.
type agent struct {
	*olmDevice
	session  string
	sequence int
}

func newAgent(t testing.TB) *agent {
	return &agent{olmDevice: newOlmDevice(t), session: rand.Text()}
}

func (a *agent) controllerFlags() []string {
	return []string{"--controller-user-id", a.User, "--controller-device-id", a.Device, "--controller-ed25519", a.signing}
}

// setupReply is the chat's answer to "!desktop setup".
func (a *agent) setupReply(server, user string) string {
	block, err := json.MarshalIndent(object{
		"v": 1, "kind": "mindroom_desktop_setup", "homeserver": server, "user_id": user, "code": pairingCode,
		"controller_user_id": a.User, "controller_device_id": a.Device, "controller_ed25519": a.signing,
		"requester_id": requester, "agent_name": agentName, "cloudflare_access": false,
	}, "", "  ")
	require.NoError(a.t, err)
	return "**Desktop setup**\n\nPaste this into the app:\n\n```json\n" + string(block) + "\n```\n\nThen confirm here."
}

// accept acknowledges a claim of the code, and returns the line that the person must be given.
func (a *agent) accept() string {
	a.t.Helper()
	claim := a.await("the claim", func(event gjson.Result) bool { return event.Get("type").Str == "io.mindroom.desktop.pairing_claim.v1" })
	require.JSONEq(a.t, `{"v": 2, "token": "`+pairingCode+`"}`, claim.Get("content").Raw)
	verification := fmt.Sprintf("%.8X", sha256.Sum256([]byte(pairingCode+"\x00"+a.peer.signing)))
	a.send("io.mindroom.desktop.pairing_accepted.v1", object{"v": 2, "verification": verification})
	return "!desktop confirm " + pairingCode + " " + verification
}

func (a *agent) command(action string, parameters object) object {
	a.sequence++
	now := time.Now().UnixMilli()
	return object{
		"v": 2, "request_id": rand.Text(), "session_id": a.session, "sequence": a.sequence, "issued_at_ms": now, "expires_at_ms": now + 120_000,
		"action": action, "requester_id": requester, "agent_name": agentName, "parameters": with(parameters, nil),
	}
}

// with returns a copy of base with other members.
func with(base, changes object) object {
	merged := object{}
	maps.Copy(merged, base)
	maps.Copy(merged, changes)
	return merged
}

// start sends a command without waiting.
func (a *agent) start(action string, parameters object) object {
	command := a.command(action, parameters)
	a.send(commandType, command)
	return command
}

// response waits for the answer to a command, and checks what the cloud checks of every answer.
func (a *agent) response(command object) gjson.Result {
	a.t.Helper()
	response := a.await(fmt.Sprint("the response to ", command["action"]), func(event gjson.Result) bool {
		return event.Get("type").Str == "io.mindroom.desktop.response.v2" && event.Get("content.request_id").Str == command["request_id"]
	}).Get("content")
	require.LessOrEqual(a.t, len(response.Raw), 42_000)
	require.Equal(a.t, "2", response.Get("v").Raw)
	require.Equal(a.t, command["session_id"], response.Get("session_id").Str)
	require.True(a.t, response.Get("result").IsObject(), response.Raw)
	require.Equal(a.t, response.Get("ok").Bool(), !response.Get("error").Exists(), response.Raw)
	return response
}

func (a *agent) exchange(command object) gjson.Result {
	a.t.Helper()
	a.send(commandType, command)
	return a.response(command)
}

func (a *agent) call(action string, parameters object) gjson.Result {
	a.t.Helper()
	return a.exchange(a.command(action, parameters))
}

// ok returns the result of an action that must complete.
func (a *agent) ok(action string, parameters object) gjson.Result {
	a.t.Helper()
	response := a.call(action, parameters)
	require.True(a.t, response.Get("ok").Bool() && !response.Get("result.action_outcome").Exists(), response.Raw)
	return response.Get("result")
}

// refused returns the error of an action that must fail with nothing done.
func (a *agent) refused(action string, parameters object) string {
	a.t.Helper()
	response := a.call(action, parameters)
	require.False(a.t, response.Get("ok").Bool(), response.Raw)
	return response.Get("error").Str
}

// aimed adds a fresh state of the screen to the parameters.
func (a *agent) aimed(parameters object) object {
	a.t.Helper()
	state := a.ok("get_app_state", object{"app": screen, "observation": "tree"}).Get("state.state_id").Str
	return with(parameters, object{"app": screen, "state_id": state})
}

func (a *agent) download(media gjson.Result) []byte {
	a.t.Helper()
	require.True(a.t, media.IsObject(), "there is no attachment")
	data, err := request(a.t.Context(), a.Token, "GET", "/_matrix/client/v1/media/download/"+strings.TrimPrefix(media.Get("url").Str, "mxc://"), nil)
	require.NoError(a.t, err)
	var file attachment.EncryptedFile
	require.NoError(a.t, json.Unmarshal([]byte(media.Raw), &file))
	require.NoError(a.t, file.DecryptInPlace(data))
	require.Len(a.t, data, int(media.Get("size").Int()))
	return data
}

func (a *agent) picture(response gjson.Result) image.Image {
	a.t.Helper()
	picture, err := jpeg.Decode(bytes.NewReader(a.download(response.Get("screenshot"))))
	require.NoError(a.t, err)
	return picture
}
