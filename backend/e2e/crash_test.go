//go:build linux

package e2e

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"deskbridge/backend/e2e/soak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// crashes keeps commands coming through both doors of a bridge that keeps being killed.
type crashes struct {
	*ledger
	random  *rand.Rand
	waiting chan string // The keys that REST has not answered.
}

// callers is how many programs use REST at once.
const callers = 2

// keepCalling sends the waiting keys until ctx ends. A key that gets no reply waits again.
func (c *crashes) keepCalling(ctx context.Context) {
	s := &script{computer: c.computer}
	for ; s.token == "" && ctx.Err() == nil; time.Sleep(time.Millisecond) {
		saved, _ := os.ReadFile(filepath.Join(c.storage, "agent-server.json"))
		s.url, s.token = gjson.GetBytes(saved, "baseUrl").Str, gjson.GetBytes(saved, "token").Str
	}
	for ctx.Err() == nil {
		select {
		case id := <-c.waiting:
			if !c.sendOverREST(ctx, s, id) {
				c.waiting <- id
				return
			}
		case <-ctx.Done():
		}
	}
}

// live starts the bridge, and kills it when until returns.
func (c *crashes) live(until func()) {
	_ = os.Remove(filepath.Join(c.storage, "agent-server.json")) // Its port is no longer the bridge's.
	bridge := c.start(append([]string{"run", "--log-level", "WARNING"}, unasked...)...)
	ctx, cancel := context.WithCancel(c.t.Context())
	var calling sync.WaitGroup
	defer calling.Wait()
	defer cancel()
	for range callers {
		calling.Go(func() { c.keepCalling(ctx) })
	}
	until()
	require.Equal(c.t, -1, bridge.signal(syscall.SIGKILL), "it had ended by itself")
}

func (c *crashes) sleepUpTo(limit time.Duration) {
	time.Sleep(time.Duration(c.random.Int64N(int64(limit))))
}

// The process is frozen, and so both of its clocks run on. Consent's and the engine's tests move them apart.
func TestCommandThatExpiresWhileTheBridgeSleepsIsNotRun(t *testing.T) {
	t.Parallel()
	l := newHeadless(t).newLedger()
	bridge := l.run(unasked...)
	require.NoError(t, bridge.Process.Signal(syscall.SIGSTOP))
	id, expiry := l.order(), time.Now().Add(500*time.Millisecond)
	l.agent.send(commandType, with(l.agent.command("run_shell", effectOf(id)), object{
		"request_id": id, "issued_at_ms": expiry.Add(-time.Minute).UnixMilli(), "expires_at_ms": expiry.UnixMilli(),
	}))
	l.sendOverMatrix()
	time.Sleep(time.Until(expiry))
	require.NoError(t, bridge.Process.Signal(syscall.SIGCONT))
	assert.Equal(t, map[outcome]int{wasDone: 1, wasNotDone: 1}, l.balance())
}

func TestKillsAtRandomPointsRepeatNothingAndLoseNothing(t *testing.T) {
	t.Parallel()
	const perDoor = 10 // Commands for each kill.
	kills := soak.Size(8, 500)
	c := &crashes{ledger: newHeadless(t).newLedger(), random: soak.Random(t), waiting: make(chan string, 2*kills*perDoor)}
	for range kills {
		early := c.random.IntN(5) == 0
		c.live(func() {
			if early { // While it opens its store, or answers for the last life.
				c.sleepUpTo(100 * time.Millisecond)
				return
			}
			for range perDoor {
				id := c.order()
				c.waiting <- id
				if command := c.sendOverMatrix(); c.random.IntN(perDoor) == 0 { // Callers also repeat what is answered, or under way.
					c.agent.send(commandType, command)
					c.waiting <- id
				}
			}
			c.awaitReplies(c.random.IntN(c.unanswered() + 1))
			c.sleepUpTo(10 * time.Millisecond)
		})
		for i := 0; early && i < perDoor; i++ { // These find it dead.
			c.waiting <- c.order()
			c.sendOverMatrix()
		}
	}
	c.live(func() {
		counts := c.balance()
		assert.Positive(t, counts[wasDone])
		assert.Positive(t, counts[mayBeDone], "no kill met a command")
		assert.Equal(t, "after\n", c.agent.ok("run_shell", shell("echo after")).Get("output").Str)
		c.checkStore()
	})
	assert.Len(t, c.agent.sessions, 1, "a crash is no reason for a new Olm session")
}
