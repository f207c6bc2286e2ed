//go:build linux

package x11

import (
	"context"
	"slices"
	"time"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
)

// lentKeyDelay is how long a program that answers no pings gets to read a lent key.
const lentKeyDelay = 100 * time.Millisecond

// Drain implements [platform.Windows]. A program reads its events in order, so its answer to a
// _NET_WM_PING shows that it has read the input before it.
func (d *Desktop) Drain(ctx context.Context, window platform.WindowID) error {
	d.awaitReplay()
	if window != 0 {
		client := d.client(xproto.Window(window))
		if slices.Contains(words(d.property(client, d.atoms.protocols)), uint32(d.atoms.ping)) {
			return d.ping(ctx, client)
		}
	}
	if !d.input.hasLentKeys() {
		return nil
	}
	select {
	case <-time.After(lentKeyDelay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// flushEvents returns once readEvents has handled everything that the server has sent so far.
func (d *Desktop) flushEvents() error {
	return d.ping(context.Background(), d.helper)
}

// closedCheckInterval is how often an unanswered ping looks whether its window has closed.
const closedCheckInterval = 20 * time.Millisecond

func (d *Desktop) ping(ctx context.Context, window xproto.Window) error {
	serial := d.pingCount.Add(1)
	answered, remove := d.pings.add(serial)
	defer remove()
	message := xproto.ClientMessageEvent{
		Format: 32, Window: window, Type: d.atoms.protocols,
		Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(d.atoms.ping), serial, uint32(window), 0, 0}),
	}
	xproto.SendEvent(d.conn, false, window, xproto.EventMaskNoEvent, string(message.Bytes()))
	check := time.NewTicker(closedCheckInterval)
	defer check.Stop()
	for {
		select {
		case <-answered:
			return nil
		case <-check.C:
			if _, err := xproto.GetWindowAttributes(d.conn, window).Reply(); err != nil && window != d.helper {
				return nil // A closed window has no input left to handle.
			}
		case <-ctx.Done():
			return ctx.Err()
		case <-d.lost:
			return errLost
		}
	}
}

func (d *Desktop) noteMessage(message xproto.ClientMessageEvent) {
	if data := message.Data.Data32; message.Type == d.atoms.protocols && data[0] == uint32(d.atoms.ping) {
		d.pings.signal(data[1])
	}
}
