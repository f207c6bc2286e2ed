package rules

import (
	"cmp"
	"fmt"
	"regexp"
)

// Permission is one of the system's privacy settings.
type Permission struct {
	Name, Purpose string
	service       string // As tccutil calls it.
}

// The permissions that the driver needs.
var (
	Accessibility   = Permission{"Accessibility", "To operate apps, read their buttons and fields, and notice your own input.", "Accessibility"}
	ScreenRecording = Permission{"Screen Recording", "To see apps.", "ScreenCapture"}
)

// Pane returns the address of its page in System Settings.
func (p Permission) Pane() string {
	return "x-apple.systempreferences:com.apple.preference.security?Privacy_" + p.service
}

// Start is how this process came to run. macOS charges a permission to the app that started it.
type Start struct {
	ByLaunchd  bool   // As an app or a service, rather than from a shell.
	Bundle     string // Of this program.
	Executable string
	Getenv     func(string) string
	NameOf     func(bundle string) string
}

// bundleID keeps what comes from the environment from adding to a command that the person will paste.
var bundleID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*$`)

func (s Start) holder() (name, bundle string) {
	switch inherited := s.Getenv("__CFBundleIdentifier"); {
	case s.ByLaunchd && s.Bundle == OwnBundle:
		return "Deskbridge", OwnBundle
	case s.ByLaunchd:
		return s.Executable, ""
	case bundleID.MatchString(inherited):
		return cmp.Or(s.NameOf(inherited), inherited), inherited
	}
	return "your terminal app", ""
}

// Problem says who needs a permission that is missing, and what to do.
func (p Permission) Problem(start Start) string {
	name, bundle := start.holder()
	text := fmt.Sprintf("%s is not allowed. ", p.Name)
	if !start.ByLaunchd {
		text += fmt.Sprintf("Deskbridge was started from %s, so that program holds the permission, for all that runs in it. ", name)
	}
	text += fmt.Sprintf("Turn on %[1]s in System Settings > Privacy & Security > %[2]s, then quit %[1]s and reopen it.", name, p.Name)
	if !start.ByLaunchd && start.Getenv("TMUX") != "" {
		text += " End the tmux server too (tmux kill-server): it keeps the permissions that it started with."
	}
	if bundle == "" {
		return text + " If it is on already, the entry is stale: remove it from the list and add it again."
	}
	return text + fmt.Sprintf(" If it is on already, the entry is from before an update: run `tccutil reset %s %s` and allow it again.", p.service, bundle)
}
