package journal

import (
	"database/sql"
	"errors"
	"slices"
)

// Limits of the journal. Past them the oldest completed commands and the least recent marks go.
const (
	MaxCommands = 1024             // Of one origin, so that a busy caller does not push out another's; and of those that are unfinished.
	maxKept     = 16 * MaxCommands // Of all.
	maxMarks    = 128
)

// State is how far a command has come.
type State string

// A command passes through these in order.
const (
	Queued    State = "queued"
	Started   State = "started" // It may have had its effect, so it is never started again.
	Completed State = "completed"
)

// CommandID identifies a journaled command.
type CommandID int64

// Command is a request that was admitted.
type Command struct {
	ID        CommandID
	Origin    string
	RequestID string
	Caller    string
	Digest    []byte // Tells a repeat from another request under the same id.
	State     State
	Body      []byte // The request, and once Completed the reply.
}

const commandColumns = "id, origin, request_id, caller, digest, state, body"

func (tx *Tx) scanCommand(row Row, c *Command) error {
	err := row.Scan(&c.ID, &c.Origin, &c.RequestID, &c.Caller, &c.Digest, &c.State, &c.Body)
	if err == nil {
		c.Body, err = tx.Cipher().Open(c.Body)
	}
	if reply, answered := tx.db.unstored[c.ID]; answered {
		c.State, c.Body = Completed, reply
	}
	return err
}

// FindCommand returns the command with that request id, if it is still kept.
func (tx *Tx) FindCommand(origin, requestID string) (c Command, found bool, err error) {
	err = tx.scanCommand(tx.Get("SELECT "+commandColumns+" FROM commands WHERE origin = ? AND request_id = ?", origin, requestID), &c)
	if errors.Is(err, sql.ErrNoRows) {
		return Command{}, false, nil
	}
	return c, err == nil, err
}

// UnfinishedCommands lists the commands that have no reply, of the origins with a prefix, oldest first.
func (tx *Tx) UnfinishedCommands(prefix string) ([]Command, error) {
	commands, err := Select(tx, tx.scanCommand, "SELECT "+commandColumns+" FROM commands WHERE state != 'completed' AND instr(origin, ?) = 1 ORDER BY id", prefix)
	return slices.DeleteFunc(commands, func(c Command) bool { return c.State == Completed }), err
}

// ForgetCommands removes a caller's completed commands.
func (tx *Tx) ForgetCommands(caller string) error {
	return tx.Exec("DELETE FROM commands WHERE caller = ? AND state = 'completed'", caller)
}

// ErrFull means that nothing more can be taken until work in progress has ended.
var ErrFull = errors.New("the journal is full")

// AddCommand stores a command as Queued, or returns ErrFull.
func (tx *Tx) AddCommand(c Command) (CommandID, error) {
	if err := tx.storeReplies(); err != nil {
		return 0, err
	}
	var unfinished int
	if err := tx.Get("SELECT count(*) FROM commands WHERE state != 'completed'").Scan(&unfinished); err != nil {
		return 0, err
	}
	if unfinished >= MaxCommands {
		return 0, ErrFull
	}
	err := tx.Get("INSERT INTO commands (origin, request_id, caller, digest, state, body) VALUES (?, ?, ?, ?, 'queued', ?) RETURNING id",
		c.Origin, c.RequestID, c.Caller, c.Digest, tx.Cipher().Seal(c.Body)).Scan(&c.ID)
	if err != nil {
		return 0, err
	}
	err = tx.Exec(`DELETE FROM commands WHERE origin = ?1 AND state = 'completed'
		AND id <= (SELECT id FROM commands WHERE origin = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`, c.Origin, MaxCommands)
	if err != nil || c.ID%MaxCommands != 0 { // It takes many origins to pass the other limit, so that is seldom looked at.
		return c.ID, err
	}
	return c.ID, tx.Exec("DELETE FROM commands WHERE state = 'completed' AND id <= (SELECT id FROM commands ORDER BY id DESC LIMIT 1 OFFSET ?)", maxKept)
}

// StartCommand marks a Queued command as Started, and fails for any other.
func (tx *Tx) StartCommand(id CommandID) error {
	err := tx.Get("UPDATE commands SET state = 'started' WHERE id = ? AND state = 'queued' RETURNING id", id).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return errors.New("the command was started before")
	}
	return err
}

// CompleteCommand puts a command's reply in place of its request.
func (tx *Tx) CompleteCommand(id CommandID, reply []byte) error {
	return tx.Exec("UPDATE commands SET state = 'completed', body = ? WHERE id = ?", tx.Cipher().Seal(reply), id)
}

// SequenceMark returns the highest sequence number admitted in a session, or -1.
func (tx *Tx) SequenceMark(origin, session string) (sequence int64, err error) {
	err = tx.Get("SELECT coalesce(max(sequence), -1) FROM sequence_marks WHERE origin = ? AND session = ?", origin, session).Scan(&sequence)
	return sequence, err
}

// SetSequenceMark records a session's highest sequence number.
func (tx *Tx) SetSequenceMark(origin, session string, sequence int64) error {
	if err := tx.Exec("REPLACE INTO sequence_marks (origin, session, sequence) VALUES (?, ?, ?)", origin, session, sequence); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM sequence_marks WHERE id <= (SELECT id FROM sequence_marks ORDER BY id DESC LIMIT 1 OFFSET ?)", maxMarks)
}
