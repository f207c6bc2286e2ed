package matrix

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/http/httpguts"
	"maunium.net/go/mautrix/id"

	"github.com/stretchr/testify/require"
)

func FuzzNormalize(f *testing.F) {
	f.Add(" Example.org ")
	f.Add("a:443:443")
	f.Add("[fe80::1%25eth0]:443")
	f.Add("[::%25\x8c]")
	f.Add("HTTP://[::1]:80/a%20b//")
	f.Fuzz(func(t *testing.T, server string) {
		if once, err := Normalize(server); err == nil {
			twice, err := Normalize(once)
			require.NoError(t, err)
			require.Equal(t, once, twice)
		}
	})
}

func FuzzAccessToken(f *testing.F) {
	f.Add("e30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln")
	f.Add("A newer version is out\ne30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln")
	f.Add("Unable to find token. Run login. Then try again")
	f.Fuzz(func(t *testing.T, printed string) {
		if expiryOf(printed).After(time.Unix(0, 0)) {
			require.Equal(t, 2, strings.Count(printed, "."))
			require.True(t, httpguts.ValidHeaderFieldValue(printed), "it can be sent")
		}
	})
}

func FuzzEventIsTakenOnlyFromAPinnedDevice(f *testing.F) {
	f.Add([]byte(`{"type": "m.room.encrypted", "sender": "@a:b", "content": {"algorithm": "m.olm.v1.curve25519-aes-sha2",
		"sender_key": "theirs", "ciphertext": {"ours": {"type": 1, "body": "AwoK"}}}}`))
	pin := Pin{User: "@a:b", Device: "D"}
	c := &Channel{identity: "ours", peers: map[Pin]id.Curve25519{pin: "theirs", {User: "@unverified:b"}: ""}}
	f.Fuzz(func(t *testing.T, event []byte) {
		if from, key, _, ok := c.addressed(event); ok {
			var outer struct{ Sender id.UserID }
			require.NoError(t, json.Unmarshal(event, &outer))
			require.Equal(t, []any{pin, pin.User, id.Curve25519("theirs")}, []any{from, outer.Sender, key})
		}
	})
}
