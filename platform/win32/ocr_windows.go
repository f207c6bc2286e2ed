package win32

import (
	"context"
	"fmt"
	"image"
	"math"
	"time"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
	"golang.org/x/sys/windows"
)

var (
	engineStatics = ole.NewGUID("5bffa85a-3384-3540-9940-699120d428a8")
	bitmapStatics = ole.NewGUID("df0385db-672f-4a9d-806e-c2442f343e86")
	bufferStatics = ole.NewGUID("320b7e22-3cb0-4cdf-8663-1d28910065eb")
	asyncInfo     = ole.NewGUID("00000036-0000-0000-c000-000000000046")
)

// makeWith calls a static method of a Windows Runtime class that makes an object.
func makeWith(class string, statics *ole.GUID, method int, arguments ...any) (*object, error) {
	factory, err := fromOLE(ole.RoGetActivationFactory(class, statics))
	if err != nil {
		return nil, err
	}
	defer factory.release()
	return factory.get(method, arguments...)
}

func newEngine() (*object, error) {
	const tryCreateFromUserProfileLanguages = 10
	engine, err := makeWith("Windows.Media.Ocr.OcrEngine", engineStatics, tryCreateFromUserProfileLanguages)
	if err != nil {
		return nil, fmt.Errorf("%w: Windows cannot recognise text in your language; add its optical character recognition in Settings, under Language", platform.ErrMissing)
	}
	return engine, nil
}

// CheckOCR says what to do if Windows cannot recognise text.
func CheckOCR() error {
	_, err := withCOM(context.Background(), shared, func() (any, error) {
		engine, err := newEngine()
		engine.release()
		return nil, err
	})
	return err
}

// ReadText implements [platform.TextReader].
func (d *Desktop) ReadText(ctx context.Context, pixels platform.Pixels) ([]platform.Word, error) {
	const createFromByteArray, createCopyWithAlphaFromBuffer, recognizeAsync, bgra8, ignoreAlpha = 9, 10, 6, 87, 2
	rows := make([]byte, 0, pixels.Width*pixels.Height*platform.BytesPerPixel)
	for y := range pixels.Height {
		rows = append(rows, pixels.Row(y)...)
	}
	return withCOM(ctx, shared, func() ([]platform.Word, error) {
		engine, err := newEngine()
		defer engine.release()
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		buffer, err := makeWith("Windows.Security.Cryptography.CryptographicBuffer", bufferStatics, createFromByteArray, len(rows), &rows[0])
		if err != nil {
			return nil, err
		}
		defer buffer.release()
		bitmap, err := makeWith("Windows.Graphics.Imaging.SoftwareBitmap", bitmapStatics, createCopyWithAlphaFromBuffer, buffer, bgra8, pixels.Width, pixels.Height, ignoreAlpha)
		if err != nil {
			return nil, err
		}
		defer bitmap.release()
		operation, err := engine.get(recognizeAsync, bitmap)
		if err != nil {
			return nil, err
		}
		defer operation.release()
		result, err := resultOf(ctx, operation)
		if err != nil {
			return nil, err
		}
		defer result.release()
		return wordsOf(result), nil
	})
}

// resultOf waits for an IAsyncOperation.
func resultOf(ctx context.Context, operation *object) (*object, error) {
	const getStatus, cancel, getResults, started = 7, 9, 8, 0
	info, err := operation.get(queryInterface, asyncInfo)
	if err != nil {
		return nil, err
	}
	defer info.release()
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if status, err := fetch[int32](info, getStatus); err != nil || status != started {
			return operation.get(getResults)
		}
	}
	_ = info.call(cancel) // It may have just ended.
	return nil, ctx.Err()
}

// eachPart visits the lines of a result, or the words of a line: both are an IVectorView in the first property.
func eachPart(whole *object, visit func(index int, part *object)) {
	const getParts, getAt, getSize = 6, 6, 7
	parts, err := whole.get(getParts)
	if err != nil {
		return
	}
	defer parts.release()
	count, _ := fetch[uint32](parts, getSize)
	for i := range int(count) {
		if part, err := parts.get(getAt, i); err == nil {
			visit(i, part)
			part.release()
		}
	}
}

func wordsOf(result *object) (words []platform.Word) {
	const getBoundingRect, getText, certain = 6, 7, 100 // Windows gives no confidence.
	eachPart(result, func(number int, line *object) {
		eachPart(line, func(_ int, word *object) {
			box, _ := fetch[struct{ X, Y, Width, Height float32 }](word, getBoundingRect)
			text, _ := fetch[uintptr](word, getText)
			defer combase.call("WindowsDeleteString", text)
			var length uint32
			address := combase.call("WindowsGetStringRawBuffer", text, &length)
			units := make([]uint16, length+1)
			ntdll.call("RtlMoveMemory", &units[0], address, 2*length)
			round := func(v float32) int { return int(math.Round(float64(v))) }
			words = append(words, platform.Word{
				Text: windows.UTF16ToString(units), Line: number, Confidence: certain,
				Bounds: image.Rect(round(box.X), round(box.Y), round(box.X+box.Width), round(box.Y+box.Height)),
			})
		})
	})
	return words
}
