package matrix

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"deskbridge/backend/journal"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

// maxOutbox is how many unsent events pause the intake of new ones.
const maxOutbox = 1024

// Queue encrypts an event in the caller's transaction. A running channel then delivers it, in order
// and across restarts. It is encrypted only once: each retry would move the ratchet on, and after
// 2,000 the device could no longer follow.
//
// An event for a device that is no longer trusted, or has no session with this one, is dropped.
func (c *Channel) Queue(tx *journal.Tx, to Pin, kind string, content []byte) error {
	body, err := c.encrypt(tx, to, kind, content)
	if errors.Is(err, errNoSession) {
		c.log.Warn("Dropped a reply", "to", to.User, "cause", err)
		return nil
	}
	if err != nil {
		return err
	}
	tx.AfterCommit(func() {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	})
	return tx.Exec("INSERT INTO matrix_outbox (transaction_id, body) VALUES (?, ?)", rand.Text(), body)
}

func (c *Channel) keepDelivering(ctx context.Context) error {
	for attempt := 0; ; attempt++ {
		err := c.deliver(ctx)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Being told to end is no failure.
		case tokenRefused(err):
			return ErrSignedOut
		case err != nil:
			_ = pause(ctx, err, attempt)
			continue
		}
		attempt = -1
		select {
		case <-c.wake:
		case <-ctx.Done():
		}
	}
}

// deliver sends until the outbox is empty.
func (c *Channel) deliver(ctx context.Context) error {
	for {
		var (
			row           int64
			transactionID string
			body          []byte
		)
		err := c.db.Read(func(tx *journal.Tx) error {
			return tx.Get("SELECT id, transaction_id, body FROM matrix_outbox ORDER BY id LIMIT 1").Scan(&row, &transactionID, &body)
		})
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		_, err = c.client.MakeFullRequest(ctx, mautrix.FullRequest{
			Method: http.MethodPut, URL: c.client.BuildClientURL("v3", "sendToDevice", encryptedType, transactionID),
			RequestBytes: body, Headers: http.Header{"Content-Type": {"application/json"}},
		})
		switch status(err) {
		case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
			c.log.Error("The homeserver refused a reply", "cause", c.explain(err)) // Kept, it would block all later ones.
		default:
			if err != nil {
				return err
			}
		}
		if err := c.db.WriteLazily(func(tx *journal.Tx) error { return tx.Exec("DELETE FROM matrix_outbox WHERE id = ?", row) }); err != nil {
			return err
		}
	}
}

// ErrNoKeys means that a device has no one-time key left. It makes more when it is next online.
var ErrNoKeys = errors.New("the other device has no keys left for a new session; check that it is running")

// StartSession opens a new Olm session with a trusted device, which later events are sent on.
func (c *Channel) StartSession(ctx context.Context, to Pin) error {
	var claimed *mautrix.RespClaimKeys
	err := retry(ctx, func() (err error) {
		claimed, err = c.client.ClaimKeys(ctx, &mautrix.ReqClaimKeys{
			OneTimeKeys: mautrix.OneTimeKeysRequest{to.User: {to.Device: id.KeyAlgorithmSignedCurve25519}}, Timeout: federationWaitMs,
		})
		return err
	})
	if err != nil {
		return c.explain(err)
	}
	for _, key := range claimed.OneTimeKeys[to.User][to.Device] {
		if !to.signed(key.RawData) {
			return &MismatchError{to, "was offered with a key that it did not sign"}
		}
		return c.db.Write(func(tx *journal.Tx) error {
			keys, err := loadAccount(tx)
			if err != nil {
				return err
			}
			created, err := keys.NewOutboundSession(c.keyOf(to), key.Key)
			if err != nil {
				return fmt.Errorf("start a session with %s: %w", to.Device, err)
			}
			return addSession(tx, c.keyOf(to), created)
		})
	}
	return ErrNoKeys
}

// EnsureSession is StartSession, unless there is one.
func (c *Channel) EnsureSession(ctx context.Context, to Pin) error {
	if c.keyOf(to) == "" {
		if err := c.Trust(ctx, to); err != nil {
			return err
		}
	}
	if paired, err := Paired(c.db, to); paired || err != nil {
		return err
	}
	return c.StartSession(ctx, to)
}

// A device's session is renewed at most once in renewInterval, since that uses up one of its keys.
const (
	renewInterval = 2 * time.Second
	renewLimit    = 5 * time.Second
)

// Renew moves both sides to a new session, because one of them may be unable to read the other.
// It does what it can: on failure the old session stays, and the next sign of trouble tries again.
func (c *Channel) Renew(ctx context.Context, peer Pin) {
	c.mu.Lock()
	due := time.Since(c.renewed[peer]) >= renewInterval
	if due {
		c.renewed[peer] = time.Now()
	}
	c.mu.Unlock()
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, renewLimit)
	defer cancel()
	err := c.StartSession(ctx, peer)
	if err == nil {
		err = c.db.Write(func(tx *journal.Tx) error { return c.Queue(tx, peer, "m.dummy", json.RawMessage("{}")) })
	}
	if err != nil {
		c.log.Warn("Could not renew the encrypted session", "with", peer.User, "cause", err)
	}
}
