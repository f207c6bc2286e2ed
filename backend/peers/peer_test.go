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
	releases atomic.Int32
	early    atomic.Int32 // Commands that came before any release.
}

func (f *flaky) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/api/v1/commands" {
		if f.commands.Add(1); f.releases.Load() == 0 {
			f.early.Add(1)
		}
	}
	wait := map[bool]time.Duration{true: beatInterval}[r.URL.Query().Has("seen")]
	if !f.up.Load() {
		wait = time.Minute
	}
	if action.Sleep(r.Context(), wait); !f.up.Load() || r.Context().Err() != nil {
		return nil, errors.New("no route")
	}
	if r.URL.Path == releasePath {
		f.releases.Add(1)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"ok": true}`))}, nil
}

func watchFlaky(t *testing.T) (*flaky, *Directory, agentapi.Peer) {
	computer := &flaky{}
	computer.up.Store(true)
	d := NewDirectory(Options{Reach: func(Computer) http.RoundTripper { return computer }, Changed: func() {}, Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(d.Close)
	d.Add(mini)
	p, err := d.Find(" MINI ")
	require.NoError(t, err)
	synctest.Wait()
	return computer, d, p
}

func TestPeerIsOfflineAfterTwoSilentMinutesAndThenFailsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		computer, _, p := watchFlaky(t)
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

func TestStopReachesAPeerOnceItAnswersAgain(t *testing.T) {
	for name, then := range map[string]func(*testing.T, agentapi.Peer){
		"WithAHeartbeat": func(*testing.T, agentapi.Peer) { time.Sleep(beatLimit + beatInterval) },
		"BeforeACall": func(t *testing.T, p agentapi.Peer) {
			assert.True(t, p.Call(t.Context(), agentapi.Call{Name: "mouse.click"}, nil).OK)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				computer, d, p := watchFlaky(t)
				computer.up.Store(false)
				d.Release()
				time.Sleep(2 * haltLimit)
				refusal := p.Call(t.Context(), agentapi.Call{Name: "mouse.click"}, nil).Error
				assert.Equal(t, []any{action.Unavailable, false}, []any{refusal.Code, refusal.Partial})

				computer.up.Store(true)
				then(t, p)
				assert.Equal(t, [2]int32{1, 0}, [2]int32{computer.releases.Load(), computer.early.Load()})
			})
		})
	}
}
