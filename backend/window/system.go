package window

import (
	"deskbridge/backend/host"
	"deskbridge/backend/startup"
	"deskbridge/platform"
)

// About describes this installation.
type About struct {
	Version      string `json:"version"`
	StopShortcut string `json:"stopShortcut"`
	StartAtLogin bool   `json:"startAtLogin"`
}

// About describes this installation.
func (w *Window) About() About {
	about := About{Version: host.Version(), StopShortcut: platform.StopShortcut, StartAtLogin: startup.Login.Installed()}
	if host.Limits().StopKeys != "" {
		about.StopShortcut = "Bind keys to: deskbridge stop"
	}
	return about
}

// Requirements tries what apps need of this system.
func (w *Window) Requirements() []platform.Requirement { return host.Requirements() }

// Limits says what this desktop never allows.
func (w *Window) Limits() []string { return host.Limits().Lasting() }

// AskFor opens the system's place for allowing a requirement.
func (w *Window) AskFor(name string) error {
	return w.do(func(h *host.Host) error { return h.AskFor(name) })
}

// SetStartAtLogin has Deskbridge start with the session, or no longer.
func (w *Window) SetStartAtLogin(on bool) error {
	return w.do(func(h *host.Host) error { return h.SetStartAtLogin(on) })
}

// Quit ends the bridge and the program.
func (w *Window) Quit() { w.frame.Quit() }
