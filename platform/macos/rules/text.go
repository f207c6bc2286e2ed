package rules

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode/utf16"

	"deskbridge/platform"
)

// Span is laid out like NSRange and CFRange. It counts UTF-16 units.
type Span struct{ Start, Length int }

// Line is a run of text that Vision recognised. Its boxes are fractions of the picture, from the bottom left.
type Line struct {
	Text       string
	Confidence float32
	Box        Rect
	BoxOf      func(Span) (Rect, bool)
}

// Words splits lines into words, in reading order. Runs that are side by side share a line number.
func Words(lines []Line, size image.Point) (words []platform.Word) {
	place := func(box Rect) image.Rectangle { return box.Flipped(1).Scaled(float64(size.X), float64(size.Y)).Whole() }
	lines = slices.Clone(lines)
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(place(a.Box).Min.Y, place(b.Box).Min.Y) })
	for number := 0; len(lines) > 0; number++ {
		first, end := place(lines[0].Box), 1
		for end < len(lines) && place(lines[end].Box).Min.Y < (first.Min.Y+first.Max.Y)/2 {
			end++
		}
		slices.SortStableFunc(lines[:end], func(a, b Line) int { return cmp.Compare(a.Box.X, b.Box.X) })
		for _, line := range lines[:end] {
			at := 0
			for word := range strings.FieldsSeq(line.Text) {
				at += strings.Index(line.Text[at:], word)
				box, known := line.BoxOf(Span{Units(line.Text[:at]), Units(word)})
				if !known {
					box = line.Box
				}
				words = append(words, platform.Word{Text: word, Bounds: place(box), Line: number, Confidence: whole(float64(line.Confidence) * 100)})
				at += len(word)
			}
		}
		lines = lines[end:]
	}
	return words
}

// Units returns the length of text as macOS counts it.
func Units(text string) int { return len(utf16.Encode([]rune(text))) }

// IsConcealed reports whether a pasteboard's types mark what it holds as a secret.
func IsConcealed(types []string) bool {
	return slices.Contains(types, "org.nspasteboard.ConcealedType") || slices.Contains(types, "com.agilebits.onepassword")
}

// NoticeArguments returns osascript's arguments for a notification. The script is always the same,
// and the text reaches it only as arguments, after the options have ended.
func NoticeArguments(title, body string) []string {
	return []string{
		"-e", "on run words_given", "-e", "display notification (item -1 of words_given) with title (item -2 of words_given)", "-e", "end run",
		"--", strings.ReplaceAll(title, "\x00", ""), strings.ReplaceAll(body, "\x00", ""),
	}
}
