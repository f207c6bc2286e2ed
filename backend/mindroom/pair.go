package mindroom

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
)

// A claim is repeated, because the cloud drops the first event from a device that it has not looked up.
const (
	firstClaimRepeat = 250 * time.Millisecond
	claimRepeat      = time.Second
	pairingLimit     = 30 * time.Second
)

// errNotAccepted is all that can be known: the protocol has no rejection.
var errNotAccepted = errors.New("the agent did not accept the pairing code within 30 seconds: the code has expired (it lasts 15 minutes), " +
	"was used already, or the agent is offline; send !desktop setup again for a new one")

type acceptance struct {
	from         matrix.Pin
	verification string
}

// verification ties a pairing code to the device that claimed it.
func verification(code, deviceKey string) string {
	sum := sha256.Sum256([]byte(code + "\x00" + deviceKey))
	return fmt.Sprintf("%X", sum[:8])
}

// Pair claims a code from a controller that the running door's channel trusts. It returns the line
// that the person must send in the chat.
func (d *Door) Pair(ctx context.Context, controller matrix.Pin, code string) (confirm string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, pairingLimit, errNotAccepted)
	defer cancel()
	want := acceptance{controller, verification(code, d.channel.Device.Key.String())}
	claim := encode(fields{"v": version, "token": code})

	// A new session, since an old one may be why the person is pairing again.
	sessionErr := matrix.ErrNoKeys
	repeat := time.NewTimer(0)
	for wait := firstClaimRepeat; ; {
		select {
		case <-repeat.C:
			if sessionErr != nil {
				sessionErr = d.channel.StartSession(ctx, controller)
			}
			if err = sessionErr; err == nil {
				err = d.db.Write(func(tx *journal.Tx) error { return d.channel.Queue(tx, controller, claimType, claim) })
			}
			if err != nil && !errors.Is(err, matrix.ErrNoKeys) {
				return "", err
			}
			repeat.Reset(wait)
			wait = min(2*wait, claimRepeat)
		case got := <-d.accepted:
			if got == want {
				return fmt.Sprintf("!desktop confirm %s %s", code, want.verification), nil
			}
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), errNotAccepted) && sessionErr != nil {
				return "", sessionErr
			}
			return "", context.Cause(ctx)
		}
	}
}

func (d *Door) noteAcceptance(message matrix.Message) {
	var content struct {
		Version      int    `json:"v"`
		Verification string `json:"verification"`
	}
	if json.Unmarshal(message.Content, &content) == nil && content.Version == version {
		select {
		case d.accepted <- acceptance{message.From, content.Verification}:
		default: // Each repeated claim is acknowledged, also after the pairing has ended.
		}
	}
}
