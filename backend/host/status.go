package host

import (
	"errors"
	"math"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
)

// Connection is the bridge's standing with its homeserver.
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
	Problem    string     `json:"problem,omitempty"`   // Why it is reconnecting, or has ended by itself.
	SignedOut  bool       `json:"signedOut,omitempty"` // The problem is that the device is gone.
	Holder     string     `json:"holder,omitempty"`    // Who runs the bridge.
	NoDesktop  string     `json:"noDesktop,omitempty"` // Why apps cannot be used.

	Stopped       bool                `json:"stopped"`
	EmergencyStop bool                `json:"emergencyStop"`
	Callers       []CallerStatus      `json:"callers"`
	Card          *Card               `json:"card,omitempty"`
	LastAction    *journal.AuditEntry `json:"lastAction,omitempty"`
}

// CallerStatus is one caller, with the grant in force: the saved one unless the bridge runs.
type CallerStatus struct {
	ID             consent.CallerID `json:"id"`
	Name           string           `json:"name"`
	Agent          string           `json:"agent"`
	Requester      string           `json:"requester"`
	Controller     matrix.Pin       `json:"controller"`
	Grant          consent.Grant    `json:"grant"`
	ControlSeconds int              `json:"controlSeconds"` // Left of its lease.
	WantedControl  bool             `json:"wantedControl"`

	AutoApproveSeconds      int       `json:"autoApproveSeconds"` // Zero when it is until stopped.
	AutoApproveUntilStopped bool      `json:"autoApproveUntilStopped"`
	Commands                []Command `json:"commands"`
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
	status.KeyPlace = place

	h.mu.Lock()
	bridge, problem := h.bridge, h.problem
	h.mu.Unlock()
	if bridge != nil {
		bridge.describe(&status)
		return status, errors.Join(deviceErr, keyErr)
	}
	status.Problem, status.SignedOut = text(problem), errors.Is(problem, matrix.ErrSignedOut)
	callers, err := h.store.Callers()
	for _, c := range callers {
		status.Callers = append(status.Callers, describeCaller(c))
	}
	return status, errors.Join(deviceErr, keyErr, err)
}

func (b *Bridge) describe(status *Status) {
	view := b.authority.View()
	status.Holder, status.Card = b.host.name(), b.Card()
	status.Stopped, status.EmergencyStop = view.Paused, view.Latched
	for _, c := range b.callers {
		described := describeCaller(c)
		standing := view.Caller(described.ID)
		described.Grant, described.WantedControl = standing.Grant, standing.WantedControl
		described.ControlSeconds = seconds(standing.LeaseLeft)
		if described.AutoApproveUntilStopped = standing.UntilStopped; !standing.UntilStopped {
			described.AutoApproveSeconds = seconds(standing.AutoApproveLeft)
		}
		described.Commands = b.commandsOf(described.ID)
		if len(standing.Grant.Apps) > 0 {
			status.NoDesktop = text(b.noDesktop)
		}
		status.Callers = append(status.Callers, described)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	status.Connection, status.Problem, status.LastAction = b.connection, text(b.fault), b.last
}

func describeCaller(c settings.Caller) CallerStatus {
	return CallerStatus{
		ID: idOf(c), Name: mindroom.CallerName(c.Requester, c.Agent), Agent: c.Agent, Requester: c.Requester,
		Controller: c.Controller, Grant: c.Grant, Commands: []Command{},
	}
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
