package host

import (
	"cmp"
	"errors"
	"math"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"
)

// Connection is the bridge's standing with its homeserver. One that has none is Online while it runs.
type Connection string

// The connections.
const (
	Off          Connection = "off"
	Connecting   Connection = "connecting"
	Online       Connection = "online"
	Reconnecting Connection = "reconnecting"
)

// Status is all that the person is shown.
type Status struct {
	Storage  string            `json:"storage"`
	KeyPlace settings.KeyPlace `json:"keyPlace"`
	Device   *matrix.Device    `json:"device,omitempty"`

	Connection Connection `json:"connection"`
	Problem    string     `json:"problem,omitempty"`   // Why Matrix is reconnecting, or has ended by itself.
	SignedOut  bool       `json:"signedOut,omitempty"` // The problem is that the device is gone.
	Holder     string     `json:"holder,omitempty"`    // Who runs the bridge.
	NoDesktop  string     `json:"noDesktop,omitempty"` // Why apps cannot be used.

	Server    ServerMode `json:"server"`
	ServerURL string     `json:"serverUrl,omitempty"` // While it listens.

	Stopped       bool           `json:"stopped"`
	EmergencyStop bool           `json:"emergencyStop"`
	Callers       []CallerStatus `json:"callers"`
	Card          *Card          `json:"card,omitempty"`
}

// CallerStatus is one caller, with the grant in force: the saved one unless the bridge runs.
type CallerStatus struct {
	ID           consent.CallerID `json:"id"`
	Name         string           `json:"name"`
	Local        bool             `json:"local"`
	Agent        string           `json:"agent"`
	Requester    string           `json:"requester"`
	Controller   matrix.Pin       `json:"controller"`
	NeedsPairing bool             `json:"needsPairing"` // It knows an earlier device of this computer.
	Grant        consent.Grant    `json:"grant"`

	ControlSeconds  int  `json:"controlSeconds"`  // Left of its lease.
	StandingSeconds int  `json:"standingSeconds"` // Left of its longest standing consent.
	InControl       bool `json:"inControl"`       // By either, or by an approved run.
	WantedControl   bool `json:"wantedControl"`

	AutoApproveSeconds      int       `json:"autoApproveSeconds"` // Zero when it is until stopped.
	AutoApproveUntilStopped bool      `json:"autoApproveUntilStopped"`
	Commands                []Command `json:"commands"`

	LastAction *journal.AuditEntry `json:"lastAction,omitempty"` // Since the bridge started.
}

// Status describes the saved setup, and the bridge if this process runs it.
func (h *Host) Status() (Status, error) {
	status := Status{Storage: h.store.Dir, Connection: Off, Callers: []CallerStatus{}}
	device, deviceErr := matrix.SavedDevice(h.store.DB)
	if deviceErr == nil {
		status.Device = &device
	} else if errors.Is(deviceErr, matrix.ErrNotSignedIn) {
		deviceErr = nil
	}
	place, keyErr := h.store.KeyPlace()
	mode, modeErr := serverMode.Get(h.store)
	status.KeyPlace, status.Server = place, cmp.Or(mode, ServerOff)

	h.mu.Lock()
	bridge, problem := h.bridge, h.problem
	h.mu.Unlock()
	var (
		callers []settings.Caller
		err     error
	)
	if bridge == nil {
		callers, err = h.store.Callers()
	} else {
		callers = bridge.admitted()
	}
	for _, c := range callers {
		paired, pairedErr := matrix.Paired(h.store.DB, c.Controller)
		err = cmp.Or(err, pairedErr)
		status.Callers = append(status.Callers, CallerStatus{
			ID: idOf(c), Name: nameOf(c), Local: c.IsLocal(), Agent: c.Agent, Requester: c.Requester, Controller: c.Controller,
			NeedsPairing: !c.IsLocal() && !paired, Grant: c.Grant, Commands: []Command{},
		})
	}
	if bridge != nil {
		problem = bridge.describe(&status)
	}
	status.Problem, status.SignedOut = text(problem), errors.Is(problem, matrix.ErrSignedOut)
	return status, errors.Join(deviceErr, keyErr, modeErr, err)
}

// describe adds what is in force, and returns what is wrong with Matrix.
func (b *Bridge) describe(status *Status) error {
	view := b.authority.View()
	status.Holder, status.Card = b.host.name(), b.Card()
	status.Stopped, status.EmergencyStop = view.Paused, view.Latched
	for i := range status.Callers {
		c := &status.Callers[i]
		standing := view.Caller(c.ID)
		c.Grant, c.WantedControl, c.InControl = consent.Change{}.Apply(standing.Grant), standing.WantedControl, standing.InControl
		c.ControlSeconds, c.StandingSeconds = seconds(standing.LeaseLeft), seconds(standing.StandingLeft)
		if c.AutoApproveUntilStopped = standing.UntilStopped; !standing.UntilStopped {
			c.AutoApproveSeconds = seconds(standing.AutoApproveLeft)
		}
		if c.Commands = b.commandsOf(c.ID); len(c.Grant.Apps) > 0 {
			status.NoDesktop = text(b.parts.NoDesktop)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, c := range status.Callers {
		if entry, ok := b.last[c.Name]; ok {
			status.Callers[i].LastAction = &entry
		}
	}
	if status.Connection = b.connection; b.server != nil {
		status.ServerURL = b.server.BaseURL
	}
	return b.fault
}

// seconds rounds up, so that zero means over.
func seconds(left time.Duration) int {
	return int(math.Ceil(left.Seconds()))
}

func text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
