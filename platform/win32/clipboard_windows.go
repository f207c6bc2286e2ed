package win32

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf16"
	"unsafe"

	"deskbridge/platform"

	"golang.org/x/sys/windows"
)

const (
	unicodeText = 13
	// openLimit is how long another program may keep the clipboard open.
	openLimit = time.Second
)

// secretMarks are the formats that password managers add to what they copy.
var secretMarks = []string{"ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore"}

// historyMark is the only one that some of them add, with a 32-bit zero in it.
const historyMark = "CanIncludeInClipboardHistory"

// withClipboard runs work while the clipboard is open. Only a window can own it.
func withClipboard(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	const messagesOnly = -3
	return aside(ctx, func() ([]byte, error) {
		owner := user32.call("CreateWindowExW", 0, "STATIC", 0, 0, 0, 0, 0, 0, messagesOnly, 0, 0, 0)
		defer user32.call("DestroyWindow", owner)
		for start := time.Now(); !user32.is("OpenClipboard", owner); time.Sleep(5 * time.Millisecond) {
			if time.Since(start) > openLimit {
				return nil, errors.New("another program keeps the clipboard open")
			}
		}
		defer user32.call("CloseClipboard")
		return work()
	})
}

// ClipboardSerial implements [platform.Clipboard].
func (d *Desktop) ClipboardSerial() (uint64, error) {
	return uint64(uint32(user32.call("GetClipboardSequenceNumber"))), nil
}

// SelectionOwner implements [platform.Clipboard]. A middle click pastes nothing on Windows.
func (d *Desktop) SelectionOwner() (int, error) { return 0, nil }

// ReadClipboard implements [platform.Clipboard].
func (d *Desktop) ReadClipboard(ctx context.Context, limit int) ([]byte, error) {
	return withClipboard(ctx, func() ([]byte, error) {
		if isConcealed() {
			return nil, platform.ErrConcealed
		}
		if units := clipboardUnits(unicodeText, limit+1); units != nil {
			return []byte(windows.UTF16ToString(units)), nil
		}
		return nil, nil
	})
}

func isConcealed() bool {
	format := func(name string) int { return user32.number("RegisterClipboardFormatW", name) }
	return slices.ContainsFunc(secretMarks, func(name string) bool { return user32.is("IsClipboardFormatAvailable", format(name)) }) ||
		slices.Equal(clipboardUnits(format(historyMark), 2), []uint16{0, 0})
}

// clipboardUnits copies the start of one format from the open clipboard.
func clipboardUnits(format, limit int) []uint16 {
	memory := user32.call("GetClipboardData", format)
	if memory == 0 {
		return nil
	}
	address := kernel32.call("GlobalLock", memory)
	if address == 0 {
		return nil
	}
	defer kernel32.call("GlobalUnlock", memory)
	units := make([]uint16, min(int(kernel32.call("GlobalSize", memory)/2), limit))
	ntdll.call("RtlMoveMemory", unsafe.SliceData(units), address, 2*len(units))
	return units
}

// WriteClipboard implements [platform.Clipboard].
func (d *Desktop) WriteClipboard(text string) error {
	const movable = 2
	units := append(utf16.Encode([]rune(text)), 0)
	_, err := withClipboard(context.Background(), func() ([]byte, error) {
		memory := kernel32.call("GlobalAlloc", movable, 2*len(units))
		if memory == 0 {
			return nil, errors.New("there is no memory for the text")
		}
		ntdll.call("RtlMoveMemory", kernel32.call("GlobalLock", memory), &units[0], 2*len(units))
		kernel32.call("GlobalUnlock", memory)
		if !user32.is("EmptyClipboard") || user32.call("SetClipboardData", unicodeText, memory) == 0 {
			kernel32.call("GlobalFree", memory) // Otherwise it is the system's.
			return nil, errors.New("the clipboard did not take the text")
		}
		return nil, nil
	})
	return err
}
