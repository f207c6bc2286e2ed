package journal

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func open(t *testing.T, path string) *DB {
	db, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	cipher, err := NewCipher(make([]byte, KeySize))
	require.NoError(t, err)
	db.Unlock(cipher)
	return db
}

func newDB(t *testing.T) *DB { return open(t, filepath.Join(t.TempDir(), "odd name?#%41.db")) }

func add(tx *Tx, number int) (CommandID, error) {
	return tx.AddCommand(Command{Origin: "o", RequestID: strconv.Itoa(number), Digest: []byte{1}, Body: []byte("request")})
}

func TestFailedTransactionLeavesNothingAndCallsNoOne(t *testing.T) {
	db := newDB(t)
	failure := errors.New("undone")
	require.ErrorIs(t, db.Write(func(tx *Tx) error {
		tx.AfterCommit(func() { t.Error("called after a rollback") })
		_, err := add(tx, 1)
		return errors.Join(err, failure)
	}), failure)
	require.NoError(t, db.Read(func(tx *Tx) error {
		_, found, err := tx.FindCommand("o", "1")
		assert.False(t, found)
		return err
	}))
}

func TestCommandStartsOnlyOnce(t *testing.T) {
	require.NoError(t, newDB(t).Write(func(tx *Tx) error {
		id, err := add(tx, 1)
		assert.NoError(t, tx.StartCommand(id))
		assert.Error(t, tx.StartCommand(id))
		return err
	}))
}

func TestOnlyCompletedCommandsMakeRoom(t *testing.T) {
	require.NoError(t, newDB(t).Write(func(tx *Tx) error {
		for number := range 2 * MaxCommands {
			id, err := add(tx, number)
			require.NoError(t, err)
			if number > 0 && number <= MaxCommands {
				require.NoError(t, tx.CompleteCommand(id, []byte("reply")))
			}
		}
		_, err := add(tx, -1)
		assert.ErrorIs(t, err, ErrFull)
		for number, want := range map[string]string{"0": "request", "1": "", strconv.Itoa(MaxCommands): "reply"} {
			command, _, err := tx.FindCommand("o", number)
			require.NoError(t, err)
			assert.Equal(t, want, string(command.Body), number)
		}
		return nil
	}))
}

func TestLeastRecentSequenceMarkGoesFirst(t *testing.T) {
	require.NoError(t, newDB(t).Write(func(tx *Tx) error {
		for number := range 2 * maxMarks {
			require.NoError(t, tx.SetSequenceMark("o", strconv.Itoa(number), 5))
			require.NoError(t, tx.SetSequenceMark("o", "busy", int64(number)))
		}
		for session, want := range map[string]int64{"busy": 2*maxMarks - 1, strconv.Itoa(maxMarks): -1, strconv.Itoa(maxMarks + 1): 5} {
			mark, err := tx.SequenceMark("o", session)
			require.NoError(t, err)
			assert.Equal(t, want, mark, session)
		}
		return nil
	}))
}

func TestAuditKeepsTheNewestEntries(t *testing.T) {
	db := newDB(t)
	require.NoError(t, db.Audit(AuditEntry{Action: "oldest"}))
	require.NoError(t, db.Write(func(tx *Tx) error {
		return tx.Exec("INSERT INTO audit VALUES (?, 0, '', '', 'old', '', '', 0)", MaxAuditEntries)
	}))
	require.NoError(t, db.Audit(AuditEntry{Action: "new'); DROP TABLE audit; --"}))
	entries, err := db.FindAudit(AuditFilter{Limit: 10})
	require.NoError(t, err)
	require.Len(t, entries, 2)
	assert.Equal(t, []string{"old", "new'); DROP TABLE audit; --"}, []string{entries[1].Action, entries[0].Action})
}

