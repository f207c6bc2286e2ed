//go:build linux

package x11

import (
	"bufio"
	"bytes"
	"image"
	"testing"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
	"github.com/stretchr/testify/require"
)

func FuzzRecordedInput(f *testing.F) {
	press := append([]byte{xproto.KeyPress, 9}, make([]byte, 30)...)
	f.Add(request(132, xtestFakeInput, press...), make([]byte, 64))
	f.Fuzz(func(t *testing.T, ours, events []byte) {
		events = pad(bytes.Clone(events))
		for i := 0; i < len(events); i += 32 {
			events[i] = xproto.KeyPress + events[i]%5 // The kinds that are recorded.
		}
		var stream []byte
		for i, data := range [][]byte{pad(bytes.Clone(ours)), events} {
			header := little.AppendUint32([]byte{1, []byte{recordFromClient, recordFromServer}[i], 0, 0}, uint32(len(data)/4))
			stream = append(append(append(stream, header...), make([]byte, 24)...), data...)
		}
		p := person{stream: &socket{reader: bufio.NewReader(bytes.NewReader(stream))}, ended: make(chan struct{})}
		p.corner.Store(&image.Rectangle{})
		reported, whole := 0, len(events)/32
		p.read(func(platform.PersonEvent) { reported++ })
		require.Contains(t, []int{whole, whole - 1}, reported, "at most one event is taken for ours")
	})
}
