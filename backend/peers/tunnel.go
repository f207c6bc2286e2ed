package peers

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
)

// EventType is that of every encrypted event between two Deskbridges.
const EventType = "app.deskbridge.peer.v1"

// frame is the content of one.
type frame struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`  // Of the request that it is about.
	Now  int64  `json:"now"` // The sender's clock, in Unix milliseconds.

	Method  string `json:"method,omitempty"`
	Path    string `json:"path,omitempty"`
	Expires int64  `json:"expires,omitempty"` // By the receiver's clock, so that the two need not agree.
	Status  int    `json:"status,omitempty"`

	Header http.Header   `json:"header,omitempty"`
	Body   []byte        `json:"body,omitempty"`
	Media  *matrix.Media `json:"media,omitempty"` // In place of a large body.
}

// The kinds of frame that a client sends.
const (
	request = "request"
	waiting = "waiting" // It still wants the response.
	hangUp  = "hang_up"
)

// Those that a server sends.
const (
	response = "response" // Or, with a status below 200, a step towards it.
	working  = "working"  // The answer to waiting.
	expired  = "expired"  // The request was not looked at.
	lost     = "lost"     // No response will come.
	unpaired = "unpaired" // Nothing more will be heard. It is about no one request.
)

// A homeserver keeps events for a device that is away, so a command expires soon after it is sent,
// and halts soon after its client was last heard. The client waits longer than either.
const (
	pulse       = 5 * time.Second
	commandLife = 3 * pulse
	patience    = 4 * pulse
)

// maxInline is the largest body that, twice in Base64, still fits an event of 64 KiB.
const maxInline = 32 << 10

// TunnelOptions connect a tunnel to the rest of the bridge.
type TunnelOptions struct {
	// Identify returns the caller that a device speaks for, if it is a peer that may use this computer.
	Identify func(matrix.Pin) (agentapi.Caller, bool)
	Handler  http.Handler
	// Heard is called with each device that has answered anything.
	Heard      func(matrix.Pin)
	Name       func() string // This computer's.
	Invitation func() *Invitation
	Log        *slog.Logger
}

// Tunnel carries HTTP between Deskbridges on a Matrix channel, in both directions, and their pairings.
type Tunnel struct {
	options TunnelOptions
	channel *matrix.Channel
	db      *journal.DB
	life    context.Context //nolint:containedctx // Requests outlive the call that receives them.
	end     context.CancelCauseFunc
	busy    sync.WaitGroup

	mu      sync.Mutex
	sent    map[exchangeKey]chan frame
	serving map[exchangeKey]*served
	clocks  map[matrix.Pin]reading
	refused map[matrix.Pin]bool // They have unpaired this computer.
	answers chan Step           // While this computer is joining another.
}

type exchangeKey struct {
	device matrix.Pin
	id     string
}

// reading is another computer's clock at one moment. Having travelled, it is never ahead.
type reading struct {
	theirs int64
	at     time.Time
}

// NewTunnel returns a tunnel, which must be given the channel's events of its types.
func NewTunnel(channel *matrix.Channel, db *journal.DB, options TunnelOptions) *Tunnel {
	t := &Tunnel{
		options: options, channel: channel, db: db,
		sent: map[exchangeKey]chan frame{}, serving: map[exchangeKey]*served{}, clocks: map[matrix.Pin]reading{}, refused: map[matrix.Pin]bool{},
	}
	t.life, t.end = context.WithCancelCause(context.Background())
	return t
}

// Close halts every request, and returns once each has been answered.
func (t *Tunnel) Close() {
	t.end(agentapi.ErrServerStopped)
	t.busy.Wait()
}

// Receive takes an event of the EventType, once the transaction that decrypted it has committed.
func (t *Tunnel) Receive(message matrix.Message) {
	var f frame
	if json.Unmarshal(message.Content, &f) != nil {
		return
	}
	key := exchangeKey{message.From, f.ID}
	if f.Kind == request || f.Kind == waiting || f.Kind == hangUp {
		t.take(key, f)
		return
	}
	t.mu.Lock()
	t.clocks[message.From], t.refused[message.From] = reading{f.Now, time.Now()}, t.refused[message.From] || f.Kind == unpaired
	awaited := false
	for other, inbox := range t.sent {
		if other == key || f.Kind == unpaired && other.device == key.device {
			select {
			case inbox <- f:
				awaited = true
			default:
			}
		}
	}
	t.mu.Unlock()
	if !awaited {
		t.options.Heard(message.From)
	}
}

// send queues a frame, with a large body as an attachment.
func (t *Tunnel) send(ctx context.Context, key exchangeKey, f frame) (err error) {
	if len(f.Body) > maxInline {
		if f.Media, err = t.channel.Upload(ctx, key.device, f.Body, "application/octet-stream"); err != nil {
			return err
		}
		f.Body = nil
	}
	f.ID, f.Now = key.id, time.Now().UnixMilli()
	content, err := matrix.Marshal(f)
	if err != nil {
		return err
	}
	return t.db.Write(func(tx *journal.Tx) error { return t.channel.Queue(tx, key.device, EventType, content) })
}

// signal sends a frame whose loss the other side makes up for by its time limits.
func (t *Tunnel) signal(key exchangeKey, f frame) {
	if err := t.send(t.life, key, f); err != nil {
		t.options.Log.Warn("Could not write to a peer", "user", key.device.User, "cause", err)
	}
}

func (t *Tunnel) bodyOf(ctx context.Context, f frame, limit int) ([]byte, error) {
	if f.Media == nil {
		return f.Body, nil
	}
	return t.channel.Download(ctx, *f.Media, limit)
}