func TestAuditIsFilteredPagedAndSafeInASpreadsheet(t *testing.T) {
	db := newDB(t)
	for i := range 2*auditPage + 10 {
		entry := AuditEntry{Time: time.Now(), Caller: "one", Action: "mouse.click", Outcome: "completed"}
		if i%auditPage == 0 {
			entry = AuditEntry{Time: time.Now().Add(-time.Duration(i) * time.Second), Caller: "=Two;+cmd", Action: "file.read", Outcome: "failed"}
		}
		require.NoError(t, db.Audit(entry))
	}
	for filter, want := range map[AuditFilter][]int64{
		{Caller: " two"}: {4001, 2001, 1}, {Action: "FILE", Before: 4001}: {2001, 1}, {Outcome: "failed", Hours: 1}: {2001, 1},
		{Outcome: "fail"}: nil, {Caller: "%"}: nil, {Limit: 2}: {4010, 4009},
	} {
		entries, err := db.FindAudit(filter)
		require.NoError(t, err)
		var got []int64
		for _, entry := range entries {
			got = append(got, entry.ID)
		}
		assert.Equal(t, want, got, filter)
	}
	var file strings.Builder
	require.NoError(t, WriteAuditCSV(&file, []AuditEntry{{Caller: "=Two;+cmd"}}))
	assert.Contains(t, file.String(), ",'=Two;'+cmd,")
}

func TestSetupOfTheFirstSchemaOpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	first, err := migrations.ReadFile("migrations/0001.sql")
	require.NoError(t, err)
	old, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = old.Exec(string(first) + "INSERT INTO matrix_device VALUES (1, 'https://x', '@me:x', 'D', 'k', x'00', x'00', 1, 's'); PRAGMA user_version = 1")
	require.NoError(t, errors.Join(err, old.Close()))
	var user, headers string
	require.NoError(t, open(t, path).Read(func(tx *Tx) error {
		return tx.Get("SELECT user_id, headers_file FROM matrix_device").Scan(&user, &headers)
	}))
	assert.Equal(t, "@me:x", user+headers)
}

func TestDatabaseOfANewerVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	require.NoError(t, open(t, path).run("PRAGMA user_version = 999"))
	_, err := Open(path)
	assert.ErrorContains(t, err, "newer Deskbridge")
}

func TestEarlierCallersKeepTheirGrantsAndGetAKind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "earlier.db")
	earlier, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	for _, name := range []string{"0001", "0002"} {
		script, _ := migrations.ReadFile("migrations/" + name + ".sql")
		_, err = earlier.Exec(string(script))
		require.NoError(t, err)
	}
	_, err = earlier.Exec(`PRAGMA user_version = 2; INSERT INTO callers VALUES ('@a:x', 'D', 'K', '@me:x', 'agent', 'first'), ('', '', '', '', '', 'second')`)
	require.NoError(t, errors.Join(err, earlier.Close()))

	var callers string
	require.NoError(t, open(t, path).Read(func(tx *Tx) error {
		return tx.Get("SELECT group_concat(concat_ws(' ', kind, controller_key, agent, grant_json) ORDER BY rowid) FROM callers").Scan(&callers)
	}))
	assert.Equal(t, "mindroom K agent first,local   second", callers)
}

func TestBusyOriginsPushOutOnlyTheirOwnCommandsUntilAllAreTooMany(t *testing.T) {
	require.NoError(t, newDB(t).Write(func(tx *Tx) error {
		fill := func(origin string, count int) (quietIsKept bool) {
			for number := range count {
				id, err := tx.AddCommand(Command{Origin: origin, RequestID: strconv.Itoa(number), Digest: []byte{1}})
				require.NoError(t, errors.Join(err, tx.CompleteCommand(id, nil)))
			}
			_, found, err := tx.FindCommand("quiet", "0")
			require.NoError(t, err)
			return found
		}
		fill("quiet", 1)
		assert.True(t, fill("busy", MaxCommands+50))
		require.NoError(t, tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO commands (origin, request_id, caller, digest, state, body) SELECT i, '', '', x'', 'completed', x'' FROM n`, maxKept+MaxCommands-60))
		assert.False(t, fill("last", 20))
		return nil
	}))
}
