package visible

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says how a span of a command is to be marked.
type Kind string

// The kinds of span.
const (
	Plain     Kind = "plain"
	Escaped   Kind = "escaped"   // It stands for one character that cannot be shown as it is.
	LineBreak Kind = "break"     // The escape for a line feed.
	LookAlike Kind = "lookalike" // Not ASCII, and so perhaps not what it resembles.
)

// Span is a piece of shown text.
type Span struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
}

// Exact shows text so that no two texts look the same: beyond what Escape does, it doubles
// backslashes and marks what is not ASCII.
func Exact(text string) []Span {
	spans := []Span{}
	for text != "" {
		kind, length := kindOf(text)
		for kind == Plain || kind == LookAlike {
			next, size := kindOf(text[length:])
			if next != kind || size == 0 {
				break
			}
			length += size
		}
		spans = append(spans, Span{kind, Escape(strings.ReplaceAll(text[:length], `\`, `\\`))})
		text = text[length:]
	}
	return spans
}

func kindOf(text string) (kind Kind, size int) {
	switch r, size := utf8.DecodeRuneInString(text); {
	case r == '\n':
		return LineBreak, size
	case r == '\\' || !showable(r):
		return Escaped, size
	case r > unicode.MaxASCII:
		return LookAlike, size
	default:
		return Plain, size
	}
}

// Join returns the spans as one line.
func Join(spans []Span) string {
	var line strings.Builder
	for _, span := range spans {
		line.WriteString(span.Text)
	}
	return line.String()
}

// maxNamed is how many look-alikes a warning names.
const maxNamed = 6

// LookAlikeWarning names the first characters of the text that are not ASCII, or returns "".
func LookAlikeWarning(text string) string {
	var named []string
	for _, r := range text {
		if r <= unicode.MaxASCII || !showable(r) {
			continue
		}
		if name := fmt.Sprintf("%U", r); !slices.Contains(named, name) {
			if named = append(named, name); len(named) > maxNamed {
				named[maxNamed] = "and more"
				break
			}
		}
	}
	if named == nil {
		return ""
	}
	return "It has non-ASCII characters, which can look like others: " + strings.Join(named, ", ") + "."
}
