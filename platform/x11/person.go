//go:build linux

package x11

import (
	"errors"
	"fmt"
	"image"
	"sync/atomic"
	"time"

	"deskbridge/platform"

	"github.com/jezek/xgb/record"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// person tells the person's input from ours. RECORD reports every device event, in order with our
// own XTEST requests, and the server makes each of our events right after the request for it. So
// an event that follows no such request is not ours, even when another XTEST client made it.
type person struct {
	corner    atomic.Pointer[image.Rectangle]
	escape    byte // The keycode of the Stop shortcut's key.
	stream    *socket
	ended     chan struct{}
	marks     waiters[uint16]
	markCount atomic.Uint32
}

// RECORD's request that starts the stream, and the kinds of its replies.
const (
	recordEnableContext = 5

	recordFromServer  = 0
	recordFromClient  = 1
	recordStartOfData = 4
)

// WatchPerson implements [platform.Input].
func (d *Desktop) WatchPerson(fn func(platform.PersonEvent)) error {
	id, err := record.NewContextId(d.conn)
	if err != nil {
		return errLost
	}
	wanted := record.Range{
		DeviceEvents: record.Range8{First: xproto.KeyPress, Last: xproto.MotionNotify},
		ExtRequests: record.ExtRange{
			Major: record.Range8{First: d.input.xtest, Last: d.input.xtest},
			Minor: record.Range16{First: xtestGetVersion, Last: xtestFakeInput},
		},
	}
	ours := []record.ClientSpec{record.ClientSpec(d.input.socket.idBase), record.ClientSpec(d.helper)}
	if err := record.CreateContextChecked(d.conn, id, 0, uint32(len(ours)), 1, ours, []record.Range{wanted}).Check(); err != nil {
		return fmt.Errorf("watch the pointer and keyboard: %w", err)
	}
	d.input.mu.Lock()
	layout, err := d.input.newTypist()
	d.input.mu.Unlock()
	if err != nil {
		return err
	}
	d.person.escape = layout.strokes[namedKeys[platform.KeyEscape]].code
	stream, err := dial(d.conn.DisplayNumber)
	if err != nil {
		return err
	}
	first, err := stream.call(request(d.extension("RECORD").MajorOpcode, recordEnableContext, little.AppendUint32(nil, uint32(id))...))
	if err != nil || first[1] != recordStartOfData {
		stream.close()
		return errors.Join(errors.New("the X server does not report input"), err)
	}
	d.person.stream, d.person.ended = stream, make(chan struct{})
	go d.person.read(fn)
	return nil
}

func (p *person) read(report func(platform.PersonEvent)) {
	defer close(p.ended)
	const headerSize, eventSize = 32, 32
	var expected byte // The type of event that our last request asked for.
	for {
		reply, err := p.stream.reply()
		if err != nil {
			return
		}
		data := reply[headerSize:]
		for reply[1] == recordFromClient && len(data) >= 8 {
			expected = 0
			switch data[1] {
			case xtestFakeInput:
				expected = data[4]
			case xtestGetVersion:
				p.marks.signal(little.Uint16(data[6:]))
			}
			data = data[min(len(data), max(4, 4*int(little.Uint16(data[2:])))):]
		}
		for ; reply[1] == recordFromServer && len(data) >= eventSize; data = data[eventSize:] {
			kind := data[0] & 0x7f
			if kind == expected {
				expected = 0
				continue
			}
			at := image.Pt(int(int16(little.Uint16(data[20:]))), int(int16(little.Uint16(data[22:]))))
			const stopModifiers = xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMaskShift
			report(platform.PersonEvent{
				Time: time.Now(), AtCorner: kind == xproto.MotionNotify && at.In(*p.corner.Load()),
				StopKeys: kind == xproto.KeyPress && data[1] == p.escape && little.Uint16(data[28:])&stopModifiers == stopModifiers,
			})
		}
	}
}

// SyncPerson implements [platform.Input]: it puts a numbered request into the stream, and waits
// for it to come out.
func (d *Desktop) SyncPerson() error {
	p := &d.person
	if p.stream == nil {
		return errors.New("the person's input is not being watched")
	}
	mark := uint16(p.markCount.Add(1))
	seen, remove := p.marks.add(mark)
	defer remove()
	if _, err := xtest.GetVersion(d.conn, 2, mark).Reply(); err != nil {
		return errLost
	}
	select {
	case <-seen:
		return nil
	case <-p.ended:
		return errLost
	}
}

func (p *person) close() {
	if p.stream != nil {
		p.stream.close()
		<-p.ended
	}
}
