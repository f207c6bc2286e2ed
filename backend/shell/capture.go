package shell

import (
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"deskbridge/backend/action"
)

// maxOutput is how much of one stream is kept. The rest is read and dropped.
const maxOutput = 10 << 20

// capture holds the start of a stream as valid UTF-8. Bytes that it holds never change.
type capture struct {
	mu     sync.Mutex
	text   []byte
	capped bool
}

var errCapped = errors.New("the capture is full")

// fill reads a stream to its end, with U+FFFD in place of what is not UTF-8.
func (c *capture) fill(stream io.Reader) {
	if _, err := io.Copy(c, unicode.UTF8.NewDecoder().Reader(stream)); errors.Is(err, errCapped) {
		// A large buffer, since Discard would take a pipe's worth in eight reads.
		_, _ = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{stream}, make([]byte, 64<<10))
	}
}

// Write takes whole characters.
func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := maxOutput - len(c.text)
	if len(data) <= room {
		c.text = append(c.text, data...)
		return len(data), nil
	}
	for room > 0 && !utf8.RuneStart(data[room]) {
		room--
	}
	c.text, c.capped = append(c.text, data[:room]...), true
	return room, errCapped
}

// from returns the stream from an offset, or whole.
func (c *capture) from(offset *int, running bool) (action.Stream, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	stream := action.Stream{Text: c.text, Capped: c.capped, Newest: running && offset == nil}
	if offset == nil {
		return stream, nil
	}
	if *offset > len(c.text) || *offset < len(c.text) && !utf8.RuneStart(c.text[*offset]) {
		return action.Stream{}, action.Errorf(action.Invalid,
			"The offset is inside a character, or past the %d bytes of output so far. Use the next offset of an earlier reply.", len(c.text))
	}
	stream.Text, stream.Start = c.text[*offset:], *offset
	return stream, nil
}
