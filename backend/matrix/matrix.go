// Package matrix is an end-to-end encrypted channel to pinned Matrix devices. [Reach] and a sign-in create
// this computer's device; [Open] and [Channel.Run] then exchange Olm to-device events, with no room and
// no inbound port.
//
// It uses mautrix's Olm primitives and not its OlmMachine, which keeps ratchets in memory and
// checks no pins. Here every ratchet step is read from and written to the caller's transaction, so
// a message is decrypted and journaled together or not at all.
package matrix

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"deskbridge/backend/journal"

	"golang.org/x/sync/errgroup"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

// Device is this computer's Matrix identity.
type Device struct {
	Homeserver string      `json:"homeserver"`
	User       id.UserID   `json:"user"`
	ID         id.DeviceID `json:"id"`
	Key        id.Ed25519  `json:"key"`
	Proxy      Proxy       `json:"proxy"`
}

// ErrNotSignedIn means that there is no device yet.
var ErrNotSignedIn = errors.New("this computer is not signed in to Matrix")

// SavedDevice returns the device, or ErrNotSignedIn. The database need not be unlocked.
func SavedDevice(db *journal.DB) (device Device, err error) {
	err = db.Read(func(tx *journal.Tx) error {
		return tx.Get("SELECT homeserver, user_id, device_id, ed25519, cloudflare_access, headers_file FROM matrix_device").
			Scan(&device.Homeserver, &device.User, &device.ID, &device.Key, &device.Proxy.CloudflareAccess, &device.Proxy.HeadersFile)
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotSignedIn
	}
	return device, err
}

// Message is an authenticated event from a pinned device.
type Message struct {
	From    Pin
	Type    string
	Content []byte // A JSON object.
}

// Handler receives what happens on a running channel, from one goroutine.
type Handler interface {
	// Connection is called with nil when the homeserver is reached, before any message, and with
	// the cause each time it is lost, or messages must wait because they cannot be stored.
	Connection(err error)

	// Receive is called in the transaction that decrypts the message. After an error both are
	// undone, and the message is offered again later.
	Receive(tx *journal.Tx, message Message) error

	// Overhear is given each event of the OpenType. Only the homeservers vouch for its sender, and
	// it may come twice. It must not block.
	Overhear(sender id.UserID, content []byte)
}

// Channel sends and receives as the saved device. It is safe for concurrent use.
type Channel struct {
	Device Device

	db       *journal.DB
	log      *slog.Logger
	client   *mautrix.Client
	gate     *gate
	identity id.Curve25519
	wake     chan struct{} // The outbox has something new.

	mu      sync.Mutex
	peers   map[Pin]id.Curve25519 // The trusted devices.
	renewed map[Pin]time.Time
	uploads map[Pin]upload
}

// Open prepares a channel that trusts the pins. It sends nothing yet. The database must be unlocked.
// What proxy names is used beside, or in place of, what the device has saved.
func Open(db *journal.DB, log *slog.Logger, pins []Pin, proxy Proxy) (*Channel, error) {
	device, err := SavedDevice(db)
	if err != nil {
		return nil, err
	}
	gate, err := proxy.Or(device.Proxy).open(device.Homeserver)
	if err != nil {
		return nil, err
	}
	c := &Channel{
		Device: device, db: db, log: log, gate: gate, wake: make(chan struct{}, 1),
		peers: map[Pin]id.Curve25519{}, renewed: map[Pin]time.Time{}, uploads: map[Pin]upload{},
	}
	var token []byte
	err = db.Read(func(tx *journal.Tx) error {
		for _, pin := range pins {
			var key id.Curve25519
			if err := tx.Get("SELECT coalesce(max(curve25519), '') FROM matrix_peers WHERE ed25519 = ?", pin.Key).Scan(&key); err != nil {
				return err
			}
			c.peers[pin] = key
		}
		keys, err := loadAccount(tx)
		if err != nil {
			return err
		}
		c.identity = keys.IdKeys.Curve25519.B64Encoded()
		token, err = unseal(tx, tx.Get("SELECT token FROM matrix_device"))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the Matrix session: %w", err)
	}
	c.client, err = newClient(device.Homeserver, string(token), gate)
	return c, err
}

// lastDelivery is how long Run goes on sending after it has been told to end.
const lastDelivery = 2 * time.Second

// Run receives and sends until ctx ends, and then returns nil. It rides out network and server
// faults. It returns an error when the device is signed out, or no pin is left to trust.
//
// Before returning it calls finish, which may still queue events, and tries to deliver those.
func (c *Channel) Run(ctx context.Context, handler Handler, finish func()) error {
	defer c.release()
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.receive(groupCtx, handler) })
	group.Go(func() error { return c.keepDelivering(groupCtx) })
	group.Go(func() error { return c.keepVerifying(groupCtx) })
	err := group.Wait()
	if ctx.Err() != nil {
		err = nil
	}
	finish()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastDelivery)
	defer cancel()
	_ = c.deliver(last) // What is left goes out at the next start.
	return err
}

// release lets go of what a channel holds between requests.
func (c *Channel) release() {
	c.gate.close()
	c.client.Client.CloseIdleConnections()
}

func unseal(tx *journal.Tx, row journal.Row) ([]byte, error) {
	var sealed []byte
	if err := row.Scan(&sealed); err != nil {
		return nil, err
	}
	return tx.Cipher().Open(sealed)
}
