package journal

import (
	"errors"

	"deskbridge/backend/action"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// diskFullError has words for the person, and wraps those for a caller.
type diskFullError struct{}

func (diskFullError) Error() string {
	return "the disk that holds the storage folder is full; free some space"
}

func (diskFullError) Unwrap() error {
	return action.Errorf(action.Unavailable, "The disk that holds Deskbridge's storage folder is full, so nothing was done. The person at the computer can free some space.")
}

func explainFull(err error) error {
	// The second is a failure to grow the log's index.
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && (failure.Code() == sqlite3.SQLITE_FULL || failure.Code() == sqlite3.SQLITE_IOERR_SHMSIZE) {
		return diskFullError{}
	}
	return err
}

// Complete is CompleteCommand for a door that has nothing to store with the reply. A reply that
// cannot be stored still counts while the program runs, and is stored with the next command.
func (db *DB) Complete(id CommandID, reply []byte) error {
	err := db.WriteLazily(func(tx *Tx) error { return tx.CompleteCommand(id, reply) })
	if err != nil {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.unstored[id] = reply
	}
	return err
}

// storeReplies bounds what Complete keeps: no command is added until all of that has been stored.
func (tx *Tx) storeReplies() error {
	for id, reply := range tx.db.unstored {
		if err := tx.CompleteCommand(id, reply); err != nil {
			return err
		}
		tx.AfterCommit(func() {
			tx.db.mu.Lock()
			defer tx.db.mu.Unlock()
			delete(tx.db.unstored, id)
		})
	}
	return nil
}
