//go:build linux

// Package wire carries Wayland's messages, and knows no interface but the display and its registry.
// Start with [Dial] and [Conn.Bind].
package wire

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Conn is a connection to a compositor. It is safe for concurrent use.
type Conn struct {
	socket   *net.UnixConn
	registry Object
	lost     chan struct{}
	fault    error // Set before lost is closed.

	mu       sync.Mutex
	handlers []Handler // By id.
	freeIDs  []uint32
	adopted  map[uint32]Handler
	globals  []Global
	unsent   []byte
}

// Handler is given an object's events, one at a time. It must not wait for the compositor. It may be nil.
type Handler func(*Event)

// Object is something at both ends of a connection.
type Object struct {
	conn *Conn
	ID   uint32
}

// Global is something that the compositor offers.
type Global struct {
	Name, Version uint32
	Interface     string
}

// The display's id, and its requests and events.
const (
	displayID                    = 1
	displaySync, getRegistry     = 0, 1
	displayError, displayDeleted = 0, 1
)

// Dial connects to the socket at a path, and learns what is on offer.
func Dial(path string) (*Conn, error) {
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	c := &Conn{socket: socket, lost: make(chan struct{}), handlers: make([]Handler, displayID+1), adopted: map[uint32]Handler{}}
	c.registry = Object{c, displayID}.Send(getRegistry, Handler(c.noteGlobal))
	go c.read()
	if err := c.Sync(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) noteGlobal(e *Event) {
	const added = 0
	c.mu.Lock()
	defer c.mu.Unlock()
	if name := e.Uint(); e.Opcode == added {
		c.globals = append(c.globals, Global{Name: name, Interface: e.Text(), Version: e.Uint()})
	} else {
		c.globals = slices.DeleteFunc(c.globals, func(g Global) bool { return g.Name == name })
	}
}

// Globals lists what is on offer under any of the interfaces, in their order.
func (c *Conn) Globals(interfaces ...string) (found []Global) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range interfaces {
		for _, global := range c.globals {
			if global.Interface == name {
				found = append(found, global)
			}
		}
	}
	return found
}

// Bind takes a global into use, at a version or the highest below it.
func (c *Conn) Bind(global Global, version uint32, handler Handler) Object {
	return c.registry.Send(0, global.Name, global.Interface, min(version, global.Version), handler)
}

// Adopt gives a handler to an object that the compositor has made.
func (c *Conn) Adopt(id uint32, handler Handler) Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.adopted[id] = handler
	return Object{c, id}
}

// Send queues a request. An argument is an int, uint32, string, Object or *os.File, or else a
// Handler, which stands for a new object. That object is returned.
func (o Object) Send(opcode int, arguments ...any) (made Object) {
	c := o.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	var body, rights []byte
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			body = native.AppendUint32(body, uint32(argument))
		case uint32:
			body = native.AppendUint32(body, argument)
		case Object:
			body = native.AppendUint32(body, argument.ID)
		case string:
			body = append(native.AppendUint32(body, uint32(len(argument)+1)), argument...)
			body = append(body, make([]byte, padded(len(argument)+1)-len(argument))...)
		case *os.File:
			rights = unix.UnixRights(int(argument.Fd()))
		case Handler:
			made = c.allocate(argument)
			body = native.AppendUint32(body, made.ID)
		default:
			panic(fmt.Sprintf("a request cannot carry a %T", argument))
		}
	}
	c.unsent = append(native.AppendUint32(native.AppendUint32(c.unsent, o.ID), uint32(headerSize+len(body))<<16|uint32(opcode)), body...)
	if rights != nil { // At once, so that the caller may close the file.
		c.flush(rights)
	}
	return made
}

// allocate is called as the request is queued, since the compositor takes new ids only in order.
func (c *Conn) allocate(handler Handler) Object {
	id := uint32(len(c.handlers))
	if last := len(c.freeIDs) - 1; last >= 0 {
		id, c.freeIDs = c.freeIDs[last], c.freeIDs[:last]
		c.handlers[id] = handler
	} else {
		c.handlers = append(c.handlers, handler)
	}
	return Object{c, id}
}

// answerLimit is how long the compositor gets for anything.
const answerLimit = 10 * time.Second

// flush closes the connection if it fails, which every wait then learns of.
func (c *Conn) flush(rights []byte) {
	if len(c.unsent) == 0 {
		return
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(answerLimit))
	if written, _, err := c.socket.WriteMsgUnix(c.unsent, rights, nil); err != nil || written < len(c.unsent) {
		_ = c.socket.Close()
	}
	c.unsent = c.unsent[:0]
}

// Flush sends what is queued, in one write.
func (c *Conn) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush(nil)
}

// Await sends what is queued, and waits for a handler to signal.
func (c *Conn) Await(signal <-chan struct{}) error {
	c.Flush()
	select {
	case <-signal:
		return nil
	case <-c.lost:
		return c.fault
	case <-time.After(answerLimit):
		return errors.New("the compositor does not answer; the display may be asleep")
	}
}

// Sync returns once the compositor has handled every request so far, and we its events.
func (c *Conn) Sync() error {
	done := make(chan struct{}, 1)
	Object{c, displayID}.Send(displaySync, Handler(func(*Event) { done <- struct{}{} }))
	return c.Await(done)
}

// maxFiles is the most descriptors that libwayland sends at once.
const maxFiles = 28

func (c *Conn) read() {
	defer close(c.lost)
	defer c.socket.Close()
	var (
		data           []byte
		files          []*os.File
		chunk, control = make([]byte, 16<<10), make([]byte, unix.CmsgSpace(4*maxFiles))
	)
	for c.fault == nil {
		size, controlSize, _, _, err := c.socket.ReadMsgUnix(chunk, control)
		if err != nil || size == 0 {
			c.fault = errors.New("the connection to the compositor has ended; start Deskbridge again")
			return
		}
		messages, _ := unix.ParseSocketControlMessage(control[:controlSize]) // The kernel wrote them.
		for _, message := range messages {
			descriptors, _ := unix.ParseUnixRights(&message)
			for _, descriptor := range descriptors {
				files = append(files, os.NewFile(uintptr(descriptor), "wayland"))
			}
		}
		for data = append(data, chunk[:size]...); c.fault == nil; {
			var event *Event
			if event, data, c.fault = cutEvent(data); event == nil {
				break
			}
			event.files = &files
			c.dispatch(event)
		}
		c.Flush() // What the handlers have asked for.
	}
}

func (c *Conn) dispatch(e *Event) {
	c.mu.Lock()
	handler := c.adopted[e.object]
	switch {
	case e.object == displayID && e.Opcode == displayError:
		c.fault = fmt.Errorf("the compositor rejected a request (object %d, code %d): %s", e.Uint(), e.Uint(), e.Text())
	case e.object == displayID && e.Opcode == displayDeleted:
		if id := e.Uint(); id < uint32(len(c.handlers)) {
			c.handlers[id], c.freeIDs = nil, append(c.freeIDs, id)
		}
	case e.object < uint32(len(c.handlers)):
		handler = c.handlers[e.object]
	}
	c.mu.Unlock()
	if handler != nil {
		handler(e)
	}
}

// Close ends the connection, and with it every object.
func (c *Conn) Close() {
	_ = c.socket.Close()
	<-c.lost
}
