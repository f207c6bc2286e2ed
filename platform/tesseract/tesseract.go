// Package tesseract implements [platform.TextReader] with the tesseract program. The zero [Reader] is ready.
package tesseract

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"strings"

	"deskbridge/platform"

	"golang.org/x/image/draw"
)

// Reader recognises English text. Pixels go through a pipe, and never to the disk.
type Reader struct{}

// Check says what to do if the program is missing.
func Check() error {
	if _, err := exec.LookPath("tesseract"); err != nil {
		return fmt.Errorf("%w: the tesseract program is missing; on Debian and Ubuntu, install tesseract-ocr", platform.ErrMissing)
	}
	return nil
}

// Text on a screen is smaller than Tesseract's models expect, so pictures up to maxEnlarged pixels are doubled.
const maxEnlarged = 2560 * 1600

// ReadText implements [platform.TextReader].
func (Reader) ReadText(ctx context.Context, pixels platform.Pixels) ([]platform.Word, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	factor := 1
	if pixels.Width*pixels.Height <= maxEnlarged {
		factor = 2
	}
	// Mode 11 looks for scattered text, which is what a window has.
	program := exec.CommandContext(ctx, "tesseract", "stdin", "stdout", "--psm", "11", "--dpi", fmt.Sprint(96*factor), "tsv")
	program.Stdin = bytes.NewReader(greyMap(pixels, factor))
	program.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1") // Its threads spin, and make it slower.
	table, err := program.Output()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("tesseract failed: %w", err))
	}
	return parseWords(string(table), factor), nil
}

// greyMap returns the pixels, enlarged, as a PGM file.
func greyMap(pixels platform.Pixels, factor int) []byte {
	// With red and blue swapped, the greys are a little different and as good.
	source := &image.RGBA{Pix: pixels.Data, Stride: pixels.Stride, Rect: image.Rect(0, 0, pixels.Width, pixels.Height)}
	large := image.NewRGBA(image.Rect(0, 0, pixels.Width*factor, pixels.Height*factor))
	draw.ApproxBiLinear.Scale(large, large.Rect, source, source.Rect, draw.Src, nil)
	file := fmt.Appendf(make([]byte, 0, len(large.Pix)/4+32), "P5 %d %d 255\n", large.Rect.Dx(), large.Rect.Dy())
	for p := large.Pix; len(p) > 0; p = p[platform.BytesPerPixel:] {
		file = append(file, byte((29*int(p[0])+150*int(p[1])+77*int(p[2]))>>8))
	}
	return file
}

// parseWords reads Tesseract's table, in which rows of level 5 are words.
func parseWords(table string, factor int) []platform.Word {
	var (
		words    []platform.Word
		lastLine [3]int
		line     = -1
	)
	for row := range strings.Lines(table) {
		var (
			level, page, number, x, y, width, height int
			place                                    [3]int // Block, paragraph and line.
			confidence                               float64
			text                                     string
		)
		_, err := fmt.Sscan(row, &level, &page, &place[0], &place[1], &place[2], &number, &x, &y, &width, &height, &confidence, &text)
		if err != nil || level != 5 {
			continue
		}
		if line < 0 || place != lastLine {
			line, lastLine = line+1, place
		}
		bounds := image.Rect(x/factor, y/factor, (x+width+factor-1)/factor, (y+height+factor-1)/factor)
		words = append(words, platform.Word{Text: text, Bounds: bounds, Line: line, Confidence: int(confidence)})
	}
	return words
}
