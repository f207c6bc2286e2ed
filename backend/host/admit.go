package host

import (
	"errors"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"
)

// callersAtStart returns the saved callers as the options make them. The local one is among them only while it can call.
func (b *Bridge) callersAtStart(serving bool) ([]settings.Caller, error) {
	saved, err := b.host.store.Callers()
	if err != nil {
		return nil, err
	}
	guests := settings.OfKind(saved, settings.Peer, settings.Device)
	callers, err := b.options.apply(settings.OfKind(saved, settings.MindRoom))
	if errors.Is(err, ErrNotPaired) && (serving || b.options.Open != "" || len(settings.Controllers(guests)) > 0 || len(b.host.savedPeers()) > 0) {
		err = nil
	}
	if !serving || err != nil {
		return append(callers, guests...), err
	}
	local := settings.OfKind(withLocal(saved), settings.Local)[0]
	if len(callers) == 0 { // Then what the command line allows can be meant for nobody else.
		local.Grant = b.options.regrant(local.Grant)
	} else if taken := b.options.Extension; taken != nil && !*taken {
		local.Grant = Overrides{Extension: taken}.regrant(local.Grant)
	}
	return slices.Concat(callers, []settings.Caller{local}, guests), nil
}

// admit lets callers in with their grants.
func (b *Bridge) admit(callers []settings.Caller) {
	b.mu.Lock()
	for _, c := range callers {
		if index := indexOf(b.callers, c); index < 0 {
			b.callers = append(b.callers, c)
		} else {
			b.callers[index] = c
		}
	}
	b.mu.Unlock()
	for _, c := range callers {
		b.authority.Admit(consent.Caller{ID: idOf(c), Grant: c.Grant, Asks: c.Kind != settings.MindRoom, Anonymous: c.Kind == settings.Anyone})
	}
}

func (b *Bridge) admitted() []settings.Caller {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.callers)
}

// find returns the first admitted caller that matches.
func (b *Bridge) find(matches func(settings.Caller) bool) (settings.Caller, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if index := slices.IndexFunc(b.callers, matches); index >= 0 {
		return b.callers[index], true
	}
	return settings.Caller{}, false
}

func hasID(id consent.CallerID) func(settings.Caller) bool {
	return func(c settings.Caller) bool { return idOf(c) == id }
}

var errDismissed = action.Errorf(action.Stopped, "The person at the computer disconnected this agent.")

// dismiss ends all that the callers that match have, and shuts a door that is left with none.
func (b *Bridge) dismiss(matches func(settings.Caller) bool) {
	b.mu.Lock()
	gone := slices.DeleteFunc(slices.Clone(b.callers), func(c settings.Caller) bool { return !matches(c) })
	b.callers = slices.DeleteFunc(b.callers, matches)
	for _, c := range gone {
		delete(b.seen, idOf(c))
	}
	b.mu.Unlock()
	if slices.ContainsFunc(gone, settings.Caller.IsLocal) {
		b.shutServer()
		b.peers.Release()
	}
	for _, c := range gone {
		b.engine.Cancel(func(run engine.Run) bool { return run.Caller == idOf(c) }, errDismissed)
		b.authority.Dismiss(idOf(c))
		if running := b.currentLink(); running != nil && c.Kind == settings.Peer && c.Controller != (matrix.Pin{}) {
			running.tunnel.Dismiss(c.Controller)
		}
	}
	b.release(settings.Controllers(gone)...)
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
