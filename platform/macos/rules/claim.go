package rules

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"deskbridge/platform"

	"github.com/gofrs/flock"
)

// Claim locks a file, which the system unlocks however this process ends, and names the holder beside it.
func Claim(path, holder string) (release func(), err error) {
	lock, note := flock.New(path), path+".holder"
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("claim the session: %w", err)
	}
	if !locked {
		other, _ := os.ReadFile(note) // The holder may not have written it yet.
		return nil, &platform.ClaimedError{Holder: cmp.Or(string(other), "another Deskbridge")}
	}
	if err := os.WriteFile(note, []byte(holder), 0o600); err != nil {
		return nil, errors.Join(fmt.Errorf("claim the session: %w", err), lock.Unlock())
	}
	return func() { _, _ = os.Remove(note), lock.Unlock() }, nil
}
