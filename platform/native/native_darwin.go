package native

import (
	"deskbridge/platform"
	"deskbridge/platform/macos"
)

// Launcher returns the installed applications.
func Launcher() platform.Launcher { return macos.Launcher{} }

// Open connects to the graphical session, once both permissions have been given.
func Open() (platform.Session, error) { return macos.Open() }

// Requirements tries the Accessibility and Screen Recording permissions.
func Requirements() []platform.Requirement {
	return []platform.Requirement{try(macos.Accessibility), try(macos.ScreenRecording)}
}

func try(permission macos.Permission) platform.Requirement {
	return platform.Requirement{Name: permission.Name, Purpose: permission.Purpose, Problem: problem(permission.Check()), CanAsk: true}
}

// Ask prompts for the requirement of that name, and opens its page in System Settings.
func Ask(name string) error { return macos.Ask(name) }
