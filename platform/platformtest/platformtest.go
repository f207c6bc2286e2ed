// Package platformtest gives tests a real desktop.
package platformtest

import (
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for something that should happen at once. It allows for a busy
// machine and the race detector, and so measures nothing.
const Patience = 30 * time.Second

// Eventually waits until the condition holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}

// Becomes waits until get returns want, and otherwise fails the test with the difference.
func Becomes[T any](t testing.TB, want T, get func() T) {
	t.Helper()
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline) && !reflect.DeepEqual(want, get()); {
		time.Sleep(5 * time.Millisecond)
	}
	require.Equal(t, want, get())
}

// ShortTempDir is like t.TempDir, with a path short enough to hold Unix sockets.
func ShortTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "db") //nolint:usetesting // t.TempDir's path has the test's name in it.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
