package engine

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/browser"
	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/shell"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	shell.RunKeeper()
	os.Exit(m.Run())
}

func TestRunThatExpiredWhileTheComputerSleptGoesNoFurther(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv("HOME", dir) // So that no profile of the developer's runs.
	db, err := journal.Open(filepath.Join(dir, "db"))
	require.NoError(t, err)
	defer db.Close()
	var slept time.Duration
	authority := consent.New(func() consent.Instant { return consent.Instant{Wall: time.Now().Round(0).Add(slept)} }, func() {})
	authority.Admit(consent.Caller{ID: "one", Grant: consent.Grant{Shell: true}})
	require.NoError(t, authority.AutoApprove("one", consent.UntilStopped))
	parts := Capabilities{Shell: shell.New(func() {}), Browser: browser.New(browser.Options{})}
	defer parts.Shell.Close()
	e := New(authority, db, slog.Default(), parts, Observers{Audited: func(journal.AuditEntry) {}})
	defer e.Close()

	write := func(name string) action.Step {
		step, err := action.Written{Action: "shell.execute", Params: action.Object{"command": []byte(`"echo > ` + name + `"`)}}.Parse()
		require.NoError(t, err)
		return step.Edited(func(params any) { params.(*action.Execute).Dir = dir })
	}
	report := <-e.Submit(t.Context(), Run{
		Caller: "one", Steps: []action.Step{write("before"), write("after")}, Deadline: time.Now().Round(0).Add(2 * time.Minute),
		Progress: func(step int) { slept = time.Duration(step) * time.Hour },
	})
	assert.FileExists(t, filepath.Join(dir, "before"))
	assert.NoFileExists(t, filepath.Join(dir, "after"))
	assert.Equal(t, action.NotExecuted, report.Steps[1].Status)
	assert.Equal(t, action.TimedOut, report.Steps[1].Err.Code)
}
