//go:build unix

package userfile

import (
	"fmt"
	"os"
	"syscall"
)

// MakePrivate keeps other users out of a folder.
func MakePrivate(dir string) error { return os.Chmod(dir, 0o700) }

// CheckPrivate returns an ExposedError if another user can reach the file or folder.
func CheckPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return ExposedError{fmt.Errorf("%s belongs to another user; run Deskbridge as that user, or choose another path", path)}
	}
	if info.Mode().Perm()&0o077 != 0 {
		return ExposedError{fmt.Errorf("%s is open to other users (mode %04o); make it private with: chmod go-rwx %q", path, info.Mode().Perm(), path)}
	}
	return nil
}
