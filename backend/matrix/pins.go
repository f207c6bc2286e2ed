package matrix

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"deskbridge/backend/journal"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto/signatures"
	"maunium.net/go/mautrix/id"
)

// Pin names one exact device. Its parts are compared as strings.
type Pin struct {
	User   id.UserID   `json:"user"`
	Device id.DeviceID `json:"device"`
	Key    id.Ed25519  `json:"key"`
}

// MismatchError means that a pinned device is gone, or is published with another key.
type MismatchError struct {
	Pin     Pin
	problem string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("device %s of %s %s; pair again (for a MindRoom agent, send !desktop setup and use the new reply), "+
		"and if you expected no change, tell whoever runs it", e.Pin.Device, e.Pin.User, e.problem)
}

// errNoAnswer means that the device's own homeserver could not be asked.
var errNoAnswer = errors.New("the agent's homeserver did not answer yours; try again later")

// Trust checks a pin against the device's published keys, and from then on hears that device.
func (c *Channel) Trust(ctx context.Context, pin Pin) error {
	key, err := c.lookUp(ctx, pin)
	if err == nil {
		err = c.remember(pin, key)
	}
	return c.explain(err)
}

// Distrust stops hearing a device.
func (c *Channel) Distrust(pin Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.peers, pin)
}

// Pins lists the trusted devices.
func (c *Channel) Pins() []Pin {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.peers))
}

func (c *Channel) keyOf(pin Pin) id.Curve25519 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.peers[pin]
}

func (c *Channel) remember(pin Pin, key id.Curve25519) error {
	if c.keyOf(pin) == key {
		return nil
	}
	err := c.db.Write(func(tx *journal.Tx) error {
		return tx.Exec("REPLACE INTO matrix_peers (ed25519, curve25519) VALUES (?, ?)", pin.Key, key)
	})
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.peers[pin] = key
	}
	return err
}

// lookUp returns the Curve25519 key that the pinned key has signed for its device.
func (c *Channel) lookUp(ctx context.Context, pin Pin) (id.Curve25519, error) {
	// The signature covers the exact JSON, which mautrix's own reply type does not keep.
	var reply struct {
		Failures   map[string]json.RawMessage                    `json:"failures"`
		DeviceKeys map[id.UserID]map[id.DeviceID]json.RawMessage `json:"device_keys"`
	}
	query := mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{pin.User: {}}, Timeout: federationWaitMs}
	if _, err := c.client.MakeRequest(ctx, http.MethodPost, c.client.BuildClientURL("v3", "keys", "query"), query, &reply); err != nil {
		return "", err
	}
	signed, published := reply.DeviceKeys[pin.User][pin.Device]
	switch {
	case !published && len(reply.Failures) > 0:
		return "", errNoAnswer
	case !published:
		return "", &MismatchError{pin, "does not exist"}
	}
	var keys mautrix.DeviceKeys
	if json.Unmarshal(signed, &keys) != nil || keys.Keys.GetEd25519(pin.Device) != pin.Key {
		return "", &MismatchError{pin, "has a key that does not match the one that was given"}
	}
	if keys.UserID != pin.User || keys.DeviceID != pin.Device || keys.Keys.GetCurve25519(pin.Device) == "" || !pin.signed(signed) {
		return "", &MismatchError{pin, "is published with keys that it did not sign"}
	}
	return keys.Keys.GetCurve25519(pin.Device), nil
}

// federationWaitMs is how long our homeserver may wait for another one.
const federationWaitMs = 10_000

func (p Pin) signed(object json.RawMessage) bool {
	ok, err := signatures.VerifySignatureJSON(object, p.User, p.Device.String(), p.Key)
	return ok && err == nil
}

// verify looks up every pin again, and drops those that no longer match. That is an error only if
// none is left. A device whose own homeserver is down keeps the key that it had.
func (c *Channel) verify(ctx context.Context) error {
	for _, pin := range c.Pins() {
		key, err := c.lookUp(ctx, pin)
		if _, mismatch := errors.AsType[*MismatchError](err); mismatch {
			if c.Distrust(pin); len(c.Pins()) == 0 {
				return err
			}
			c.log.Error("No longer listening to an agent", "cause", err)
			continue
		}
		if err == nil {
			err = c.remember(pin, key)
		}
		if err != nil && !errors.Is(err, errNoAnswer) {
			return err
		}
	}
	return nil
}

// verifyInterval bounds how long a removed device is still heard. With no shared room, sync does not tell.
const verifyInterval = time.Minute

func (c *Channel) keepVerifying(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(verifyInterval):
		}
		// Other faults are met, and reported, by the sync.
		if mismatch, ok := errors.AsType[*MismatchError](c.verify(ctx)); ok {
			return mismatch
		}
	}
}

// Paired reports whether the saved device has ever had a session with a pin. A new one has not.
func Paired(db *journal.DB, pin Pin) (paired bool, err error) {
	err = db.Read(func(tx *journal.Tx) error {
		return tx.Get("SELECT EXISTS (SELECT 1 FROM matrix_sessions JOIN matrix_peers USING (curve25519) WHERE ed25519 = ?)", pin.Key).Scan(&paired)
	})
	return paired, err
}
