package host

import (
	"context"
	"errors"
	"slices"

	"deskbridge/backend/consent"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/remote"
	"deskbridge/backend/settings"
)

// Claim claims a pairing code and saves nothing. It returns the line to send in the chat.
func (h *Host) Claim(ctx context.Context, setup mindroom.Setup) (confirm string, err error) {
	return h.claim(ctx, setup, matrix.Proxy{})
}

func (h *Host) claim(ctx context.Context, setup mindroom.Setup, proxy matrix.Proxy) (confirm string, err error) {
	if err := setup.Validate(); err != nil {
		return "", err
	}
	if bridge, err := h.Bridge(); err == nil { // Other agents go on meanwhile.
		running, err := bridge.openLink()
		if err != nil {
			return "", err
		}
		if confirm, err = running.claim(ctx, setup); err != nil && !slices.Contains(bridge.pins(), setup.Controller) {
			running.channel.Distrust(setup.Controller)
		}
		return confirm, err
	}
	h.starting.Lock() // A bridge would be a second reader of the device's messages.
	defer h.starting.Unlock()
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
	channel, err := h.openChannel(proxy, slices.DeleteFunc(settings.Controllers(callers), func(pin matrix.Pin) bool { return pin.User == setup.Controller.User })...)
	if err != nil {
		return "", err
	}
	if err := channel.Publish(ctx); err != nil {
		return "", err
	}
	if err := channel.Trust(ctx, setup.Controller); err != nil {
		return "", err
	}
	passing := h.runLink(channel, nil, nil, func(error) {}, func(*link, error) {})
	defer passing.shut()
	return passing.claim(ctx, setup)
}

func (l *link) claim(ctx context.Context, setup mindroom.Setup) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.life, func() { cancel(context.Cause(l.life)) })()
	if err := l.channel.Trust(ctx, setup.Controller); err != nil {
		return "", err
	}
	return l.Pair(ctx, setup.Controller, setup.Code)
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
	device, err := matrix.SavedDevice(h.store.DB)
	if err != nil {
		return "", err
	}
	if len(setup.Requesters) == 0 {
		setup.Requesters = []string{device.User.String()}
	}
	// The reply speaks of its own homeserver, which a dedicated account may not be on.
	if named, _ := matrix.Normalize(setup.Homeserver); setup.CloudflareAccess && named == device.Homeserver {
		device.Proxy.CloudflareAccess = true
	}
	if confirm, err = h.claim(ctx, setup, device.Proxy); err != nil {
		return "", err
	}
	defer h.options.Changed()
	replaced := func(c settings.Caller) bool {
		return c.Kind == settings.MindRoom && c.Controller.User == setup.Controller.User && c.Controller != setup.Controller
	}
	paired := cross(setup.Controller, setup.Requesters, setup.Agents)
	err = h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) {
		callers = slices.DeleteFunc(callers, replaced)
		for i := range paired {
			index := indexOf(callers, paired[i])
			if index < 0 {
				index, callers = len(callers), append(callers, paired[i])
			}
			callers[index].Grant = replaceApps(callers[index].Grant, apps)
			paired[i] = callers[index]
		}
		return callers, nil
	})
	if bridge, notRunning := h.Bridge(); err == nil && notRunning == nil {
		bridge.admit(paired)
		bridge.dismiss(replaced)
	}
	return confirm, errors.Join(err, matrix.SaveProxy(h.store.DB, h.options.Proxy.Or(device.Proxy)))
}

// Unpair forgets the callers of those kinds that name selects, with their grants and their history, and
// ends what they are doing wherever the bridge runs. It returns their names.
func (h *Host) Unpair(name string, kinds ...settings.Kind) (names []string, err error) {
	defer h.options.Changed()
	named := func(c settings.Caller) bool { return name != "" && slices.Contains(kinds, c.Kind) && selects(name, c) }
	var gone []settings.Caller
	err = h.store.EditCallers(func(callers []settings.Caller) (_ []settings.Caller, err error) {
		gone, err = selected(name, slices.DeleteFunc(slices.Clone(callers), func(c settings.Caller) bool { return !named(c) }))
		return slices.DeleteFunc(callers, named), err
	})
	if err != nil {
		return nil, err
	}
	if bridge, notRunning := h.Bridge(); notRunning == nil {
		bridge.dismiss(named)
	} else {
		for _, c := range gone {
			err = errors.Join(err, h.narrowElsewhere(request{Dismiss: string(idOf(c))}))
		}
	}
	for _, c := range gone {
		names, err = append(names, nameOf(c)), errors.Join(err, h.forget(c))
	}
	return names, err
}

// forget removes a caller's commands and their replies, so that whoever is paired under that name
// later cannot ask for them, and a device's token.
func (h *Host) forget(c settings.Caller) error {
	err := h.store.DB.Write(func(tx *journal.Tx) error { return tx.ForgetCommands(string(idOf(c))) })
	if c.Kind != settings.Device {
		return err
	}
	return errors.Join(err, deviceTokens.Edit(h.store, func(tokens *remote.Tokens) error {
		delete(*tokens, c.Key)
		return nil
	}))
}
