// Package settings keeps what the person has set up: the storage folder, the key that protects it,
// and the paired callers with their grants. Start with [Open].
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"deskbridge/backend/journal"
	"deskbridge/backend/userfile"
)

// DatabaseFile is in every storage folder, and so marks one.
const DatabaseFile = "deskbridge.db"

const keyFile = "store.key"

// Store is an open storage folder.
type Store struct {
	Dir string
	DB  *journal.DB

	unlocking sync.Mutex
	cipher    atomic.Pointer[journal.Cipher] // Once it is unlocked.
}

// Locate returns the absolute path of the storage folder: the one given, else the one that
// DESKBRIDGE_STORAGE_PATH names, else the system's place for this user.
func Locate(given string) (string, error) {
	if dir := cmp.Or(given, os.Getenv("DESKBRIDGE_STORAGE_PATH")); dir != "" {
		return userfile.Absolute(dir)
	}
	var (
		base string
		err  error
	)
	// Not the roaming or configuration folders, which people sync: two computers must not share a device.
	switch runtime.GOOS {
	case "windows":
		base, err = os.UserCacheDir()
	case "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = userfile.Absolute(cmp.Or(os.Getenv("XDG_DATA_HOME"), "~/.local/share"))
	}
	if err != nil {
		return "", fmt.Errorf("there is no default storage folder (%w); pass --storage-path", err)
	}
	return filepath.Join(base, "deskbridge"), nil
}

// Open opens the storage folder that Locate returned, and creates it if need be. It refuses one
// that other users can reach.
func Open(dir string) (*Store, error) {
	if err := prepare(dir); err != nil {
		return nil, explain(dir, err)
	}
	db, err := journal.Open(filepath.Join(dir, DatabaseFile))
	if err != nil {
		return nil, explain(dir, err)
	}
	return &Store{Dir: dir, DB: db}, nil
}

func prepare(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) == 0 { // It may have been made by hand, or have inherited its access list.
		if err := userfile.MakePrivate(dir); err != nil {
			return err
		}
	}
	for _, name := range []string{".", DatabaseFile, DatabaseFile + "-wal", keyFile} {
		if err := userfile.CheckPrivate(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func explain(dir string, err error) error {
	if _, ok := errors.AsType[userfile.ExposedError](err); ok {
		return err
	}
	return fmt.Errorf("cannot use the storage folder %s: %w; repair it, or choose another with --storage-path", dir, err)
}

// Close closes the database.
func (s *Store) Close() error { return s.DB.Close() }
