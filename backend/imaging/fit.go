package imaging

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"

	"deskbridge/platform"
)

// fittedBytes keeps a picture, in Base64 and with some text, under the 1 MB that clients take.
const fittedBytes = 640 << 10

// Fitted returns the options with a bound on the height and the bytes, for a picture that a model is to see.
func (o Options) Fitted() Options {
	o.MaxHeight, o.MaxBytes = o.MaxWidth, fittedBytes
	return o
}

// maxDecoded bounds the pixels of a JPEG that has to be decoded.
const maxDecoded = 64 << 20

// Shrink returns a JPEG that is within the options' bounds: the given one, if it is.
func Shrink(picture []byte, options Options) ([]byte, error) {
	size, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	within := func(value, bound int) bool { return bound == 0 || value <= bound }
	switch {
	case err != nil:
		return nil, err
	case within(size.Width, options.MaxWidth) && within(size.Height, options.MaxHeight) && within(len(picture), options.MaxBytes):
		return picture, nil
	case size.Width*size.Height > maxDecoded:
		return nil, fmt.Errorf("%d by %d pixels are too many", size.Width, size.Height)
	}
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	flat := image.NewRGBA(decoded.Bounds())
	draw.Draw(flat, flat.Rect, decoded, image.Point{}, draw.Src)
	for i := 0; i < len(flat.Pix); i += platform.BytesPerPixel {
		flat.Pix[i], flat.Pix[i+2] = flat.Pix[i+2], flat.Pix[i]
	}
	shrunk, err := new(Encoder).Encode(platform.Pixels{Data: flat.Pix, Width: size.Width, Height: size.Height, Stride: flat.Stride}, options)
	return shrunk.JPEG, err
}
