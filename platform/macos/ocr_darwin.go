package macos

import (
	"context"
	"fmt"
	"image"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// textReader uses Vision, which runs on this computer.
type textReader struct{}

func (textReader) ReadText(ctx context.Context, pixels platform.Pixels) ([]platform.Word, error) {
	defer cocoa.Pool()()
	// The picture is made from a copy, with every row whole: recognition may outlast this call.
	own := platform.Pixels{Width: pixels.Width, Height: pixels.Height, Stride: pixels.Width * platform.BytesPerPixel}
	own.Data = make([]byte, 0, own.Stride*own.Height)
	for y := range pixels.Height {
		own.Data = append(own.Data, pixels.Row(y)...)
	}
	request := cocoa.New("VNRecognizeTextRequest")
	request.Send("setUsesLanguageCorrection:", false) // Names and codes must come back as they are shown.
	request.Send("setAutomaticallyDetectsLanguage:", true)

	var words []platform.Word
	done := make(chan error, 1)
	request.Retain()
	go func() {
		defer cocoa.Pool()()
		var failure error
		request.Own()
		err := withBitmap(own, func(bitmap object) { words, failure = recognise(request, bitmap, image.Pt(own.Width, own.Height)) })
		if err != nil {
			failure = err
		}
		done <- failure
	}()
	select {
	case err := <-done:
		return words, err
	case <-ctx.Done():
		request.Send("cancel")
		return nil, ctx.Err()
	}
}

func recognise(request, bitmap object, size image.Point) ([]platform.Word, error) {
	defer cocoa.Pool()() // The picture may share the bitmap's memory, so it goes first.
	handler := cocoa.Make("VNImageRequestHandler", "initWithCGImage:options:", sys.CGBitmapContextCreateImage(bitmap).Own(), cocoa.New("NSDictionary"))
	var problem object
	if !cocoa.Ask[bool](handler, "performRequests:error:", cocoa.Array(request), &problem) {
		return nil, fmt.Errorf("recognise text: %w", cocoa.Failure(problem))
	}
	var lines []rules.Line
	for _, observation := range request.Send("results").Items() {
		best := observation.Send("topCandidates:", 1).Send("firstObject")
		lines = append(lines, rules.Line{
			Text: best.Send("string").Text(), Confidence: cocoa.Ask[float32](best, "confidence"), Box: cocoa.Ask[rules.Rect](observation, "boundingBox"),
			BoxOf: func(span rules.Span) (rules.Rect, bool) {
				box := best.Send("boundingBoxForRange:error:", span, object(0))
				return cocoa.Ask[rules.Rect](box, "boundingBox"), box != 0
			},
		})
	}
	return rules.Words(lines, size), nil
}
