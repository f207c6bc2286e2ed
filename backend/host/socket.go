package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/settings"
)

// request is all that another process can ask of a running bridge. Nothing here widens anything:
// any program that runs as the person can use this socket. Every request is answered with the status.
type request struct {
	Stop     bool       `json:"stop,omitempty"`
	Narrow   *narrowing `json:"narrow,omitempty"`
	Dismiss  string     `json:"dismiss,omitempty"` // A caller's name.
	NewToken bool       `json:"newToken,omitempty"`
	Mode     ServerMode `json:"mode,omitempty"`     // Of the server, as far as that shuts something.
	Forget   string     `json:"forget,omitempty"`   // A peer's name.
	Delegate *string    `json:"delegate,omitempty"` // The one peer, or none, that may stay the delegate.
}

type narrowing struct {
	Name   string         `json:"name"`
	Change consent.Change `json:"change"`
}

const (
	maxRequestSize = 1 << 20
	socketLimit    = 5 * time.Second
)

func (b *Bridge) listen() error {
	listener, err := b.openSocket()
	if err != nil {
		return fmt.Errorf("open the socket for deskbridge stop: %w", err)
	}
	var serving sync.WaitGroup
	b.closers = append(b.closers, func() {
		_ = listener.Close()
		serving.Wait()
	})
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() { b.serve(conn) })
		}
	})
	return b.host.noteHolder(listener.Addr().String())
}

func (b *Bridge) serve(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(socketLimit))
	var asked request
	if json.NewDecoder(io.LimitReader(conn, maxRequestSize)).Decode(&asked) != nil {
		return
	}
	if asked.Stop {
		b.Stop()
	}
	if narrow := asked.Narrow; narrow != nil {
		_ = b.changeGrants(narrow.Name, narrow.Change, b.authority.Narrow) // Taking away cannot fail.
	}
	if asked.Dismiss != "" {
		b.dismiss(func(c settings.Caller) bool { return selects(asked.Dismiss, c) })
	}
	if asked.Mode != "" {
		b.narrowServer(asked.Mode)
	}
	if asked.Forget != "" {
		b.forgetPeer(asked.Forget)
	}
	if asked.Delegate != nil {
		b.setDelegate(func(c settings.Caller) bool { return c.Delegate && selects(*asked.Delegate, c) })
	}
	if asked.NewToken {
		_ = b.followToken() // The old one has ended, whatever else failed.
	}
	status, _ := b.host.Status() // What could be read is still worth showing.
	_ = json.NewEncoder(conn).Encode(status)
}

// ask sends a request to the bridge of another process, or returns ErrNotRunning.
func (h *Host) ask(asked request) (status Status, err error) {
	conn, err := dialSocket(holderOf(h.store.Dir).Socket)
	if err != nil {
		return Status{}, ErrNotRunning
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(socketLimit))
	if err = json.NewEncoder(conn).Encode(asked); err == nil {
		err = json.NewDecoder(conn).Decode(&status)
	}
	switch {
	case err == nil:
		return status, nil
	case !answers(h.store.Dir): // A bridge that ends drops those who were still waiting.
		return Status{}, ErrNotRunning
	default:
		return Status{}, fmt.Errorf("%s did not answer: %w", holderOf(h.store.Dir).Name, err)
	}
}

// answers reports whether a bridge runs on a storage folder.
func answers(dir string) bool {
	conn, err := dialSocket(holderOf(dir).Socket)
	return err == nil && conn.Close() == nil
}

// narrowElsewhere passes on a saved change to the bridge of another process, if there is one.
func (h *Host) narrowElsewhere(asked request) error {
	if _, err := h.ask(asked); err != nil && !errors.Is(err, ErrNotRunning) {
		return fmt.Errorf("the change is saved, but the running bridge did not take it (%w); stop that bridge", err)
	}
	return nil
}

// StatusAnywhere is Status, with the bridge of whichever process runs it.
func (h *Host) StatusAnywhere() (Status, error) {
	status, err := h.ask(request{})
	if errors.Is(err, ErrNotRunning) {
		return h.Status()
	}
	return status, err
}

// StopAnywhere stops the bridge of whichever process runs it, and names that process.
func (h *Host) StopAnywhere() (holder string, err error) {
	if bridge, err := h.Bridge(); err == nil {
		bridge.Stop()
		return h.name(), nil
	}
	holder = holderOf(h.store.Dir).Name
	_, err = h.ask(request{Stop: true})
	return holder, err
}
