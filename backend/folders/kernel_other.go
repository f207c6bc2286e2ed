//go:build !linux

package folders

import "os"

func madeByKernel(*os.File) bool { return false }
