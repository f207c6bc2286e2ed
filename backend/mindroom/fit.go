package mindroom

import (
	"sort"
	"unicode/utf8"
)

// replyBudget is the most that a response may take as ASCII-escaped JSON. Encrypted, and inside
// a request_status reply, it then still fits one Matrix event.
const replyBudget = 40_960

// metricsSize is the room kept for the metrics, with 16 digits for each.
const metricsSize = len(`,"metrics":{"elapsed_ms":,"structured_bytes":,"screenshot_bytes":}`) + 3*16

// room returns how many more bytes a response may take; negative if it is too large.
func (r response) room() int { return replyBudget - metricsSize - sizeOf(r) }

// sizeOf returns what a value takes as ASCII-escaped JSON.
func sizeOf(value any) (size int) {
	for _, character := range string(encode(value)) {
		if size++; character > '~' {
			size += escapedSize(character) - 1
		}
	}
	return size
}

// escapedSize returns what a character takes inside an ASCII-escaped JSON string.
func escapedSize(character rune) int {
	const unit = len(`\u0000`)
	switch character {
	case '"', '\\', '\n', '\r', '\t', '\b', '\f':
		return 2
	}
	switch {
	case character > 0xffff:
		return 2 * unit
	case character < ' ' || character > '~':
		return unit
	default:
		return 1
	}
}

// head returns the longest start of text that fits in room, and what it takes.
func head(text []byte, room int) (fitting []byte, size int) {
	end := 0
	for end < len(text) {
		character, length := utf8.DecodeRune(text[end:])
		if size+escapedSize(character) > room {
			break
		}
		end, size = end+length, size+escapedSize(character)
	}
	return text[:end], size
}

// tail returns the longest end of text that fits in room.
func tail(text []byte, room int) []byte {
	start := len(text)
	for start > 0 {
		character, length := utf8.DecodeLastRune(text[:start])
		if room -= escapedSize(character); room < 0 {
			break
		}
		start -= length
	}
	return text[start:]
}

// fitItems returns the response with the most items, of count, that fits.
func fitItems(count int, build func(kept int) response) response {
	if whole := build(count); whole.room() >= 0 {
		return whole
	}
	return build(max(0, sort.Search(count, func(kept int) bool { return build(kept).room() < 0 })-1))
}
