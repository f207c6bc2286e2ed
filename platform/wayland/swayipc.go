//go:build linux

package wayland

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// The kinds of sway's messages.
const swayCommand, swaySubscribe, swayTree = 0, 2, 4

const (
	swayMagic      = "i3-ipc"
	swayLimit      = 10 * time.Second
	maxSwayMessage = 16 << 20
)

func readSway(from io.Reader, into any) error {
	header := make([]byte, len(swayMagic)+8)
	if _, err := io.ReadFull(from, header); err != nil {
		return err
	}
	size := binary.NativeEndian.Uint32(header[len(swayMagic):])
	if !strings.HasPrefix(string(header), swayMagic) || size > maxSwayMessage {
		return errors.New("sway sent a message that cannot be read")
	}
	body, err := io.ReadAll(io.LimitReader(from, int64(size)))
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func swayMessage(kind uint32, body string) []byte {
	return append(binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32([]byte(swayMagic), uint32(len(body))), kind), body...)
}

// converse asks one question on a new connection, which it leaves open.
func (s *sway) converse(kind uint32, body string, answer any) (net.Conn, error) {
	conn, err := net.Dial("unix", s.socket)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(swayLimit))
	if _, err = conn.Write(swayMessage(kind, body)); err == nil {
		err = readSway(conn, answer)
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("ask sway: %w", err)
	}
	return conn, conn.SetDeadline(time.Time{})
}

func (s *sway) ask(kind uint32, body string, answer any) error {
	conn, err := s.converse(kind, body, answer)
	if err != nil {
		return err
	}
	return conn.Close()
}

// run is given only our own words and numbers: sway's commands can start programs.
func (s *sway) run(format string, numbers ...any) error {
	var outcomes []struct {
		Success bool
		Error   string
	}
	err := s.ask(swayCommand, fmt.Sprintf(format, numbers...), &outcomes)
	for _, outcome := range outcomes {
		if !outcome.Success {
			return fmt.Errorf("sway declined: %s", outcome.Error)
		}
	}
	return err
}

// The binding does nothing in sway, which only tells us of it. Like any other, it is for the default mode.
const stopBinding, stopCommand = "--locked --inhibited Control+Mod1+Shift+Escape", "nop deskbridge stop"

func (s *sway) bindStopKeys(pressed func()) (err error) {
	bind := func() error { return s.run("bindsym --no-warn " + stopBinding + " " + stopCommand) }
	if s.events, err = s.converse(swaySubscribe, `["binding", "workspace"]`, new(any)); err != nil {
		return err
	}
	go func() {
		for {
			var event struct {
				Change  string
				Binding struct{ Command string }
			}
			switch err := readSway(s.events, &event); {
			case err != nil:
				return
			case event.Binding.Command == stopCommand:
				pressed()
			case event.Change == "reload": // That forgets every binding.
				_ = bind()
			}
		}
	}()
	return bind()
}

func (s *sway) close() {
	if s.events != nil {
		_ = s.events.Close()
		_ = s.run("unbindsym " + stopBinding) // Sway may have ended first.
	}
}
