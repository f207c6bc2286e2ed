package host

import (
	"context"
	"errors"
	"slices"

	"deskbridge/backend/consent"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
)

// Claim claims a pairing code and saves nothing. It returns the line to send in the chat.
func (h *Host) Claim(ctx context.Context, setup mindroom.Setup) (confirm string, err error) {
	if err := setup.Validate(); err != nil {
		return "", err
	}
	unlock, err := h.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	callers, err := h.store.Callers()
	if err != nil {
		return "", err
	}
	// Paired controllers are heard too, so that a command of theirs is answered and not lost.
	channel, err := h.openChannel(slices.DeleteFunc(settings.Controllers(callers), func(pin matrix.Pin) bool { return pin.User == setup.Controller.User }))
	if err != nil {
		return "", err
	}
	if err := channel.Publish(ctx); err != nil {
		return "", err
	}
	if err := channel.Trust(ctx, setup.Controller); err != nil {
		return "", err
	}

	door := mindroom.New(channel, h.store.DB, h.options.Log, nil, func(error) {})
	ctx, cancel := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cancel(door.Run(ctx))
	}()
	confirm, err = door.Pair(ctx, setup.Controller, setup.Code)
	cancel(nil)
	<-ended
	return confirm, err
}

func (h *Host) openChannel(pins []matrix.Pin) (*matrix.Channel, error) {
	if _, err := matrix.SavedDevice(h.store.DB); err != nil {
		return nil, err
	}
	if err := h.store.Unlock(); err != nil {
		return nil, err
	}
	return matrix.Open(h.store.DB, h.options.Log, pins)
}

// Pair claims a pairing code and, once the agent has accepted, saves its callers. Those paired
// before with the same device keep their grants, except that apps, if any are given, replace theirs.
// Callers of an older device of the same agent are dropped, and a new caller starts with nothing.
func (h *Host) Pair(ctx context.Context, setup mindroom.Setup, apps []string) (confirm string, err error) {
	if err := (consent.Grant{Apps: apps}).Validate(); err != nil {
		return "", err
	}
	if len(setup.Agents) == 0 {
		return "", errors.New("the agent's name is missing")
	}
	if len(setup.Requesters) == 0 {
		device, err := matrix.SavedDevice(h.store.DB)
		if err != nil {
			return "", err
		}
		setup.Requesters = []string{device.User.String()}
	}
	if confirm, err = h.Claim(ctx, setup); err != nil {
		return "", err
	}
	defer h.options.Changed()
	return confirm, h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) {
		callers = slices.DeleteFunc(callers, func(c settings.Caller) bool {
			return c.Controller.User == setup.Controller.User && c.Controller != setup.Controller
		})
		for _, paired := range cross(setup.Controller, setup.Requesters, setup.Agents) {
			index := indexOf(callers, paired)
			if index < 0 {
				index, callers = len(callers), append(callers, paired)
			}
			callers[index].Grant = replaceApps(callers[index].Grant, apps)
		}
		return callers, nil
	})
}
