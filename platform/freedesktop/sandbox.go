//go:build linux

package freedesktop

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Flatpak and Snap start each application in a control group that names it, and that it cannot leave.
var (
	flatpakScope = regexp.MustCompile(`(?m)/app-flatpak-(.+)-\d+\.scope$`)
	snapScope    = regexp.MustCompile(`(?m)/snap\.([a-z0-9_-]+)\.([A-Za-z0-9-]+?)(?:[-.][0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?(?:\.scope)?$`)
)

// SandboxOf returns the id of the sandboxed application that a process is part of, or "".
func SandboxOf(pid int) string {
	groups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid)) // A process that has ended is in none.
	return sandboxIn(string(groups))
}

func sandboxIn(groups string) string {
	if match := flatpakScope.FindStringSubmatch(groups); match != nil {
		return strings.ReplaceAll(match[1], `\x2d`, "-")
	}
	if match := snapScope.FindStringSubmatch(groups); match != nil {
		return match[1] + "_" + match[2]
	}
	return ""
}
