package matrix

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"deskbridge/backend/journal"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

// syncFilter asks for to-device events alone, which cannot be filtered out.
const syncFilter = `{"presence":{"not_types":["*"]},"account_data":{"not_types":["*"]},` +
	`"room":{"rooms":[],"timeline":{"limit":1,"not_types":["*"]},"state":{"not_types":["*"]},` +
	`"ephemeral":{"not_types":["*"]},"account_data":{"not_types":["*"]}}}`

// longPoll is how long the homeserver holds a sync that has nothing to report.
const longPoll = 30 * time.Second

// batch is the part of a sync reply that we use. Events stay raw, so a malformed one spoils only itself.
type batch struct {
	Next     string `json:"next_batch"`
	ToDevice struct {
		Events []json.RawMessage `json:"events"`
	} `json:"to_device"`
	KeyCounts mautrix.OTKCount `json:"device_one_time_keys_count"`
}

func (c *Channel) receive(ctx context.Context, handler Handler) error {
	var since string
	if err := c.db.Read(func(tx *journal.Tx) error { return tx.Get("SELECT sync_token FROM matrix_device").Scan(&since) }); err != nil {
		return err
	}
	online, failures := false, 0
	for {
		next, err := c.sync(ctx, since, online)
		if status(err) == http.StatusBadRequest && since != "" { // As after the homeserver's restore from a backup.
			since = ""
			_ = pause(ctx, err, 3) // One that refuses every position must not be asked without rest.
			continue
		}
		if err != nil {
			if ctx.Err() != nil || !passing(err) {
				return c.explain(err)
			}
			if failures == 0 {
				handler.Connection(c.explain(err))
			}
			_ = pause(ctx, err, failures)
			online, failures = false, failures+1
			continue
		}
		if !online {
			handler.Connection(nil)
		}
		online, failures = true, 0
		for _, event := range next.ToDevice.Events {
			if err := c.take(ctx, event, handler); err != nil {
				return err
			}
		}
		// The next sync acknowledges the batch. After a crash before this write, its events come
		// again, and are known as repeats.
		if next.Next != since {
			since = next.Next
			if err := c.db.WriteLazily(func(tx *journal.Tx) error { return tx.Exec("UPDATE matrix_device SET sync_token = ?", since) }); err != nil {
				c.log.Error("Could not save the sync position", "cause", err)
			}
		}
		if next.KeyCounts.SignedCurve25519 <= keyStock/2 {
			if err := c.restock(ctx); err != nil && ctx.Err() == nil {
				c.log.Warn("Could not upload one-time keys", "cause", c.explain(err))
			}
		}
	}
}

// sync fetches the next batch. On a new connection it first checks the keys of both sides, and
// does not wait for events.
func (c *Channel) sync(ctx context.Context, since string, online bool) (next batch, err error) {
	wait := longPoll
	if !online {
		wait = 0
		if err := c.publish(ctx); err != nil {
			return next, err
		}
		if err := c.verify(ctx); err != nil {
			return next, err
		}
	}
	query := map[string]string{"timeout": strconv.FormatInt(wait.Milliseconds(), 10), "filter": syncFilter, "set_presence": "offline"}
	if since != "" {
		query["since"] = since
	}
	_, err = c.client.MakeRequest(ctx, http.MethodGet, c.client.BuildURLWithQuery(mautrix.ClientURLPath{"v3", "sync"}, query), nil, &next)
	return next, err
}

// take decrypts one event and hands it over. While that cannot be stored, it waits.
func (c *Channel) take(ctx context.Context, raw json.RawMessage, handler Handler) error {
	from, peer, message, ok := c.addressed(raw)
	if !ok {
		overhear(raw, handler)
		return nil
	}
	for attempt := 0; ; attempt++ {
		err := c.db.Write(func(tx *journal.Tx) error { return c.open(tx, from, peer, message, handler) })
		if errors.Is(err, errWedged) {
			c.log.Warn("Could not decrypt a message; starting a new session", "from", from.User)
			c.Renew(ctx, from)
			err = nil
		}
		switch {
		case err == nil, errors.Is(err, errRepeated):
			if attempt > 0 {
				handler.Connection(nil)
			}
			return nil
		case attempt == 0:
			handler.Connection(err)
		}
		if pause(ctx, err, attempt) != nil {
			return err
		}
	}
}

// addressed returns the ciphertext of an event that claims to be from a pinned device to this one.
// Everything else, such as other devices' room keys, is passed over unread.
func (c *Channel) addressed(raw json.RawMessage) (from Pin, peer id.Curve25519, message ciphertext, ok bool) {
	var outer struct {
		Type    string    `json:"type"`
		Sender  id.UserID `json:"sender"`
		Content envelope  `json:"content"`
	}
	if json.Unmarshal(raw, &outer) != nil || outer.Type != encryptedType || outer.Content.Algorithm != id.AlgorithmOlmV1 {
		return from, peer, message, false
	}
	message, forUs := outer.Content.Ciphertext[c.identity]
	for _, pin := range c.Pins() {
		if peer = c.keyOf(pin); forUs && pin.User == outer.Sender && peer != "" && peer == outer.Content.SenderKey {
			return pin, peer, message, true
		}
	}
	return from, peer, message, false
}

func (c *Channel) open(tx *journal.Tx, from Pin, peer id.Curve25519, message ciphertext, handler Handler) error {
	var unsent int
	if err := tx.Get("SELECT count(*) FROM matrix_outbox").Scan(&unsent); err != nil {
		return err
	}
	if unsent >= maxOutbox {
		return journal.ErrFull
	}
	plain, err := decrypt(tx, peer, message)
	if errors.Is(err, errWedged) {
		return whyUnreadable(tx, message)
	}
	if err != nil {
		return err
	}
	if err := noteHeard(tx, message); err != nil {
		return err
	}
	var inner payload
	if json.Unmarshal(plain, &inner) != nil || !c.authentic(inner, from) {
		c.log.Warn("Ignored a message that names the wrong sender or recipient", "from", from.User)
		return nil //nolint:nilerr // The session has moved on, which must be kept.
	}
	return handler.Receive(tx, Message{From: from, Type: inner.Type, Content: inner.Content})
}
