//go:build linux

package wayland

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"
)

// clipboard uses the data-control protocol, whose two names have the same messages.
type clipboard struct {
	conn    *wire.Conn
	manager wire.Object
	device  func() wire.Object

	mu      sync.Mutex
	serial  uint64
	offers  map[uint32]*offer
	current *offer
}

// offer is something that was copied.
type offer struct {
	wire.Object
	formats []string
}

const errNoClipboard platform.Refusal = "This desktop gives the clipboard only to the window that has the focus, so it cannot be read or written."

var textFormats = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"}

// secretFormat is how password managers mark what they copy.
const secretFormat = "x-kde-passwordManagerHint"

func newClipboard(d *Desktop) *clipboard {
	const getDevice = 1
	c := &clipboard{conn: d.conn, manager: d.bind(1, "ext_data_control_manager_v1", "zwlr_data_control_manager_v1"), offers: map[uint32]*offer{}}
	c.device = sync.OnceValue(func() wire.Object { return c.manager.Send(getDevice, wire.Handler(c.follow), d.seat) })
	return c
}

func (c *clipboard) follow(e *wire.Event) {
	const offered, selected, primarySelected, destroyOffer = 0, 1, 3, 1
	c.mu.Lock()
	defer c.mu.Unlock()
	id := e.Uint()
	ended := c.offers[id]
	delete(c.offers, id)
	switch e.Opcode {
	case offered:
		o := &offer{}
		c.offers[id], o.Object = o, c.conn.Adopt(id, func(e *wire.Event) { o.formats = append(o.formats, e.Text()) })
		return
	case selected:
		c.serial++
		c.current, ended = ended, c.current
	case primarySelected:
	}
	if ended != nil {
		ended.Send(destroyOffer)
	}
}

// ClipboardSerial implements [platform.Clipboard]. Where copies cannot be seen it never changes, so no copy counts as a caller's.
func (c *clipboard) ClipboardSerial() (uint64, error) {
	if c.manager.ID == 0 {
		return 0, nil
	}
	c.device()
	err := c.conn.Sync()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.serial, err
}

// SelectionOwner implements [platform.Clipboard]. Wayland never says who it is.
func (*clipboard) SelectionOwner() (int, error) { return -1, nil }

// ReadClipboard implements [platform.Clipboard].
func (c *clipboard) ReadClipboard(ctx context.Context, limit int) ([]byte, error) {
	if c.manager.ID == 0 {
		return nil, errNoClipboard
	}
	if _, err := c.ClipboardSerial(); err != nil {
		return nil, err
	}
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer from.Close()
	err = c.receive(to)
	if _ = to.Close(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = from.Close() })()
	text, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return text, err
}

// receive has the clipboard's text, if it has any, written to a pipe.
func (c *clipboard) receive(pipe *os.File) error {
	const receive = 0
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		return nil
	}
	if slices.Contains(c.current.formats, secretFormat) {
		return platform.ErrConcealed
	}
	if index := slices.IndexFunc(textFormats, func(format string) bool { return slices.Contains(c.current.formats, format) }); index >= 0 {
		c.current.Send(receive, textFormats[index], pipe)
	}
	return nil
}

// pasteLimit is how long a program gets to take the text.
const pasteLimit = 5 * time.Second

// WriteClipboard implements [platform.Clipboard]. The text is there until Close, unless a clipboard manager takes it over.
func (c *clipboard) WriteClipboard(text string) error {
	const createSource, offerFormat, destroySource, wanted, setSelection = 0, 0, 1, 0, 0
	if c.manager.ID == 0 {
		return errNoClipboard
	}
	var source wire.Object
	c.mu.Lock()
	source = c.manager.Send(createSource, wire.Handler(func(e *wire.Event) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e.Opcode != wanted {
			source.Send(destroySource)
		} else if pipe := e.File(); pipe != nil {
			go func() {
				defer pipe.Close()
				_ = pipe.SetWriteDeadline(time.Now().Add(pasteLimit))
				_, _ = pipe.WriteString(text) // A program may take only some.
			}()
		}
	}))
	c.mu.Unlock()
	for _, format := range textFormats {
		source.Send(offerFormat, format)
	}
	c.device().Send(setSelection, source)
	return c.conn.Sync()
}
