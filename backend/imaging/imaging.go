// Package imaging turns captured pixels into a scaled JPEG. Keep one [Encoder] for a screen.
//
// A picture is encoded in horizontal stripes that are joined with JPEG restart markers. Stripes are
// independent, so they are encoded in parallel, and one whose source rows have not changed since
// the last picture is not encoded at all.
package imaging

import (
	"errors"
	"hash/maphash"
	"image"
	"runtime"
	"sync"
	"sync/atomic"

	"deskbridge/platform"
)

// Options choose a picture's size and quality.
type Options struct {
	MaxWidth int // Wider pictures are scaled down to this; nothing is enlarged.
	Quality  int // 1 to 100.

	MaxHeight int // Likewise, unless it is zero.
	MaxBytes  int // Unless it is zero, larger pictures get a lower quality, and then a smaller size.
}

// Picture is an encoded JPEG.
type Picture struct {
	JPEG []byte
	Size image.Point
}

// stripeHeight is a multiple of 16, the height of a JPEG block with 4:2:0 colour.
const stripeHeight = 32

// Encoder encodes pictures. The zero value is ready; calls must not overlap.
type Encoder struct {
	last          stripeSet
	asked, fitted Options // Of the last picture.
}

// stripeSet is a picture at one size and quality.
type stripeSet struct {
	seed    maphash.Seed
	quality int
	scaler  *scaler
	stripes []stripe
}

type stripe struct {
	source uint64 // Hash of the rows that it was made from.
	jpeg   []byte
}

// Encode scales and compresses the pixels. Equal pixels, one after the other, give equal bytes.
func (e *Encoder) Encode(source platform.Pixels, options Options) (Picture, error) {
	// A screen that was too dense a moment ago most likely still is. What fitted it is kept while it is nearly needed.
	if options == e.asked && options != e.fitted {
		if picture, err := e.last.encode(source, e.fitted); err == nil && len(picture.JPEG) <= options.MaxBytes && len(picture.JPEG) > options.MaxBytes*2/3 {
			return picture, nil
		}
	}
	for e.asked = options; ; {
		picture, err := e.last.encode(source, options)
		switch {
		case err != nil || options.MaxBytes == 0 || len(picture.JPEG) <= options.MaxBytes:
			e.fitted = options
			return picture, err
		case options.Quality > lowestFittedQuality:
			options.Quality = max(lowestFittedQuality, options.Quality*options.MaxBytes/len(picture.JPEG)-5)
		default:
			options.MaxWidth = picture.Size.X * 3 / 4
		}
	}
}

// lowestFittedQuality still leaves small text legible.
const lowestFittedQuality = 50

func (e *stripeSet) encode(source platform.Pixels, options Options) (Picture, error) {
	from := image.Pt(source.Width, source.Height)
	if from.X < 1 || from.Y < 1 {
		return Picture{}, errors.New("the picture is empty")
	}
	size := from
	if size.X > options.MaxWidth {
		size = image.Pt(options.MaxWidth, max(1, (from.Y*options.MaxWidth+from.X/2)/from.X))
	}
	if options.MaxHeight > 0 && size.Y > options.MaxHeight {
		size = image.Pt(max(1, (from.X*options.MaxHeight+from.Y/2)/from.Y), options.MaxHeight)
	}
	if e.scaler == nil || e.scaler.from != from || e.scaler.to != size || e.quality != options.Quality {
		*e = stripeSet{
			seed: maphash.MakeSeed(), quality: options.Quality, scaler: newScaler(from, size),
			stripes: make([]stripe, (size.Y+stripeHeight-1)/stripeHeight),
		}
	}

	var (
		next    atomic.Int32
		workers sync.WaitGroup
	)
	failures := make([]error, min(runtime.GOMAXPROCS(0), len(e.stripes)))
	for worker := range failures {
		workers.Go(func() { failures[worker] = e.refresh(source, &next) })
	}
	workers.Wait()
	if err := errors.Join(failures...); err != nil {
		return Picture{}, err
	}
	joined, err := join(e.stripes, size)
	return Picture{JPEG: joined, Size: size}, err
}

// refresh takes stripes until none is left, and encodes those that changed.
func (e *stripeSet) refresh(source platform.Pixels, next *atomic.Int32) error {
	var buffers scaleBuffers
	for i := int(next.Add(1)) - 1; i < len(e.stripes); i = int(next.Add(1)) - 1 {
		top, bottom := i*stripeHeight, min((i+1)*stripeHeight, e.scaler.to.Y)
		var hash uint64
		for y := e.scaler.rows[top].first; y < e.scaler.rows[bottom-1].end(); y++ {
			hash = maphash.Comparable(e.seed, [2]uint64{hash, maphash.Bytes(e.seed, source.Row(y))})
		}
		if e.stripes[i].jpeg != nil && e.stripes[i].source == hash {
			continue
		}
		encoded, err := compressor()(e.scaler.scale(source, top, bottom, &buffers), e.quality)
		if err != nil {
			return err
		}
		e.stripes[i] = stripe{source: hash, jpeg: encoded}
	}
	return nil
}
