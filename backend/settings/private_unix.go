//go:build unix

package settings

import (
	"fmt"
	"os"
	"syscall"
)

func checkPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return exposedError{fmt.Errorf("%s belongs to another user; run Deskbridge as that user, or choose another --storage-path", path)}
	}
	if info.Mode().Perm()&0o077 != 0 {
		return exposedError{fmt.Errorf("%s is open to other users (mode %04o); make it private with: chmod go-rwx %q", path, info.Mode().Perm(), path)}
	}
	return nil
}
