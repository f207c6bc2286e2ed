package journal

import (
	"slices"
	"time"
)

// MaxAuditEntries is how many entries are kept.
const MaxAuditEntries = 100_000

// AuditEntry records one action. It never holds parameters, text or pixels.
type AuditEntry struct {
	Time       time.Time `json:"time" ts_type:"string"`
	Caller     string    `json:"caller"`
	Door       string    `json:"door"`
	Action     string    `json:"action"`
	Decision   string    `json:"decision"` // What allowed it, or the code of its refusal.
	Outcome    string    `json:"outcome"`
	DurationMs int64     `json:"durationMs"`
}

// Audit appends an entry.
func (db *DB) Audit(e AuditEntry) error {
	return db.WriteLazily(func(tx *Tx) error {
		err := tx.Exec("INSERT INTO audit (time_ms, caller, door, action, decision, outcome, duration_ms) VALUES (?, ?, ?, ?, ?, ?, ?)",
			e.Time.UnixMilli(), e.Caller, e.Door, e.Action, e.Decision, e.Outcome, e.DurationMs)
		if err != nil {
			return err
		}
		return tx.Exec("DELETE FROM audit WHERE id <= last_insert_rowid() - ?", MaxAuditEntries)
	})
}

// RecentAudit returns the newest entries, oldest first.
func (db *DB) RecentAudit(limit int) (entries []AuditEntry, err error) {
	scan := func(row Row, e *AuditEntry) error {
		var milliseconds int64
		err := row.Scan(&milliseconds, &e.Caller, &e.Door, &e.Action, &e.Decision, &e.Outcome, &e.DurationMs)
		e.Time = time.UnixMilli(milliseconds)
		return err
	}
	err = db.Read(func(tx *Tx) error {
		entries, err = Select(tx, scan, "SELECT time_ms, caller, door, action, decision, outcome, duration_ms FROM audit ORDER BY id DESC LIMIT ?", limit)
		return err
	})
	slices.Reverse(entries)
	return entries, err
}
