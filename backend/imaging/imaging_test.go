package imaging

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func paint(width, height int, colour func(x, y int) [3]byte) platform.Pixels {
	pixels := platform.Pixels{Width: width, Height: height, Stride: 4*width + 8}
	pixels.Data = make([]byte, pixels.Stride*height)
	for y := range height {
		for x := range width {
			rgb := colour(x, y)
			copy(pixels.Row(y)[4*x:], []byte{rgb[2], rgb[1], rgb[0]})
		}
	}
	return pixels
}

func noise(random *rand.Rand) func(int, int) [3]byte {
	return func(int, int) [3]byte {
		return [3]byte{byte(random.Uint32()), byte(random.Uint32()), byte(random.Uint32())}
	}
}

func withEachCompressor(t *testing.T, test func(*testing.T)) {
	require.True(t, Accelerated(), "build/task test installs libjpeg-turbo")
	t.Run("libjpeg-turbo", test)
	saved := turbo
	defer func() { turbo = saved }()
	turbo = func() compressFunc { return nil }
	t.Run("Go", test)
}

func TestPictureShowsTheSourceAtAnySize(t *testing.T) {
	withEachCompressor(t, func(t *testing.T) {
		for _, test := range []struct{ source, want image.Point }{
			{image.Pt(1920, 1080), image.Pt(1568, 882)},
			{image.Pt(5120, 700), image.Pt(1568, 214)},
			{image.Pt(333, 301), image.Pt(333, 301)},
			{image.Pt(1569, 33), image.Pt(1568, 33)},
		} {
			gradient := func(x, y int, size image.Point) [3]byte {
				return [3]byte{byte(255 * x / size.X), byte(255 * y / size.Y), 60}
			}
			source := paint(test.source.X, test.source.Y, func(x, y int) [3]byte { return gradient(x, y, test.source) })
			picture, err := new(Encoder).Encode(source, Options{MaxWidth: 1568, Quality: 90})
			require.NoError(t, err)
			decoded, err := jpeg.Decode(bytes.NewReader(picture.JPEG))
			require.NoError(t, err)
			require.Equal(t, test.want, picture.Size)
			require.Equal(t, test.want, decoded.Bounds().Size())
			for y := 0; y < test.want.Y; y += 7 {
				for x := 0; x < test.want.X; x += 97 {
					r, g, b, _ := decoded.At(x, y).RGBA()
					want, got := gradient(x, y, test.want), []uint32{r >> 8, g >> 8, b >> 8}
					require.InDeltaSlice(t, want[:], got, 9, "%v at %d,%d", test.source, x, y)
				}
			}
		}
	})
}

func TestReusedStripesNeverShowAnOldPicture(t *testing.T) {
	withEachCompressor(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		source := paint(500, 300, noise(random))
		var kept Encoder
		for range 60 {
			at := image.Pt(random.IntN(500), random.IntN(300))
			Mask(source, image.Rectangle{Min: at, Max: at.Add(image.Pt(9, 1))})
			options := Options{MaxWidth: []int{410, 410, 410, 410, 500}[random.IntN(5)], Quality: 90 + random.IntN(8)/7}
			reused, err := kept.Encode(source, options)
			require.NoError(t, err)
			fresh, err := new(Encoder).Encode(source, options)
			require.NoError(t, err)
			require.True(t, bytes.Equal(fresh.JPEG, reused.JPEG))
		}
	})
}

func TestDensePictureFitsAndAPlainOneGetsItsQualityBack(t *testing.T) {
	var encoder Encoder
	options, random := Options{MaxWidth: 500, Quality: 90, MaxBytes: 40_000}, rand.New(rand.NewPCG(7, 8))
	for range 3 {
		picture, err := encoder.Encode(paint(500, 300, noise(random)), options)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(picture.JPEG), options.MaxBytes)
	}
	plain := paint(500, 300, func(x, _ int) [3]byte { return [3]byte{byte(x)} })
	after, err := encoder.Encode(plain, options)
	require.NoError(t, err)
	fresh, err := new(Encoder).Encode(plain, options)
	require.NoError(t, err)
	assert.Equal(t, fresh, after)
}

func TestScalingIsTheAreaAverage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		from := image.Pt(2+random.IntN(60), 1+random.IntN(60))
		to := image.Pt(1+random.IntN(from.X-1), 1+random.IntN(from.Y))
		source := paint(from.X, from.Y, noise(random))
		scaled := newScaler(from, to).scale(source, 0, to.Y, new(scaleBuffers))
		share := func(pixel, index, from, to int) float64 {
			size := float64(from) / float64(to)
			return max(0, math.Min(float64(pixel+1), float64(index+1)*size)-math.Max(float64(pixel), float64(index)*size)) / size
		}
		x, y, channel := random.IntN(to.X), random.IntN(to.Y), random.IntN(3)
		var want float64
		for sy := range from.Y {
			for sx := range from.X {
				want += float64(source.Row(sy)[4*sx+channel]) * share(sx, x, from.X, to.X) * share(sy, y, from.Y, to.Y)
			}
		}
		assert.InDelta(t, want, scaled.Row(y)[4*x+channel], 3, "%v to %v", from, to)
	}
}

func BenchmarkEncode(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 6))
	text := func(_, y int) [3]byte {
		if y%18 < 12 && random.IntN(5) == 0 {
			return [3]byte{}
		}
		return [3]byte{255, 255, 255}
	}
	for _, size := range []image.Point{{1920, 1080}, {3840, 2160}} {
		source := paint(size.X, size.Y, text)
		for name, step := range map[string]int{"all changed": 1, "one line changed": size.Y} {
			b.Run(fmt.Sprintf("%dp/%s", size.Y, name), func(b *testing.B) {
				var encoder Encoder
				for b.Loop() {
					for y := 0; y < size.Y; y += step {
						source.Row(y)[0]++
					}
					if _, err := encoder.Encode(source, Options{MaxWidth: 1568, Quality: 80}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
