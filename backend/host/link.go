package host

import (
	"context"

	"deskbridge/backend/engine"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
)

// link is the MindRoom door on its running channel.
type link struct {
	channel *matrix.Channel
	door    *mindroom.Door
	life    context.Context //nolint:containedctx // It ends, with the cause, when the channel fails for good.
	end     context.CancelCauseFunc
	done    chan struct{}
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
func (h *Host) runLink(channel *matrix.Channel, e *engine.Engine, connection func(error), failed func(*link, error)) *link {
	l := &link{channel: channel, door: mindroom.New(channel, h.store.DB, h.options.Log, e, connection), done: make(chan struct{})}
	l.life, l.end = context.WithCancelCause(context.Background())
	go func() {
		err := l.door.Run(l.life)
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
	b.mu.Lock()
	running, pins := b.link, settings.Controllers(b.callers)
	b.mu.Unlock()
	if b.closed {
		return nil, errEnding
	}
	if running != nil {
		return running, nil
	}
	channel, err := b.host.openChannel(matrix.Proxy{}, pins...)
	if err != nil {
		return nil, err
	}
	b.noteConnection(Connecting, nil)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.link = b.host.runLink(channel, b.engine, func(err error) {
		b.noteConnection(map[bool]Connection{true: Online, false: Reconnecting}[err == nil], err)
	}, b.noteLinkFailed)
	return b.link, nil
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
	for _, c := range b.admitted() {
		if !c.IsLocal() {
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
