package host

import (
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBridgeThatDropsARequestHasEndedOnlyIfItListensNoMore(t *testing.T) {
	ask := func(ends bool) (Status, error) {
		h, err := Open(Options{Storage: t.TempDir(), Log: slog.Default()})
		require.NoError(t, err)
		defer h.Close()
		listener, err := (&Bridge{host: h}).openSocket()
		require.NoError(t, err)
		defer listener.Close()
		require.NoError(t, h.noteHolder(listener.Addr().String()))
		go func() {
			conn, err := listener.Accept()
			if !assert.NoError(t, err) {
				return
			}
			defer conn.Close()
			if assert.NoError(t, json.NewDecoder(conn).Decode(new(request))) && ends {
				_ = listener.Close()
			}
		}()
		return h.StatusAnywhere()
	}
	status, err := ask(true)
	require.NoError(t, err)
	assert.Equal(t, Off, status.Connection)

	_, err = ask(false)
	assert.ErrorContains(t, err, "did not answer")
}
