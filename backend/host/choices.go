package host

import (
	"slices"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/settings"
)

// GrantControl gives a caller a lease.
func (b *Bridge) GrantControl(caller consent.CallerID, length time.Duration) error {
	return b.authority.GrantLease(caller, length)
}

// RevokeControl ends a caller's lease, and with it any input in progress.
func (b *Bridge) RevokeControl(caller consent.CallerID) error {
	return b.authority.RevokeLease(caller)
}

// ResetEmergencyStop lets control be granted again after the pointer has reached the corner.
func (b *Bridge) ResetEmergencyStop() { b.authority.ResetCorner() }

// Stop cancels everything that agents are doing, and refuses them until Resume.
func (b *Bridge) Stop() {
	b.engine.Stop()
	if b.options.EndOnStop {
		b.cancel()
	}
}

// Resume lets agents observe again after Stop.
func (b *Bridge) Resume() { b.authority.Resume() }

// changeGrants applies a change to the callers that name selects.
func (b *Bridge) changeGrants(name string, change consent.Change, apply func(consent.CallerID, consent.Change) error) error {
	for _, c := range b.callers {
		if selects(name, c) {
			if err := apply(idOf(c), change); err != nil {
				return err
			}
		}
	}
	return b.followGrants()
}

func (b *Bridge) caller(id consent.CallerID) settings.Caller {
	return b.callers[slices.IndexFunc(b.callers, func(c settings.Caller) bool { return idOf(c) == id })]
}
