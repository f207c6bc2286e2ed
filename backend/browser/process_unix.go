//go:build unix

package browser

import "syscall"

// detached keeps a program away from our terminal, and from its Ctrl+C.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
