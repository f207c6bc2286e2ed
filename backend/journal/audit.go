package journal

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxAuditEntries is how many entries are kept.
const MaxAuditEntries = 100_000

// AuditEntry records one action. It never holds parameters, text or pixels.
type AuditEntry struct {
	ID         int64     `json:"id"`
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

// AuditFilter chooses entries. Its zero parts choose all.
type AuditFilter struct {
	Caller  string `json:"caller"`  // A part of the name, in any case.
	Action  string `json:"action"`  // Likewise.
	Outcome string `json:"outcome"` // Exact.
	Hours   int    `json:"hours"`   // How far back.
	Before  int64  `json:"before"`  // Only entries with a lower ID.
	Limit   int    `json:"limit"`   // The newest so many.
}

// auditPage bounds how long a search keeps the database from commands.
const auditPage = 2000

// FindAudit returns the entries that pass a filter, newest first.
func (db *DB) FindAudit(filter AuditFilter) ([]AuditEntry, error) {
	scan := func(row Row, e *AuditEntry) error {
		var milliseconds int64
		err := row.Scan(&e.ID, &milliseconds, &e.Caller, &e.Door, &e.Action, &e.Decision, &e.Outcome, &e.DurationMs)
		e.Time = time.UnixMilli(milliseconds)
		return err
	}
	var first, last int64
	since := int64(math.MinInt64)
	if filter.Hours > 0 {
		since = time.Now().Add(-time.Duration(filter.Hours) * time.Hour).UnixMilli()
	}
	err := db.Read(func(tx *Tx) error {
		return tx.Get("SELECT coalesce((SELECT min(id) FROM audit), 1), coalesce((SELECT max(id) FROM audit), 0)").Scan(&first, &last)
	})
	if filter.Before > 0 {
		last = min(last, filter.Before-1)
	}
	entries, limit := []AuditEntry{}, cmp.Or(filter.Limit, MaxAuditEntries)
	for ; err == nil && last >= first && len(entries) < limit; last -= auditPage {
		err = db.Read(func(tx *Tx) error {
			page, err := Select(tx, scan, `SELECT id, time_ms, caller, door, action, decision, outcome, duration_ms FROM audit
				WHERE id BETWEEN ?1 AND ?2 AND time_ms >= ?3 AND instr(lower(caller), lower(?4)) AND instr(lower(action), lower(?5)) AND ?6 IN ('', outcome)
				ORDER BY id DESC LIMIT ?7`,
				last-auditPage+1, last, since, strings.TrimSpace(filter.Caller), strings.TrimSpace(filter.Action), filter.Outcome, limit-len(entries))
			entries = append(entries, page...)
			return err
		})
	}
	return entries, err
}

// WriteAuditCSV writes entries for a spreadsheet, which takes none of their text for a formula.
func WriteAuditCSV(to io.Writer, entries []AuditEntry) error {
	rows := [][]string{{"time", "caller", "door", "action", "decision", "outcome", "duration_ms"}}
	for _, e := range entries {
		row := []string{e.Time.Format(time.RFC3339), e.Caller, e.Door, e.Action, e.Decision, e.Outcome, strconv.FormatInt(e.DurationMs, 10)}
		for i, cell := range row {
			row[i] = formulaStart.ReplaceAllString(cell, "$1'$2")
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(to).WriteAll(rows)
}

// formulaStart also looks after a semicolon, where some locales begin a new cell.
var formulaStart = regexp.MustCompile(`(^|;)(\s*[-=+@])`)
