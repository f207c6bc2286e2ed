package remote

import (
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWaitDoublesForEachAddressAndIsForgotten(t *testing.T) {
	attempts, now, address := throttle{last: map[netip.Addr]attempt{}}, time.Now(), netip.MustParseAddr("10.0.0.1")
	var waits []time.Duration
	for range 8 {
		require.Zero(t, attempts.admit(address, now))
		waits = append(waits, attempts.admit(address, now)/time.Millisecond)
		now = now.Add(attempts.admit(address, now))
	}
	assert.Equal(t, []time.Duration{500, 1000, 2000, 4000, 8000, 16000, 30000, 30000}, waits)

	now = now.Add(forgetAfter)
	for range maxAddresses {
		require.Zero(t, attempts.admit(address, now))
		require.Equal(t, firstWait, attempts.admit(address, now))
		address = address.Next()
	}
	assert.Positive(t, attempts.admit(address, now), "a new address does not push an old one out")
}

func TestCodeExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		invitation := Invite(5*time.Minute, nil)
		time.Sleep(5*time.Minute - time.Second)
		assert.True(t, invitation.Open())
		time.Sleep(time.Second)
		assert.False(t, invitation.Open())
	})
}

func FuzzPairRequest(f *testing.F) {
	f.Add(`{"code": "c", "deviceName": " Phone ", "stayLoggedIn": true}`)
	f.Add(`{"code": "c", "deviceName": "\u001b"}`)
	_, token, digest := NewToken()
	f.Fuzz(func(t *testing.T, body string) {
		if asked, ok := parsePairRequest([]byte(body)); ok {
			require.NotEmpty(t, asked.DeviceName)
			require.False(t, strings.ContainsFunc(asked.DeviceName, unicode.IsControl))
		}
		id, _, _ := strings.Cut(token, ".")
		for _, guess := range []string{body, id + "." + body} {
			_, known := Tokens{id: digest}.Holder(guess)
			require.False(t, known)
		}
	})
}
