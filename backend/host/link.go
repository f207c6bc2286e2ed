package host

import (
	"context"
	"slices"
	"sync"

	"deskbridge/backend/engine"
	"deskbridge/backend/journal"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/peers"
	"deskbridge/backend/settings"

	"maunium.net/go/mautrix/id"
)

// link is a running channel, with the doors on it.
type link struct {
	*mindroom.Door
	channel *matrix.Channel
	tunnel  *peers.Tunnel   // Nil on a link that only claims a code.
	life    context.Context //nolint:containedctx // It ends, with the cause, when the channel fails for good.
	end     context.CancelCauseFunc
	online  chan struct{} // Closed once the homeserver has been reached.
	done    chan struct{}
}

// Receive gives each door its own events. Each then refuses a device that is not one of its callers.
func (l *link) Receive(tx *journal.Tx, message matrix.Message) error {
	if message.Type != peers.EventType {
		return l.Door.Receive(tx, message)
	}
	if l.tunnel != nil {
		tx.AfterCommit(func() { l.tunnel.Receive(message) })
	}
	return nil
}

func (l *link) Overhear(sender id.UserID, content []byte) {
	if l.tunnel != nil {
		l.tunnel.Overhear(sender, content)
	}
}

func (h *Host) openChannel(proxy matrix.Proxy, pins ...matrix.Pin) (*matrix.Channel, error) {
	if _, err := matrix.SavedDevice(h.store.DB); err != nil {
		return nil, err
	}
	if err := h.store.Unlock(); err != nil {
		return nil, err
	}
	return matrix.Open(h.store.DB, h.options.Log, pins, h.options.Proxy.Or(proxy))
}

// runLink serves a channel, and calls failed if it ends without being shut.
func (h *Host) runLink(channel *matrix.Channel, e *engine.Engine, tunnel *peers.Tunnel, connection func(error), failed func(*link, error)) *link {
	l := &link{channel: channel, tunnel: tunnel, online: make(chan struct{}), done: make(chan struct{})}
	reached := sync.OnceFunc(func() { close(l.online) })
	l.Door = mindroom.New(channel, h.store.DB, h.options.Log, e, func(err error) {
		if connection(err); err == nil {
			reached()
		}
	})
	l.life, l.end = context.WithCancelCause(context.Background())
	go func() {
		err := channel.Run(l.life, l, func() {
			if l.Close(); tunnel != nil {
				tunnel.Close()
			}
		})
		l.end(err)
		if close(l.done); err != nil {
			failed(l, err)
		}
	}()
	return l
}

func (l *link) shut() {
	l.end(nil)
	<-l.done
}

// openLink returns the bridge's link, which it starts if there is none.
func (b *Bridge) openLink() (*link, error) {
	b.doors.Lock()
	defer b.doors.Unlock()
	if b.closed {
		return nil, errEnding
	}
	if running := b.currentLink(); running != nil {
		return running, nil
	}
	channel, err := b.host.openChannel(matrix.Proxy{}, b.pins()...)
	if err != nil {
		return nil, err
	}
	b.noteConnection(Connecting, nil)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.link = b.host.runLink(channel, b.engine, b.newTunnel(channel), func(err error) {
		b.noteConnection(map[bool]Connection{true: Online, false: Reconnecting}[err == nil], err)
	}, b.noteLinkFailed)
	return b.link, nil
}

func (b *Bridge) currentLink() *link {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.link
}

// pins lists the Matrix devices that are to be heard: those of callers, and of peers.
func (b *Bridge) pins() []matrix.Pin { return b.host.pinsWith(b.admitted()) }

func (h *Host) pinsWith(callers []settings.Caller) []matrix.Pin {
	pins := settings.Controllers(callers)
	for _, computer := range h.savedPeers() {
		if computer.OnMatrix() && !slices.Contains(pins, computer.Matrix) {
			pins = append(pins, computer.Matrix)
		}
	}
	return pins
}

// release stops hearing those of the devices that are not wanted, and shuts a link that is left with none.
func (b *Bridge) release(devices ...matrix.Pin) {
	wanted, running := b.pins(), b.currentLink()
	for _, device := range devices {
		if running != nil && !slices.Contains(wanted, device) {
			running.channel.Distrust(device)
		}
	}
	if len(wanted) == 0 {
		b.shutLink()
		b.noteConnection(Online, nil)
	}
}

func (b *Bridge) noteLinkFailed(failed *link, why error) {
	b.mu.Lock()
	current := b.link == failed
	if current {
		b.link = nil
	}
	b.mu.Unlock()
	if current {
		b.endMatrixAuthority()
		b.endIfDoorless(why)
		b.noteConnection(Online, why)
	}
}

// shutLink leaves the bridge without Matrix, once every command that it took has an answer.
func (b *Bridge) shutLink() {
	b.doors.Lock()
	defer b.doors.Unlock()
	b.mu.Lock()
	running := b.link
	b.link = nil
	b.mu.Unlock()
	if running != nil {
		b.endMatrixAuthority()
		running.shut()
		b.noteConnection(Online, nil)
	}
}

// endMatrixAuthority keeps leases and commands from outliving the channel that they were for.
func (b *Bridge) endMatrixAuthority() {
	b.endAuthority(func(c settings.Caller) bool { return c.Controller != matrix.Pin{} })
}

func (b *Bridge) endAuthority(of func(settings.Caller) bool) {
	for _, c := range b.admitted() {
		if of(c) {
			_, _ = b.authority.RevokeLease(idOf(c)), b.authority.RevokeShell(idOf(c)) // One that has gone has neither.
		}
	}
}

func (b *Bridge) noteConnection(connection Connection, fault error) {
	b.mu.Lock()
	b.connection, b.fault = connection, fault
	b.mu.Unlock()
	b.host.options.Changed()
}
