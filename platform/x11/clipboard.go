//go:build linux

package x11

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
)

// clipboard is our part in the CLIPBOARD selection, whose text its owner hands to each reader.
type clipboard struct {
	copies            atomic.Uint64
	offered           atomic.Pointer[string]
	converted, pieces waiters[xproto.Window]
}

// ClipboardSerial implements [platform.Clipboard].
func (d *Desktop) ClipboardSerial() (uint64, error) {
	err := d.flushEvents()
	return d.clipboard.copies.Load(), err
}

const unknownProcess = -1

// SelectionOwner implements [platform.Clipboard].
func (d *Desktop) SelectionOwner() (int, error) {
	reply, err := xproto.GetSelectionOwner(d.conn, xproto.AtomPrimary).Reply()
	if err != nil || reply.Owner == 0 {
		return 0, err
	}
	return cmp.Or(processOf(d.askProcess(reply.Owner)), unknownProcess), nil
}

// WriteClipboard implements [platform.Clipboard]. The text must fit one request, 256 KiB, and is
// there until Close, unless a clipboard manager takes it over.
func (d *Desktop) WriteClipboard(text string) error {
	d.clipboard.offered.Store(&text)
	return xproto.SetSelectionOwnerChecked(d.conn, d.helper, d.atoms.clipboard, xproto.TimeCurrentTime).Check()
}

func (d *Desktop) offerClipboard(asked xproto.SelectionRequestEvent) {
	answer := xproto.SelectionNotifyEvent{
		Time: asked.Time, Requestor: asked.Requestor, Selection: asked.Selection, Target: asked.Target, Property: cmp.Or(asked.Property, asked.Target),
	}
	formats := []xproto.Atom{d.atoms.targets, d.atoms.utf8, d.atoms.plainUTF8}
	switch text := d.clipboard.offered.Load(); {
	case text == nil || asked.Selection != d.atoms.clipboard || !slices.Contains(formats, asked.Target):
		answer.Property = xproto.AtomNone
	case asked.Target == d.atoms.targets:
		var list []byte
		for _, format := range formats {
			list = little.AppendUint32(list, uint32(format))
		}
		xproto.ChangeProperty(d.conn, xproto.PropModeReplace, asked.Requestor, answer.Property, xproto.AtomAtom, 32, uint32(len(formats)), list)
	default:
		xproto.ChangeProperty(d.conn, xproto.PropModeReplace, asked.Requestor, answer.Property, asked.Target, 8, uint32(len(*text)), []byte(*text))
	}
	xproto.SendEvent(d.conn, false, asked.Requestor, xproto.EventMaskNoEvent, string(answer.Bytes()))
}

// ReadClipboard implements [platform.Clipboard].
func (d *Desktop) ReadClipboard(ctx context.Context, limit int) ([]byte, error) {
	listed, err := d.convert(ctx, d.atoms.targets, 4*maxPropertyWords)
	if err != nil {
		return nil, err
	}
	formats := wordsOf(listed)
	if slices.Contains(formats, uint32(d.atoms.passwordHint)) {
		return nil, platform.ErrConcealed
	}
	for _, format := range []xproto.Atom{d.atoms.utf8, d.atoms.plainUTF8} {
		if slices.Contains(formats, uint32(format)) {
			return d.convert(ctx, format, limit)
		}
	}
	return nil, nil
}

// convert has the clipboard's owner write one format to a window of ours.
func (d *Desktop) convert(ctx context.Context, format xproto.Atom, limit int) ([]byte, error) {
	inbox, err := xproto.NewWindowId(d.conn)
	if err != nil {
		return nil, errLost
	}
	xproto.CreateWindow(d.conn, 0, inbox, d.helper, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	defer xproto.DestroyWindow(d.conn, inbox)
	converted, forget := d.clipboard.converted.add(inbox)
	defer forget()
	pieces, forgetPieces := d.clipboard.pieces.add(inbox)
	defer forgetPieces()
	take := func(arrived <-chan struct{}) (*xproto.GetPropertyReply, error) {
		select {
		case <-arrived:
			return xproto.GetProperty(d.conn, true, inbox, d.atoms.clipboard, xproto.GetPropertyTypeAny, 0, uint32(limit/4+1)).Reply()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}

	xproto.ConvertSelection(d.conn, inbox, d.atoms.clipboard, format, d.atoms.clipboard, xproto.TimeCurrentTime)
	first, err := take(converted)
	if err != nil {
		return nil, err
	}
	if first.Type != d.atoms.incremental {
		return first.Value, nil
	}
	// Each piece that we take asks for the next, and an empty one is the last. An owner that is left
	// in the middle may serve nobody else, so what is past the limit is taken too.
	var data []byte
	for {
		piece, err := take(pieces)
		switch {
		case err != nil:
			return nil, err
		case piece.Type != xproto.AtomNone && len(piece.Value) == 0:
			return data, nil
		case piece.BytesAfter > 0:
			xproto.DeleteProperty(d.conn, inbox, d.atoms.clipboard)
		}
		if len(data) <= limit {
			data = append(data, piece.Value...)
		}
	}
}
