//go:build linux

package x11

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// socket is a bare connection to a local X server, for what xgb cannot do: several requests in one
// write, the XKEYBOARD extension, and a request with many replies.
type socket struct {
	conn   net.Conn
	reader *bufio.Reader
	idBase uint32 // Names this client to RECORD.
}

var little = binary.LittleEndian

func dial(display int) (*socket, error) {
	conn, err := net.Dial("unix", "/tmp/.X11-unix/X"+strconv.Itoa(display))
	if err != nil {
		return nil, fmt.Errorf("the X server must be on this computer: %w", err)
	}
	s := &socket{conn: conn, reader: bufio.NewReader(conn)}
	if err := s.greet(findCookie(readAuthority(), display)); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

const cookieScheme = "MIT-MAGIC-COOKIE-1"

func (s *socket) greet(cookie []byte) error {
	scheme := cookieScheme
	if cookie == nil {
		scheme = ""
	}
	hello := []byte{'l', 0, 11, 0, 0, 0, byte(len(scheme)), 0, byte(len(cookie)), 0, 0, 0}
	if _, err := s.conn.Write(pad(append(pad(append(hello, scheme...)), cookie...))); err != nil {
		return err
	}
	head := make([]byte, 8)
	if _, err := io.ReadFull(s.reader, head); err != nil {
		return err
	}
	body := make([]byte, 4*int(little.Uint16(head[6:])))
	if _, err := io.ReadFull(s.reader, body); err != nil {
		return err
	}
	if head[0] != 1 {
		return fmt.Errorf("the X server refused the connection: %s", strings.TrimRight(string(body), "\x00\n"))
	}
	s.idBase = little.Uint32(body[4:])
	return nil
}

// readAuthority returns the Xauthority file, or nothing: a server may need no cookie.
func readAuthority() []byte {
	data, _ := os.ReadFile(cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(os.Getenv("HOME"), ".Xauthority")))
	return data
}

// findCookie returns the Xauthority file's cookie for a display of this computer, or nil.
func findCookie(authority []byte, display int) []byte {
	const familyLocal, familyWild = 256, 65535
	hostname, _ := os.Hostname()
	for len(authority) >= 2 {
		family := binary.BigEndian.Uint16(authority)
		authority = authority[2:]
		var fields [4]string // Address, display number, scheme, cookie.
		for i := range fields {
			if len(authority) < 2 {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(authority))
			if len(authority) < end {
				return nil
			}
			fields[i], authority = string(authority[2:end]), authority[end:]
		}
		here := family == familyWild || family == familyLocal && fields[0] == hostname
		if here && (fields[1] == "" || fields[1] == strconv.Itoa(display)) && fields[2] == cookieScheme {
			return []byte(fields[3])
		}
	}
	return nil
}

func pad(data []byte) []byte {
	return append(data, make([]byte, -len(data)&3)...)
}

// request encodes one request. minor is an extension's opcode, or a core request's spare byte.
func request(major, minor byte, body ...byte) []byte {
	body = pad(body)
	return append(little.AppendUint16([]byte{major, minor}, uint16(1+len(body)/4)), body...)
}

// call writes requests of which only the last has a reply, and returns that reply.
func (s *socket) call(requests []byte) ([]byte, error) {
	if _, err := s.conn.Write(requests); err != nil {
		return nil, errLost
	}
	return s.reply()
}

// send writes requests that have no reply, and waits until the server has carried them out.
func (s *socket) send(requests []byte) error {
	const getInputFocus = 43
	_, err := s.call(append(requests, request(getInputFocus, 0)...))
	return err
}

// reply reads the next reply, passing over events. An error from the server ends the connection:
// our requests cannot fail, and replies could no longer be matched to them.
func (s *socket) reply() ([]byte, error) {
	const kindError, kindReply, packetSize = 0, 1, 32
	for {
		packet := make([]byte, packetSize)
		if _, err := io.ReadFull(s.reader, packet); err != nil {
			return nil, errLost
		}
		switch packet[0] {
		case kindError:
			s.close()
			return nil, fmt.Errorf("the X server gave error %d for request %d.%d", packet[1], packet[10], little.Uint16(packet[8:]))
		case kindReply:
			packet = append(packet, make([]byte, 4*little.Uint32(packet[4:]))...)
			if _, err := io.ReadFull(s.reader, packet[packetSize:]); err != nil {
				return nil, errLost
			}
			return packet, nil
		}
	}
}

func (s *socket) close() {
	_ = s.conn.Close()
}
