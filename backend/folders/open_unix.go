//go:build unix

package folders

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

// at calls fn with the directory's descriptor, which cannot be closed meanwhile.
func at(dir *os.File, fn func(descriptor int) error) error {
	raw, err := dir.SyscallConn()
	if err != nil {
		return err
	}
	var inner error
	err = raw.Control(func(descriptor uintptr) { inner = fn(int(descriptor)) })
	return cmp.Or(err, inner)
}

// openChild opens one name in a directory, never through a link and never blocking.
func openChild(dir *os.File, name string, wantDir bool) (child *os.File, err error) {
	flags, wanted, wrongKind := unix.O_NONBLOCK|unix.O_NOCTTY, uint32(unix.S_IFREG), errNotFile
	if wantDir {
		flags, wanted, wrongKind = unix.O_DIRECTORY, unix.S_IFDIR, errNotDir
	}
	err = at(dir, func(parent int) error {
		// Merely opening a device can do something, so look first. The flags hold if it is swapped.
		var stat unix.Stat_t
		if err := unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		switch uint32(stat.Mode) & unix.S_IFMT { //nolint:unconvert,nolintlint // It has 16 bits on macOS.
		case wanted:
		case unix.S_IFLNK:
			return errLink
		default:
			return wrongKind
		}
		descriptor, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC|flags, 0)
		if err == nil {
			child = os.NewFile(uintptr(descriptor), name)
		}
		return err
	})
	return child, err
}

func hasChild(dir *os.File, name string) bool {
	return at(dir, func(parent int) error { return unix.Fstatat(parent, name, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW) }) == nil
}
