package apps

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"deskbridge/platform"

	"github.com/stretchr/testify/require"
)

func TestMaskCoversExactlyWhereAWindowCanShow(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	chosen := func(w platform.Window) bool { return w.ID%2 == 0 }
	for range 300 {
		stack := make([]platform.Window, 5)
		for i := range stack {
			frame := image.Rect(random.IntN(20), random.IntN(20), random.IntN(20), random.IntN(20))
			stack[i] = platform.Window{ID: platform.WindowID(random.IntN(4)), Frame: frame, Opaque: []image.Rectangle{frame.Inset(random.IntN(3))}}
		}
		parts := visibleParts(stack, chosen)
		for range 50 {
			point, shows := image.Pt(random.IntN(20), random.IntN(20)), false
			for _, w := range stack {
				shows = shows && !point.In(w.Opaque[0]) || chosen(w) && point.In(w.Frame)
			}
			require.Equal(t, shows, slices.ContainsFunc(parts, point.In))
		}
	}
}
