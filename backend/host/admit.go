package host

import (
	"errors"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/settings"
)

// callersAtStart returns the saved callers as the options make them. The local one is among them only while it can call.
func (b *Bridge) callersAtStart(serving bool) ([]settings.Caller, error) {
	saved, err := b.host.store.Callers()
	if err != nil {
		return nil, err
	}
	callers, err := b.options.apply(slices.DeleteFunc(slices.Clone(saved), settings.Caller.IsLocal))
	if !serving || err != nil && !errors.Is(err, ErrNotPaired) {
		return callers, err
	}
	saved = withLocal(saved)
	local := saved[slices.IndexFunc(saved, settings.Caller.IsLocal)]
	if len(callers) == 0 { // Then what the command line allows can be meant for nobody else.
		local.Grant = b.options.regrant(local.Grant)
	} else if taken := b.options.Extension; taken != nil && !*taken {
		local.Grant = Overrides{Extension: taken}.regrant(local.Grant)
	}
	return append(callers, local), nil
}

// admit lets callers in with their grants.
func (b *Bridge) admit(callers []settings.Caller) {
	b.mu.Lock()
	for _, c := range callers {
		if indexOf(b.callers, c) < 0 {
			b.callers = append(b.callers, c)
		}
	}
	b.mu.Unlock()
	for _, c := range callers {
		b.authority.Admit(consent.Caller{ID: idOf(c), Grant: c.Grant, Asks: c.IsLocal()})
	}
}

func (b *Bridge) admitted() []settings.Caller {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.callers)
}

func (b *Bridge) nameOf(id consent.CallerID) string {
	for _, c := range b.admitted() {
		if idOf(c) == id {
			return nameOf(c)
		}
	}
	return ""
}

var errDismissed = action.Errorf(action.Stopped, "The person at the computer disconnected this agent.")

// dismiss ends all that the callers that match have, and shuts a door that is left with none.
func (b *Bridge) dismiss(matches func(settings.Caller) bool) {
	b.mu.Lock()
	gone := slices.DeleteFunc(slices.Clone(b.callers), func(c settings.Caller) bool { return !matches(c) })
	b.callers = slices.DeleteFunc(b.callers, matches)
	pins, running := settings.Controllers(b.callers), b.link
	b.mu.Unlock()
	if slices.ContainsFunc(gone, settings.Caller.IsLocal) {
		b.shutServer()
	}
	for _, c := range gone {
		b.engine.Cancel(func(run engine.Run) bool { return run.Caller == idOf(c) }, errDismissed)
		if b.authority.Dismiss(idOf(c)); running != nil && !slices.Contains(pins, c.Controller) {
			running.channel.Distrust(c.Controller)
		}
	}
	if len(pins) == 0 {
		b.shutLink()
		b.noteConnection(Online, nil)
	}
	_ = b.followGrants() // Letting go of folders cannot fail.
	b.endIfDoorless(nil)
}

// changeGrants applies a change to the callers that name selects.
func (b *Bridge) changeGrants(name string, change consent.Change, apply func(consent.CallerID, consent.Change) error) error {
	for _, c := range b.admitted() {
		if selects(name, c) {
			if err := apply(idOf(c), change); err != nil {
				return err
			}
		}
	}
	return b.followGrants()
}
