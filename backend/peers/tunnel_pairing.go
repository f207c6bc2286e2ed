package peers

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"deskbridge/backend/matrix"

	"maunium.net/go/mautrix/id"
)

// openStep is the content of a pairing's events.
type openStep struct {
	Step
	Answers string `json:"answers,omitempty"` // In an answer, the key of the device that asked.
}

// Self returns this computer as Matrix peers know it.
func (t *Tunnel) Self() Computer {
	return onMatrix(t.options.Name(), t.channel.Device.Pin())
}

func onMatrix(name string, device matrix.Pin) Computer {
	return Computer{Name: name, Key: device.Key.String(), Matrix: device}
}

// Overhear is as [matrix.Handler]'s. With no code on show, and no pairing begun here, nothing is answered.
func (t *Tunnel) Overhear(sender id.UserID, content []byte) {
	var step openStep
	if json.Unmarshal(content, &step) != nil || step.Matrix.User != sender || step.Matrix.Key == "" || step.Matrix.Key == t.channel.Device.Key {
		return
	}
	if step.Answers == t.channel.Device.Key.String() {
		t.mu.Lock()
		defer t.mu.Unlock()
		select {
		case t.answers <- step.Step:
		default:
		}
		return
	}
	invitation := t.options.Invitation()
	if invitation == nil || step.Answers != "" {
		return
	}
	t.busy.Go(func() {
		answer := invitation.Answer(t.life, t.Self(), onMatrix("", step.Matrix), step.Step)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.life), pulse) // The last answer goes out as the pairing ends.
		defer cancel()
		if err := t.channel.SendOpenly(ctx, sender, step.Matrix.Device, openStep{answer, step.Matrix.Key.String()}); err != nil {
			t.options.Log.Warn("Could not answer a pairing", "cause", err)
		}
	})
}

// ConfirmLimit is how long the person has to confirm a new peer or device.
const ConfirmLimit = 2 * time.Minute

// Exchange returns an exchange with whichever device of a user answers first that it shows a code.
func (t *Tunnel) Exchange(user id.UserID) Exchange {
	answers, other := make(chan Step, inboxSize), matrix.Pin{User: user, Device: matrix.AllDevices}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.answers = answers
	maps.DeleteFunc(t.refused, func(device matrix.Pin, _ bool) bool { return device.User == user })
	return func(ctx context.Context, step Step) (Step, Computer, error) {
		limit, silence := patience, ErrNotInvited
		if step.Step == prove {
			limit, silence = patience+ConfirmLimit, ErrDeclined
		}
		ctx, cancel := context.WithTimeoutCause(ctx, limit, silence)
		defer cancel()
		if err := t.channel.SendOpenly(ctx, user, other.Device, openStep{Step: step}); err != nil {
			return Step{}, Computer{}, err
		}
		for {
			select {
			case answer := <-answers:
				if step.Step == knock && answer.Step == knock && answer.Matrix.User == user && !answer.Refused {
					other = answer.Matrix
				}
				if answer.Step == step.Step && answer.Matrix == other {
					return answer, onMatrix("", other), nil
				}
			case <-ctx.Done():
				return Step{}, Computer{}, context.Cause(ctx)
			}
		}
	}
}
