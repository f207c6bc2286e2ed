package macos

import (
	"context"
	"errors"
	"sync"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

const plainText = "public.utf8-plain-text"

// pasteboardMu is needed because NSPasteboard is not safe to use from two threads at once.
var pasteboardMu sync.Mutex

var errPasteboardBusy = errors.New("the clipboard is waiting for the program that filled it, or for the person's permission")

// withPasteboard fails rather than queue behind a read, which can wait without end.
func withPasteboard(ctx context.Context, use func(board object) error) error {
	if await(ctx, pasteboardMu.TryLock, "") != nil {
		return errPasteboardBusy
	}
	defer pasteboardMu.Unlock()
	defer cocoa.Pool()()
	return use(cocoa.Class("NSPasteboard").Send("generalPasteboard"))
}

func (*desktop) ClipboardSerial() (serial uint64, err error) {
	err = withPasteboard(context.Background(), func(board object) error {
		serial = cocoa.Ask[uint64](board, "changeCount")
		return nil
	})
	return serial, err
}

// SelectionOwner is always zero: no selection is shared between programs.
func (*desktop) SelectionOwner() (int, error) { return 0, nil }

func (*desktop) ReadClipboard(ctx context.Context, limit int) ([]byte, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		done <- withPasteboard(ctx, func(board object) error {
			serial := cocoa.Ask[uint64](board, "changeCount")
			if rules.IsConcealed(board.Send("types").Texts()) {
				return platform.ErrConcealed
			}
			text = board.Send("stringForType:", cocoa.Key(plainText)).Text()
			// A password manager may add its mark after the text, or copy between our two questions.
			if rules.IsConcealed(board.Send("types").Texts()) {
				return platform.ErrConcealed
			} else if cocoa.Ask[uint64](board, "changeCount") != serial {
				return errors.New("the clipboard changed while it was read")
			}
			return nil
		})
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return []byte(rules.First(text, limit+1)), nil
	case <-ctx.Done():
		return nil, errors.Join(errPasteboardBusy, ctx.Err())
	}
}

func (*desktop) WriteClipboard(text string) error {
	return withPasteboard(context.Background(), func(board object) error {
		if board.Send("clearContents"); !cocoa.Ask[bool](board, "setString:forType:", cocoa.String(text), cocoa.Key(plainText)) {
			return errors.New("another program took the clipboard")
		}
		return nil
	})
}
