package peers

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// flaky is a computer that answers, or lets each request run out of time.
type flaky struct {
	up       atomic.Bool
	commands atomic.Int32
}

func (f *flaky) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/api/v1/commands" {
		f.commands.Add(1)
	}
	wait := map[bool]time.Duration{true: beatInterval}[r.URL.Query().Has("seen")]
	if !f.up.Load() {
		wait = time.Minute
	}
	if action.Sleep(r.Context(), wait); !f.up.Load() || r.Context().Err() != nil {
		return nil, errors.New("no route")
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"ok": true}`))}, nil
}

func TestPeerIsOfflineAfterTwoSilentMinutesAndThenFailsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		computer := &flaky{}
		computer.up.Store(true)
		d := NewDirectory(Options{Reach: func(Computer) http.RoundTripper { return computer }, Changed: func() {}, Log: slog.Default()})
		defer d.Close()
		d.Add(mini)
		p, err := d.Find(" MINI ")
		require.NoError(t, err)
		stateAfter := func(wait time.Duration) agentapi.PeerState {
			time.Sleep(wait)
			synctest.Wait()
			return p.Info().State
		}
		assert.Equal(t, agentapi.Online, stateAfter(10*time.Minute+2*time.Second)) // Just after a heartbeat.

		computer.up.Store(false)
		assert.Equal(t, agentapi.Connecting, stateAfter(OfflineAfter-5*time.Second))
		assert.Equal(t, agentapi.Offline, stateAfter(5*time.Second))
		asked := time.Now()
		refusal := p.Call(t.Context(), agentapi.Call{Name: "system.info"}, nil).Error
		assert.Equal(t, []any{action.Unavailable, false, time.Duration(0), int32(0)}, []any{refusal.Code, refusal.Partial, time.Since(asked), computer.commands.Load()})

		computer.up.Store(true)
		assert.Equal(t, agentapi.Online, stateAfter(beatLimit+beatInterval))
		assert.True(t, p.Call(t.Context(), agentapi.Call{Name: "system.info"}, nil).OK)
	})
}
