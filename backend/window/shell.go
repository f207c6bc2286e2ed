package window

import (
	"deskbridge/backend/consent"
	"deskbridge/backend/host"
)

// Answer gives the person's reply to a card.
func (w *Window) Answer(card, choice string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.Answer(card, host.Choice(choice)) })
}

// AllowWithoutAsking gives a caller auto-approval.
func (w *Window) AllowWithoutAsking(caller, choice string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.AllowWithoutAsking(consent.CallerID(caller), host.Choice(choice)) })
}

// RevokeShell ends a caller's auto-approval and commands.
func (w *Window) RevokeShell(caller string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.RevokeShell(consent.CallerID(caller)) })
}

// KillCommand kills one command.
func (w *Window) KillCommand(caller, handle string) error {
	return w.withBridge(func(b *host.Bridge) error { return b.KillCommand(consent.CallerID(caller), handle) })
}

// CommandOutput returns a command's newest output.
func (w *Window) CommandOutput(caller, handle string) (output string, err error) {
	err = w.withBridge(func(b *host.Bridge) error {
		output, err = b.CommandOutput(consent.CallerID(caller), handle)
		return err
	})
	return output, err
}
