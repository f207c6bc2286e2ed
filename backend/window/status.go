package window

import (
	"fmt"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/host"
)

// Status is all that the page, the tray and the notifications show.
type Status struct {
	Host          host.Status `json:"host"`
	Headline      Headline    `json:"headline"`
	SignInAddress string      `json:"signInAddress,omitempty"`
	Pairing       *Pairing    `json:"pairing,omitempty"`
}

// Tone is the colour of a headline.
type Tone string

// The tones.
const (
	Idle      Tone = "idle"
	Calm      Tone = "online"
	Attention Tone = "waiting"
	Active    Tone = "control"
)

// Headline says in a few words what is happening.
type Headline struct {
	Tone    Tone   `json:"tone"`
	Title   string `json:"title"`
	Detail  string `json:"detail"`
	Clock   string `json:"clock,omitempty"` // What is left of the longest control.
	CanStop bool   `json:"canStop"`
}

// Refresh has the status followed again, after something that this process was not told of.
func (w *Window) Refresh() { w.noteChange() }

// Status returns all that the page draws. The event "changed" tells it to ask again.
func (w *Window) Status() (Status, error) {
	status, err := ask(w, (*host.Host).Status)
	if err != nil {
		return Status{}, err
	}
	w.mu.Lock()
	address, failure := w.signInAddress, w.startFailure
	w.mu.Unlock()
	inForce := status.Callers
	if status.Connection == host.Off {
		if elsewhere, err := ask(w, (*host.Host).StatusAnywhere); err == nil && elsewhere.Holder != "" { // Another process runs the bridge.
			status.Holder, inForce = elsewhere.Holder, elsewhere.Callers
		} else if failure != nil {
			status.Problem = failure.Error()
		}
	}
	live := status
	live.Callers = inForce
	return Status{Host: status, Headline: headlineOf(live), SignInAddress: address, Pairing: w.currentPairing()}, nil
}

func anyCaller(status host.Status, is func(host.CallerStatus) bool) bool {
	return slices.ContainsFunc(status.Callers, is)
}

func (s Status) counting() bool {
	return s.Host.Card != nil || s.Host.Connection == host.Off && s.Host.Holder != "" || anyCaller(s.Host, func(c host.CallerStatus) bool {
		return c.InControl || c.AutoApproveSeconds > 0 || slices.ContainsFunc(c.Commands, func(c host.Command) bool { return c.State == action.Running })
	})
}

func headlineOf(status host.Status) Headline {
	var (
		controlling []string
		left        int
	)
	for _, c := range status.Callers {
		if left = max(left, c.ControlSeconds, c.StandingSeconds); c.InControl {
			controlling = append(controlling, c.Name)
		}
	}
	say := func(tone Tone, title, detail string) Headline {
		headline := Headline{Tone: tone, Title: title, Detail: detail, CanStop: tone != Idle}
		if left > 0 {
			headline.Clock = fmt.Sprintf("%d:%02d", left/60, left%60)
		}
		return headline
	}
	switch {
	case status.Connection == host.Off && status.Holder != "":
		return say(Calm, "Running elsewhere", "The bridge runs in "+status.Holder+".")
	case status.Connection == host.Off:
		return say(Idle, "Off", "No agent can reach this computer.")
	case status.Stopped:
		return say(Idle, "Stopped", "Agents are refused until you resume.")
	case status.Card != nil:
		return say(Attention, "Waiting for you", "No agent input is sent until you answer.")
	case len(controlling) > 1:
		return say(Active, fmt.Sprint(len(controlling), " agents have control"), "Move the pointer to the top-left corner to end it.")
	case len(controlling) == 1:
		return say(Active, "An agent has control", "Move the pointer to the top-left corner to end it.")
	case status.EmergencyStop:
		return say(Attention, "Emergency stop", "Agents can observe, and control is off.")
	case anyCaller(status, func(c host.CallerStatus) bool { return c.WantedControl }):
		return say(Attention, "An agent wants control", "Grant it on Home, or leave it observing.")
	case anyCaller(status, func(c host.CallerStatus) bool { return c.AutoApproveSeconds > 0 || c.AutoApproveUntilStopped }):
		return say(Active, "Online", "Shell commands run without asking.")
	case status.LAN != nil && status.LAN.Open:
		return say(Attention, "Open to this network", "Anyone on it can connect, with no token.")
	case status.Connection == host.Connecting:
		return say(Attention, "Connecting…", "Reaching the homeserver.")
	case status.Connection == host.Reconnecting:
		return say(Attention, "Offline", "Trying to reach the homeserver again.")
	default:
		return say(Calm, "Online", "Agents can use what you allowed.")
	}
}
