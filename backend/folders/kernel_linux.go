package folders

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// madeByKernel reports whether a file only poses as a regular one. Such files show the memory and
// environment of processes, this one included, and reading some blocks or uses them up.
func madeByKernel(file *os.File) bool {
	var system unix.Statfs_t
	err := at(file, func(descriptor int) error { return unix.Fstatfs(descriptor, &system) })
	return err != nil || slices.Contains([]uint32{unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC}, uint32(system.Type))
}
