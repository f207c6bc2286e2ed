package host

import (
	"time"

	"deskbridge/backend/consent"
)

// GrantControl gives a caller a lease.
func (b *Bridge) GrantControl(caller consent.CallerID, length time.Duration) error {
	return b.authority.GrantLease(caller, length)
}

// RevokeControl ends a caller's control, and with it any input in progress.
func (b *Bridge) RevokeControl(caller consent.CallerID) error {
	return b.authority.RevokeLease(caller)
}

// ResetEmergencyStop lets control be granted again after the pointer has reached the corner.
func (b *Bridge) ResetEmergencyStop() { b.authority.ResetCorner() }

// Stop cancels everything that agents are doing, and refuses them until Resume.
func (b *Bridge) Stop() {
	b.engine.Stop()
	b.peers.Release()
	if b.options.EndOnStop {
		b.end(nil)
	}
}

// Resume lets agents observe again after Stop.
func (b *Bridge) Resume() {
	b.authority.Resume()
	b.shareIfNeeded()
}
