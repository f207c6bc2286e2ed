//go:build linux

package atspi

import (
	"bufio"
	"net"
	"sync"
)

// transport carries D-Bus messages in few system calls. The library's own takes several for each
// reply, and wakes the program once for each question.
type transport struct {
	*bufio.Reader
	socket net.Conn

	mu      sync.Mutex
	unsent  []byte
	sending bool
}

func newTransport(socket net.Conn) *transport {
	return &transport{Reader: bufio.NewReaderSize(socket, 32<<10), socket: socket}
}

// maxUnsent bounds what piles up for a program that has hung.
const maxUnsent = 4 << 20

// Write returns at once. A failure closes the socket, which the library learns of by reading.
func (t *transport) Write(message []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.unsent) > maxUnsent {
		return 0, bufio.ErrBufferFull
	}
	if t.unsent = append(t.unsent, message...); !t.sending {
		t.sending = true
		go t.send()
	}
	return len(message), nil
}

func (t *transport) send() {
	for {
		t.mu.Lock()
		batch := t.unsent
		t.unsent, t.sending = nil, len(batch) > 0
		t.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		if _, err := t.socket.Write(batch); err != nil {
			_ = t.socket.Close()
		}
	}
}

func (t *transport) Close() error { return t.socket.Close() }
