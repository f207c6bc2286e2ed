package win32

import (
	"encoding/xml"
	"strings"
	"unicode/utf16"
)

// toastMarkup returns a notification's XML. What XML cannot hold is replaced.
func toastMarkup(title, body string) []uint16 {
	var markup strings.Builder
	markup.WriteString(`<toast><visual><binding template="ToastGeneric">`)
	for _, text := range []string{title, body} {
		markup.WriteString("<text>")
		_ = xml.EscapeText(&markup, []byte(text)) // A builder takes everything.
		markup.WriteString("</text>")
	}
	markup.WriteString("</binding></visual></toast>")
	return utf16.Encode([]rune(markup.String()))
}
