//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/e2e/soak"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
)

// badServer does to each request one of the things that homeservers and their proxies do.
type badServer struct {
	mu     sync.Mutex
	random *rand.Rand
	seen   []json.RawMessage // Events that it has delivered.
	faults []int             // What is left of this round of them.
}

func (b *badServer) intercept(w http.ResponseWriter, r *http.Request) bool {
	b.mu.Lock()
	if len(b.faults) == 0 {
		b.faults = b.random.Perm(20)
	}
	fault := b.faults[0]
	b.faults = b.faults[1:]
	b.mu.Unlock()
	switch fault {
	case 0:
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
	case 1: // A proxy forgets the route while the server behind it restarts.
		http.NotFound(w, r)
	case 2:
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 120}`)
	case 3: // It is carried out, and the answer is cut off.
		answer, _ := forward(r)
		w.Header().Set("Content-Length", fmt.Sprint(len(answer)))
		_, _ = w.Write(answer[:len(answer)/2])
	case 4:
		time.Sleep(200 * time.Millisecond)
		return false
	default:
		return strings.HasSuffix(r.URL.Path, "/sync") && b.jumble(w, r)
	}
	return true
}

func forward(r *http.Request) ([]byte, error) {
	var body any
	if sent, _ := io.ReadAll(r.Body); len(sent) > 0 {
		body = json.RawMessage(sent)
	}
	return request(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Method, r.URL.RequestURI(), body)
}

// jumble answers a sync with one earlier event too, and with two events changing places.
func (b *badServer) jumble(w http.ResponseWriter, r *http.Request) bool {
	var batch struct {
		Next     string          `json:"next_batch"`
		Counts   json.RawMessage `json:"device_one_time_keys_count,omitempty"`
		ToDevice struct {
			Events []json.RawMessage `json:"events"`
		} `json:"to_device"`
	}
	if answer, err := forward(r); err != nil || json.Unmarshal(answer, &batch) != nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if events := batch.ToDevice.Events; len(events) > 0 {
		b.seen = append(b.seen[max(0, len(b.seen)-100):], events...)
		events = append(events, b.seen[b.random.IntN(len(b.seen))])
		i := b.random.IntN(len(events) - 1)
		events[i], events[i+1] = events[i+1], events[i]
		batch.ToDevice.Events = events
	}
	fmt.Fprint(w, encode(batch))
	return true
}

func newLedgerBehindGateway(t *testing.T) (*ledger, *gateway) {
	t.Parallel()
	g, c := newGateway(t), newHeadless(t)
	c.server = g.URL
	return c.newLedger(), g
}

func TestHomeserverThatFailsDelaysLimitsReordersAndRepeats(t *testing.T) {
	l, g := newLedgerBehindGateway(t)
	l.run(unasked...)
	g.set((&badServer{random: soak.Random(t)}).intercept)
	for range soak.Size(6, 200) {
		for range 5 {
			l.sendOverMatrix()
		}
		l.awaitReplies(2)
	}
	counts := l.balance()
	assert.Positive(t, counts[wasDone])
	assert.Zero(t, counts[mayBeDone])
	l.checkStore()
	assert.Len(t, l.agent.sessions, 1, "a repeat is no reason for a new Olm session")
}

func TestHomeserverThatHangsHoldsUpNeitherLocalCallersNorStop(t *testing.T) {
	l, g := newLedgerBehindGateway(t)
	s := (&script{computer: l.computer, bridge: l.run(unasked...)}).discover()
	var held atomic.Bool
	g.set(func(_ http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, "/sendToDevice/") {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then is the client's leaving noticed.
		held.Store(true)
		<-r.Context().Done()
		return true
	})
	l.sendOverMatrix()
	platformtest.Eventually(t, "the reply to be held", held.Load)
	assert.True(t, l.sendOverREST(t.Context(), s, l.order()))
	assert.Equal(t, 0, s.bridge.signal(syscall.SIGINT))

	g.set(nil)
	l.run()
	assert.Equal(t, map[outcome]int{wasDone: 2}, l.balance())
}

func TestProxyThatHasLostItsRouteIsWaitedFor(t *testing.T) {
	l, g := newLedgerBehindGateway(t)
	bridge := l.run(unasked...)
	var refused atomic.Int32
	g.set(func(w http.ResponseWriter, r *http.Request) bool {
		if refused.Add(1) > 2 {
			return false
		}
		http.NotFound(w, r)
		return true
	})
	g.CloseClientConnections()
	bridge.awaitText("Offline, and trying again", 1)
	l.sendOverMatrix()
	assert.Equal(t, map[outcome]int{wasDone: 1}, l.balance())
}

func TestHomeserverThatNoLongerKnowsTheSyncPosition(t *testing.T) {
	l, g := newLedgerBehindGateway(t)
	l.run(unasked...)
	l.agent.ok("status", nil)
	var startedOver atomic.Bool
	g.set(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/sync") || startedOver.Load() {
			return false
		}
		if !r.URL.Query().Has("since") {
			startedOver.Store(true)
			return false
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"errcode": "M_UNKNOWN", "error": "Invalid stream token"}`)
		return true
	})
	g.CloseClientConnections()
	l.sendOverMatrix()
	assert.Equal(t, map[outcome]int{wasDone: 1}, l.balance())
	assert.True(t, startedOver.Load())
}
