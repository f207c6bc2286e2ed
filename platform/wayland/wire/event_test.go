//go:build linux

package wire

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzEvents(f *testing.F) {
	f.Add([]byte{2, 0, 0, 0, 0, 0, 16, 0, 255, 255, 255, 255, 'a', 0, 0, 0}, "wl_seat", int32(-3))
	f.Add([]byte{2, 0, 0, 0, 0, 0, 4, 0}, "", int32(0))
	f.Fuzz(func(t *testing.T, noise []byte, text string, number int32) {
		if event, rest, _ := cutEvent(noise); event != nil {
			require.Less(t, len(rest), len(noise))
			require.LessOrEqual(t, len(event.Text())+len(event.Text()), len(noise))
		}
		text = text[:min(len(text), 1000)]
		c := &Conn{}
		Object{c, 7}.Send(3, text, int(number))
		for size := range c.unsent {
			early, _, err := cutEvent(c.unsent[:size])
			require.True(t, early == nil && err == nil)
		}
		event, rest, err := cutEvent(append(c.unsent, noise...))
		require.NoError(t, err)
		require.Equal(t, []any{uint32(7), 3, text, int(number), len(noise)}, []any{event.object, event.Opcode, event.Text(), event.Int(), len(rest)})
	})
}
