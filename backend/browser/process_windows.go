package browser

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps a program from opening a console window.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
