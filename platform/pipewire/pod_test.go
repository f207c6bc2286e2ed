//go:build linux

package pipewire

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSizeIn(f *testing.F) {
	f.Add([]byte(wantedFormat()), uint16(1280), uint16(720))
	f.Fuzz(func(t *testing.T, noise []byte, width, height uint16) {
		require.True(t, sizeIn(noise).In(image.Rect(0, 0, maxSide+1, maxSide+1)))
		width, height = width%maxSide, height%maxSide
		format := object(objectFormat, paramFormat, property(keyMediaType, newPod(typeID, noise)), property(keySize, newPod(typeRectangle, words(uint32(width), uint32(height)))))
		require.Equal(t, image.Pt(int(width), int(height)), sizeIn(format))
	})
}
