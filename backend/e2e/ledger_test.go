//go:build linux

package e2e

import (
	"context"
	"crypto/rand"
	"database/sql"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// outcome is what a caller was told of a command's effect.
type outcome string

const (
	wasDone    outcome = "done"
	wasNotDone outcome = "not done"
	mayBeDone  outcome = "unknown"
)

// ledger orders commands that each add their own id to a file, and holds that file against the replies.
type ledger struct {
	*computer
	agent *agent

	mu      sync.Mutex
	ordered int
	told    map[string]outcome
}

// newLedger lets both a MindRoom agent and local programs ask for the shell.
func (c *computer) newLedger() *ledger {
	l := &ledger{computer: c, agent: c.pair(), told: map[string]outcome{}}
	c.succeed("server", "local")
	c.succeed("access", "--shell")
	c.succeed("access", "--for", "local", "--shell")
	return l
}

func effectOf(id string) object { return shell("echo " + id + " >> effects") }

// order returns the id of a new command.
func (l *ledger) order() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ordered++
	return rand.Text()
}

func (l *ledger) note(id string, told outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier, repeated := l.told[id]; repeated {
		assert.Equal(l.t, earlier, told, "%s has two outcomes", id)
	}
	l.told[id] = told
}

func (l *ledger) unanswered() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ordered - len(l.told)
}

// sendOverMatrix sends a new command, once.
func (l *ledger) sendOverMatrix() object {
	id := l.order()
	command := with(l.agent.command("run_shell", effectOf(id)), object{"request_id": id})
	l.agent.send(commandType, command)
	return command
}

// collect notes the replies that have come over Matrix.
func (l *ledger) collect() {
	l.agent.syncWithin(20 * time.Millisecond)
	for _, event := range l.agent.inbox {
		switch reply := event.Get("content"); {
		case event.Get("type").Str == "m.dummy":
		case !reply.Get("ok").Bool():
			l.note(reply.Get("request_id").Str, wasNotDone)
		default:
			l.note(reply.Get("request_id").Str, outcomeBy(reply.Get("result.exit_code")))
		}
	}
	l.agent.inbox = nil
}

func outcomeBy(exitCode gjson.Result) outcome {
	if exitCode.Raw == "0" {
		return wasDone
	}
	return mayBeDone
}

// sendOverREST sends a command under its id, and reports whether a whole reply came.
func (l *ledger) sendOverREST(ctx context.Context, s *script, id string) bool {
	reply := s.send(ctx, "POST", "/api/v1/commands", encode(object{"name": "shell.execute", "args": effectOf(id)}), "Idempotency-Key", id)
	switch {
	case !gjson.Valid(reply.Raw):
		return false
	case reply.Get("ok").Bool() || reply.Get("error.partial").Bool():
		l.note(id, outcomeBy(reply.Get("data.exitCode")))
	default:
		l.note(id, wasNotDone)
	}
	return true
}

// awaitReplies returns once no more than so many commands lack one.
func (l *ledger) awaitReplies(left int) {
	l.t.Helper()
	for before := l.unanswered(); before > left; before = l.unanswered() {
		platformtest.Eventually(l.t, "another reply", func() bool { l.collect(); return l.unanswered() < before })
	}
}

// balance checks that each command had an outcome, and the effect that it says. It counts the outcomes.
func (l *ledger) balance() map[outcome]int {
	l.t.Helper()
	l.awaitReplies(0)
	effects, counts := map[string]int{}, map[outcome]int{}
	for id := range strings.FieldsSeq(l.readFile("effects")) {
		effects[id]++
	}
	for id, told := range l.told {
		counts[told]++
		assert.Contains(l.t, map[outcome][]int{wasDone: {1}, wasNotDone: {0}, mayBeDone: {0, 1}}[told], effects[id], "the effects of %s, which is %s", id, told)
	}
	l.t.Logf("%d commands: %v", l.ordered, counts)
	return counts
}

// query returns the one value that a statement gives on the database.
func (c *computer) query(statement string) (value string) {
	c.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(c.storage, "deskbridge.db")+"?_pragma=busy_timeout(5000)")
	require.NoError(c.t, err)
	defer db.Close()
	require.NoError(c.t, db.QueryRow(statement).Scan(&value))
	return value
}

// checkStore wants a sound database with nothing left to do in it.
func (c *computer) checkStore() {
	c.t.Helper()
	platformtest.Becomes(c.t, "0 unfinished, 0 unsent", func() string {
		return c.query("SELECT (SELECT count(*) FROM commands WHERE state != 'completed') || ' unfinished, ' || (SELECT count(*) FROM matrix_outbox) || ' unsent'")
	})
	assert.Equal(c.t, "ok", c.query("PRAGMA integrity_check"))
}
