package host

import (
	"context"
	"fmt"

	"deskbridge/backend/lan"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"
)

// checkDoors is the doctor's look at the ways in that are set up, or with none at Matrix.
func (h *Host) checkDoors(ctx context.Context, callers []settings.Caller) (findings []Finding) {
	mode, _ := h.mode() // Opening the store would have failed.
	if mode != ServerOff {
		findings = append(findings, finding("server", h.store.Unlock(), "on for this computer"))
	}
	if mode == ServerLAN {
		address, err := lan.Check(h.network().address())
		findings = append(findings, finding("network", err, fmt.Sprintf("paired computers and devices can reach %s", address)))
	}
	if pins := h.pinsWith(callers); mode == ServerOff || len(pins) > 0 {
		findings = append(findings, h.checkMatrix(ctx, pins)...)
	}
	return findings
}

func (h *Host) checkMatrix(ctx context.Context, pins []matrix.Pin) []Finding {
	channel, err := h.openChannel(matrix.Proxy{})
	if err != nil {
		return []Finding{finding("sign-in", err, "")}
	}
	key := finding("key", nil, "in the system keyring")
	if place, _ := h.store.KeyPlace(); place == settings.InFile {
		key.Verdict, key.Detail = Limited, "in an owner-only file, because no keyring answered at sign-in"
	}
	err = channel.CheckSession(ctx)
	findings := []Finding{key, finding("sign-in", err, fmt.Sprintf("%s on %s", channel.Device.User, channel.Device.Homeserver))}
	if err != nil {
		return findings
	}
	if len(pins) == 0 {
		return append(findings, finding("pairing", ErrNotPaired, ""))
	}
	for _, pin := range pins {
		findings = append(findings, finding("pairing", channel.Trust(ctx, pin), fmt.Sprintf("%s has the key that was paired", pin.User)))
	}
	return findings
}
