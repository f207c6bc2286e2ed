// Package visible makes text from agents and servers safe to show: nothing in it can move the
// cursor, reorder a line or hide. Use [Escape] for names and messages, and [Exact] for what the person is to approve.
package visible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// invisible lists the characters that draw nothing although they are not control characters.
var invisible = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x034f, Hi: 0x034f, Stride: 1},
		{Lo: 0x115f, Hi: 0x1160, Stride: 1},
		{Lo: 0x17b4, Hi: 0x17b5, Stride: 1},
		{Lo: 0x180b, Hi: 0x180d, Stride: 1},
		{Lo: 0x180f, Hi: 0x180f, Stride: 1},
		{Lo: 0x2800, Hi: 0x2800, Stride: 1},
		{Lo: 0x3164, Hi: 0x3164, Stride: 1},
		{Lo: 0xfe00, Hi: 0xfe0f, Stride: 1},
		{Lo: 0xffa0, Hi: 0xffa0, Stride: 1},
	},
	R32: []unicode.Range32{{Lo: 0x1d159, Hi: 0x1d159, Stride: 1}, {Lo: 0xe0100, Hi: 0xe01ef, Stride: 1}},
}

func showable(r rune) bool { return unicode.IsPrint(r) && !unicode.Is(invisible, r) }

// IsBlank reports whether a character is white space or draws nothing.
func IsBlank(r rune) bool {
	const firstSeparator, lastSeparator = 0x1c, 0x1f
	return unicode.IsSpace(r) || r >= firstSeparator && r <= lastSeparator || unicode.Is(invisible, r)
}

var shortEscapes = map[rune]string{'\n': `\n`, '\r': `\r`, '\t': `\t`}

// Escape writes control, format and invisible characters, and every space but U+0020, as escapes.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch short, ok := shortEscapes[r]; {
		case ok:
			out.WriteString(short)
		case showable(r):
			out.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}

// Cut returns the first characters of text.
func Cut(text string, length int) string {
	return fmt.Sprintf("%.*s", length, text)
}

// EscapeJSON writes as escapes the characters that JSON allows in its strings and a terminal would act on or hide.
func EscapeJSON(encoded []byte) string {
	var out strings.Builder
	out.Grow(len(encoded))
	for _, r := range string(encoded) {
		if r < unicode.MaxASCII || showable(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
