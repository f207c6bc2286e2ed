package window

import (
	"encoding/base64"
	"fmt"

	"deskbridge/backend/host"
	"deskbridge/backend/journal"
)

// Activities lists the newest runs.
func (w *Window) Activities() ([]host.Activity, error) {
	return ask(w, func(h *host.Host) ([]host.Activity, error) { return h.Activities(), nil })
}

// ActivitySteps returns a run's steps.
func (w *Window) ActivitySteps(id int) ([]host.Step, error) {
	return ask(w, func(h *host.Host) ([]host.Step, error) { return h.ActivitySteps(id) })
}

// ActivityPicture returns the picture that a run's caller got, as a data URL, which nothing caches on the disk.
func (w *Window) ActivityPicture(id int) (string, error) {
	return ask(w, func(h *host.Host) (string, error) {
		return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(h.ActivityPicture(id)), nil
	})
}

// ClearActivity forgets the runs that have ended.
func (w *Window) ClearActivity() error {
	return w.do(func(h *host.Host) error { h.ClearActivity(); return nil })
}

// Audit returns entries of the audit log, newest first.
func (w *Window) Audit(filter journal.AuditFilter) ([]journal.AuditEntry, error) {
	return ask(w, func(h *host.Host) ([]journal.AuditEntry, error) { return h.Audit(filter) })
}

// ExportAudit lets the person pick a file for all the entries that pass a filter, and says what it wrote.
func (w *Window) ExportAudit(filter journal.AuditFilter) (string, error) {
	path, err := w.frame.PickNewFile("Export as CSV or JSON", "deskbridge-audit.csv")
	if err != nil || path == "" {
		return "", err
	}
	filter.Limit, filter.Before = 0, 0
	count, err := ask(w, func(h *host.Host) (int, error) { return h.ExportAudit(filter, path) })
	return fmt.Sprintf("Wrote %d entries to %s.", count, path), err
}
