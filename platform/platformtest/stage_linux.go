package platformtest

import (
	"slices"
	"sync"
	"testing"

	"deskbridge/platform"

	"github.com/stretchr/testify/require"
)

// Stage is a driver under test, with a pad in front of it.
type Stage struct {
	*Session
	Desktop platform.Desktop
	Pad     *Pad

	mu     sync.Mutex
	person []platform.PersonEvent
}

// NewStage opens a pad in the session and starts to watch the person through the driver.
func NewStage(t testing.TB, session *Session, desktop platform.Desktop) *Stage {
	t.Helper()
	t.Cleanup(desktop.Close)
	s := &Stage{Session: session, Desktop: desktop, Pad: session.OpenPad()}
	require.NoError(t, desktop.WatchPerson(func(event platform.PersonEvent) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.person = append(s.person, event)
	}))
	return s
}

// TakePersonEvents returns what the driver has put down to the person since the last call.
func (s *Stage) TakePersonEvents() []platform.PersonEvent {
	require.NoError(s.t, s.Desktop.SyncPerson())
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.person
	s.person = nil
	return events
}

// Focused returns the window that has the focus.
func (s *Stage) Focused() platform.Window {
	windows, err := s.Desktop.Windows()
	require.NoError(s.t, err)
	index := slices.IndexFunc(windows, func(w platform.Window) bool { return w.Focused })
	require.GreaterOrEqual(s.t, index, 0, "no window has the focus")
	return windows[index]
}

// Type types all of the text, as the driver's contract prescribes.
func (s *Stage) Type(text string) {
	window := s.Focused().ID
	for rest := []rune(text); len(rest) > 0; {
		count, err := s.Desktop.Type(rest)
		require.NoError(s.t, err)
		require.NoError(s.t, s.Desktop.Drain(s.t.Context(), window))
		rest = rest[count:]
	}
	require.NoError(s.t, s.Desktop.Release())
}
