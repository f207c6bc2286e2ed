package host

import (
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
)

// Progress is how far the person has come in connecting an agent, so that they can go on later.
type Progress struct {
	Step    string          `json:"step"` // The window's name for it; empty when nothing is under way.
	Local   bool            `json:"local"`
	Setup   *mindroom.Setup `json:"setup,omitempty"`
	Confirm string          `json:"confirm,omitempty"`
}

// It holds the pairing code.
var progress = settings.Preference[Progress]{Name: "progress", Secret: true}

// Progress returns what was last saved.
func (h *Host) Progress() (Progress, error) { return progress.Get(h.store) }

// SaveProgress saves how far the person has come.
func (h *Host) SaveProgress(p Progress) error {
	if p.Step == "" {
		return progress.Clear(h.store)
	}
	return progress.Set(h.store, p)
}
