package host

import (
	"cmp"
	"errors"
	"math"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/peers"
	"deskbridge/backend/settings"
	"deskbridge/backend/visible"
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
	NotShared  string     `json:"notShared,omitempty"` // What the desktop's own dialog has not allowed.
	Limits     []string   `json:"limits,omitempty"`    // What this desktop never allows.

	Server    ServerMode `json:"server"`
	ServerURL string     `json:"serverUrl,omitempty"` // While it listens.

	Network Network             `json:"network"`
	LAN     *LAN                `json:"lan,omitempty"` // While it is served.
	Peers   []agentapi.PeerInfo `json:"peers"`         // The computers that this one may use.

	Stopped       bool           `json:"stopped"`
	EmergencyStop bool           `json:"emergencyStop"`
	Callers       []CallerStatus `json:"callers"`
	Card          *Card          `json:"card,omitempty"`
}

// CallerStatus is one caller, with the grant in force: the saved one unless the bridge runs.
type CallerStatus struct {
	ID           consent.CallerID `json:"id"`
	Name         string           `json:"name"`
	Kind         settings.Kind    `json:"kind"`
	Agent        string           `json:"agent"`
	Requester    string           `json:"requester"`
	Controller   matrix.Pin       `json:"controller"`
	NeedsPairing bool             `json:"needsPairing"` // It knows an earlier device of this computer.
	Grant        consent.Grant    `json:"grant"`

	// Of a peer or a device.
	OwnName     string `json:"ownName,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Delegate    bool   `json:"delegate,omitempty"`
	Online      bool   `json:"online,omitempty"`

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
	status := Status{Storage: h.store.Dir, Connection: Off, Callers: []CallerStatus{}, Network: h.network(), Peers: []agentapi.PeerInfo{}}
	device, deviceErr := matrix.SavedDevice(h.store.DB)
	if deviceErr == nil {
		status.Device = &device
	} else if errors.Is(deviceErr, matrix.ErrNotSignedIn) {
		deviceErr = nil
	}
	place, keyErr := h.store.KeyPlace()
	mode, modeErr := h.mode()
	status.KeyPlace, status.Server = place, mode

	h.mu.Lock()
	bridge, problem := h.bridge, h.problem
	h.mu.Unlock()
	var (
		callers []settings.Caller
		err     error
	)
	if bridge == nil {
		callers, err = h.store.Callers()
		for _, computer := range h.savedPeers() {
			status.Peers = append(status.Peers, computer.Info())
		}
	} else {
		callers, status.Peers = bridge.admitted(), bridge.peers.List()
	}
	for _, c := range callers {
		paired, pairedErr := matrix.Paired(h.store.DB, c.Controller)
		err = cmp.Or(err, pairedErr)
		described := describeCaller(c)
		described.NeedsPairing = c.Kind == settings.MindRoom && !paired
		status.Callers = append(status.Callers, described)
	}
	if bridge != nil {
		problem = bridge.describe(&status)
	}
	status.Problem, status.SignedOut = text(problem), errors.Is(problem, matrix.ErrSignedOut)
	return status, errors.Join(deviceErr, keyErr, modeErr, err)
}

func describeCaller(c settings.Caller) CallerStatus {
	return CallerStatus{
		ID: idOf(c), Name: nameOf(c), Kind: c.Kind, Agent: c.Agent, Requester: c.Requester, Controller: c.Controller, Grant: c.Grant, Commands: []Command{},
		OwnName: visible.Escape(c.Name), Fingerprint: map[settings.Kind]string{settings.Peer: peers.Fingerprint(c.Key)}[c.Kind], Delegate: c.Delegate,
	}
}

// describe adds what is in force, and returns what is wrong with Matrix.
func (b *Bridge) describe(status *Status) error {
	view := b.authority.View()
	status.Holder, status.Card, status.LAN = b.host.name(), b.Card(), b.describeLAN()
	status.Stopped, status.EmergencyStop = view.Paused, view.Latched
	if b.sharingWanted.Load() {
		status.NotShared, status.Limits = b.desktop.Limits().Sharing, b.desktop.Limits().Lasting()
	}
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
		status.Callers[i].Online = time.Since(b.seen[c.ID]) < peers.OfflineAfter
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
