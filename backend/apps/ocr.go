package apps

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// OCR reads the text in the pixels that a picture of the area would have.
func (a *Apps) OCR(call action.Call, params action.OCR) (action.Reading, error) {
	s, area, coordinates, err := a.locateArea(call, params.Aim, params.Area)
	if err != nil {
		return action.Reading{}, err
	}
	var (
		pixels  platform.Pixels
		failure error
	)
	err = a.expose(call, s, "", func(_ platform.Tree, exposed platform.Pixels, err error) {
		if failure = err; err == nil {
			pixels = exposed.Part(s.pixelsOf(area))
			pixels.Data = slices.Clone(pixels.Data)
		}
	})
	if err := cmp.Or(err, failure); err != nil {
		return action.Reading{}, err
	}
	words, err := a.desktop.ReadText(call, pixels)
	if err != nil {
		return action.Reading{}, cmp.Or(context.Cause(call), action.Errorf(action.Unavailable, "Text cannot be read: %v.", err))
	}
	reading := action.Reading{App: s.app.ID, Words: []action.Word{}}
	var text strings.Builder
	for i, word := range words {
		if i > 0 {
			text.WriteString(map[bool]string{true: " ", false: "\n"}[word.Line == words[i-1].Line])
		}
		text.WriteString(word.Text)
		onDesktop := view{image.Rect(0, 0, pixels.Width, pixels.Height), area.Size()}.box(word.Bounds).Add(area.Min)
		reading.Words = append(reading.Words, action.Word{Text: word.Text, Box: action.BoxOf(coordinates.box(onDesktop)), Line: word.Line, Confidence: word.Confidence})
	}
	reading.Text = text.String()
	return reading, nil
}
