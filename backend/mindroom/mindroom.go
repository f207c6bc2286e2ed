// Package mindroom is the door for a MindRoom cloud. It speaks MindRoom's desktop protocol over a
// Matrix channel, and translates its commands into actions of the catalogue.
//
// [ParseSetup] reads what the person pasted from the chat, [Door.Pair] claims the pairing code, and
// [Door.Receive] takes commands.
package mindroom

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"deskbridge/backend/consent"
	"deskbridge/backend/engine"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/visible"
)

// The protocol's event types.
const (
	claimType    = "io.mindroom.desktop.pairing_claim.v1"
	acceptedType = "io.mindroom.desktop.pairing_accepted.v1"
	commandType  = "io.mindroom.desktop.command.v2"
	responseType = "io.mindroom.desktop.response.v2"
)

// version is the v of every content, whatever its type ends in.
const version = 2

const doorName = "matrix"

// CallerID returns the id of a requester and agent behind a controller device.
func CallerID(controller matrix.Pin, requester, agent string) consent.CallerID {
	return consent.CallerID(fmt.Sprintf("%s %q %q", origin(controller), requester, agent))
}

// CallerName returns how a caller is shown to the person.
func CallerName(requester, agent string) string {
	return visible.Escape(agent + " for " + requester)
}

const originPrefix = "mindroom "

// origin separates one controller's journal from another's.
func origin(controller matrix.Pin) string {
	return fmt.Sprintf(originPrefix+"%q %q %q", controller.User, controller.Device, controller.Key)
}

// Door serves the controllers that its channel trusts.
type Door struct {
	channel    *matrix.Channel
	db         *journal.DB
	log        *slog.Logger
	engine     *engine.Engine
	connection func(error)

	resumed  sync.Once
	replies  sync.WaitGroup
	accepted chan acceptance

	// ctx bounds the runs and the uploads of their replies; it ends when the door closes.
	ctx    context.Context //nolint:containedctx // Commands outlive the call that receives them.
	cancel context.CancelCauseFunc
}

// New returns a door. With a nil engine it can pair, and refuses every command. It calls
// connection as [matrix.Handler] describes.
func New(channel *matrix.Channel, db *journal.DB, log *slog.Logger, e *engine.Engine, connection func(error)) *Door {
	d := &Door{channel: channel, db: db, log: log, engine: e, connection: connection, accepted: make(chan acceptance, 8)}
	d.ctx, d.cancel = context.WithCancelCause(context.Background())
	return d
}

// Close halts the door's runs, and gives every command that it had taken an answer.
func (d *Door) Close() {
	d.cancel(consent.ErrStopped)
	d.replies.Wait()
}

// Connection is as [matrix.Handler]'s.
func (d *Door) Connection(err error) {
	d.connection(err)
	if err == nil && d.engine != nil {
		d.resumed.Do(d.resume)
	}
}

// Receive is as [matrix.Handler]'s.
func (d *Door) Receive(tx *journal.Tx, message matrix.Message) error {
	switch message.Type {
	case commandType:
		return d.admit(tx, message)
	case acceptedType:
		d.noteAcceptance(message)
	}
	return nil // Room keys share the session, and are of no use here.
}
