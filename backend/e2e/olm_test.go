//go:build linux

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"maunium.net/go/mautrix/crypto/canonicaljson"
	olmaccount "maunium.net/go/mautrix/crypto/goolm/account"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/id"
)

type object = map[string]any

// olmDevice is the agent's end of the Olm channel. It shares none of the bridge's code.
type olmDevice struct {
	account
	t                 testing.TB
	keys              *olmaccount.Account
	signing, identity string

	peer     struct{ user, device, signing, identity string }
	sessions []olm.Session // It sends on the last.
	since    string
	inbox    []gjson.Result // Decrypted events that no one has asked for yet.
	unread   int            // Events that no session could decrypt.
}

func newOlmDevice(t testing.TB) *olmDevice {
	keys, err := olmaccount.NewAccount()
	require.NoError(t, err)
	signing, identity, err := keys.IdentityKeys()
	require.NoError(t, err)
	d := &olmDevice{account: register(t, "agent"), t: t, keys: keys, signing: signing.String(), identity: identity.String()}
	require.NoError(t, keys.GenOneTimeKeys(20))
	unpublished, err := keys.OneTimeKeys()
	require.NoError(t, err)
	oneTimeKeys := object{}
	for name, key := range unpublished {
		oneTimeKeys["signed_curve25519:"+name] = d.signed(object{"key": key})
	}
	d.api("POST", "/keys/upload", object{"one_time_keys": oneTimeKeys, "device_keys": d.signed(object{
		"user_id": d.User, "device_id": d.Device, "algorithms": []id.Algorithm{id.AlgorithmOlmV1},
		"keys": object{"ed25519:" + d.Device: signing, "curve25519:" + d.Device: identity},
	})})
	return d
}

func (d *olmDevice) signed(value object) object {
	canonical, err := canonicaljson.Marshal(value)
	require.NoError(d.t, err)
	signature, err := d.keys.Sign(canonical)
	require.NoError(d.t, err)
	value["signatures"] = object{d.User: object{"ed25519:" + d.Device: string(signature)}}
	return value
}

func (d *olmDevice) api(method, path string, body any) gjson.Result {
	d.t.Helper()
	answer, err := request(d.t.Context(), d.Token, method, "/_matrix/client/v3"+path, body)
	require.NoError(d.t, err)
	return gjson.ParseBytes(answer)
}

// claimKey takes one of the peer's one-time keys, or returns "".
func (d *olmDevice) claimKey() string {
	claimed := d.api("POST", "/keys/claim", object{"one_time_keys": object{d.peer.user: object{d.peer.device: "signed_curve25519"}}})
	return claimed.Get("one_time_keys.*.*.*.key").String()
}

func (d *olmDevice) startSession() {
	session, err := d.keys.NewOutboundSession(id.Curve25519(d.peer.identity), id.Curve25519(d.claimKey()))
	require.NoError(d.t, err)
	d.sessions = append(d.sessions, session)
}

func (d *olmDevice) payload(kind string, content any) object {
	return object{
		"type": kind, "content": content, "sender": d.User, "sender_device": d.Device, "keys": object{"ed25519": d.signing},
		"recipient": d.peer.user, "recipient_keys": object{"ed25519": d.peer.signing},
	}
}

func (d *olmDevice) encrypt(payload object) object {
	if len(d.sessions) == 0 {
		d.startSession()
	}
	plain, err := json.Marshal(payload)
	require.NoError(d.t, err)
	kind, body, err := d.sessions[len(d.sessions)-1].Encrypt(plain)
	require.NoError(d.t, err)
	return object{
		"algorithm": id.AlgorithmOlmV1, "sender_key": d.identity,
		"ciphertext": object{d.peer.identity: object{"type": kind, "body": string(body)}},
	}
}

func (d *olmDevice) deliver(kind string, content any) {
	d.api("PUT", "/sendToDevice/"+kind+"/"+rand.Text(), object{"messages": object{d.peer.user: object{d.peer.device: content}}})
}

func (d *olmDevice) send(kind string, content any) {
	d.deliver("m.room.encrypted", d.encrypt(d.payload(kind, content)))
}

// await returns the first decrypted event that is wanted.
func (d *olmDevice) await(what string, wanted func(gjson.Result) bool) gjson.Result {
	d.t.Helper()
	for deadline := time.Now().Add(platformtest.Patience); ; d.sync() {
		if index := slices.IndexFunc(d.inbox, wanted); index >= 0 {
			found := d.inbox[index]
			d.inbox = slices.Delete(d.inbox, index, index+1)
			return found
		}
		require.True(d.t, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}

func (d *olmDevice) sync() { d.syncWithin(time.Second) }

func (d *olmDevice) syncWithin(wait time.Duration) {
	const eventLimit = 65_536
	batch := d.api("GET", fmt.Sprintf("/sync?timeout=%d&since=%s", wait.Milliseconds(), url.QueryEscape(d.since)), nil)
	d.since = batch.Get("next_batch").String()
	for _, event := range batch.Get("to_device.events").Array() {
		require.Equal(d.t, "m.room.encrypted", event.Get("type").String())
		require.LessOrEqual(d.t, len(event.Raw), eventLimit)
		message, sender := event.Get("content.ciphertext").Map()[d.identity], event.Get("content.sender_key").String()
		plain := d.decrypt(sender, id.OlmMsgType(message.Get("type").Int()), message.Get("body").String())
		switch {
		case !plain.Exists():
			d.unread++
		case sender != d.peer.identity: // Like the real cloud, lose the first event from an unknown device.
			d.lookUp(event.Get("sender").String(), plain.Get("sender_device").String())
		default:
			require.Equal(d.t, fmt.Sprint(d.peer.user, d.peer.signing, d.User, d.signing), fmt.Sprint(plain.Get("sender").Str,
				plain.Get("keys.ed25519").Str, plain.Get("recipient").Str, plain.Get("recipient_keys.ed25519").Str))
			d.inbox = append(d.inbox, plain)
		}
	}
}

func (d *olmDevice) decrypt(sender string, kind id.OlmMsgType, body string) gjson.Result {
	for _, session := range d.sessions {
		if plain, err := session.Decrypt(body, kind); err == nil {
			return gjson.ParseBytes(plain)
		}
	}
	session, err := d.keys.NewInboundSessionFrom(new(id.Curve25519(sender)), body)
	if kind != id.OlmMsgTypePreKey || err != nil {
		return gjson.Result{}
	}
	plain, err := session.Decrypt(body, kind)
	require.NoError(d.t, err)
	require.NoError(d.t, d.keys.RemoveOneTimeKeys(session))
	d.sessions = append(d.sessions, session)
	return gjson.ParseBytes(plain)
}

func (d *olmDevice) lookUp(user, device string) {
	keys := d.api("POST", "/keys/query", object{"device_keys": object{user: []string{}}}).Get("device_keys.*").Map()[device].Get("keys").Map()
	d.peer.user, d.peer.device = user, device
	d.peer.signing, d.peer.identity = keys["ed25519:"+device].Str, keys["curve25519:"+device].Str
}
