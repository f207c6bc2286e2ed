//go:build linux

// Package x11 is the platform driver for the X Window System. Start with [Open].
//
// It keeps three connections. Queries and events use xgb. Input uses a bare socket, so that a key's
// press and release leave in one write and no crash can come between them. A third carries the
// RECORD stream, whose endless reply xgb cannot read.
package x11

import (
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"

	"deskbridge/platform"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
)

// Desktop is a connection to one X screen.
type Desktop struct {
	display string
	conn    *xgb.Conn
	root    xproto.Window
	helper  xproto.Window // Unmapped; owns the session claim.
	atoms   atoms
	lost    chan struct{} // Closed when the connection has ended.

	hold          sync.Mutex // Server grabs do not nest.
	segment       segment    // For Capture.
	windowCamera  sync.Mutex
	windowSegment segment
	lockCheck     sync.Mutex
	noPopups      atomic.Bool // None was open at the last look, and none has been mapped since.
	locked        atomic.Pointer[func()]
	clients       clientCache
	atomNames     sync.Map
	painters      waiters[damage.Damage]
	pings         waiters[uint32]
	pingCount     atomic.Uint32
	clipboard     clipboard

	input  input
	person person
}

var _ platform.Desktop = (*Desktop)(nil)

func init() {
	// xgb writes to standard error about a missing Xauthority file and about every closed connection.
	xgb.Logger = log.New(io.Discard, "", 0)
}

// Open connects to a display such as ":0".
func Open(display string) (*Desktop, error) {
	if display == "" {
		return nil, fmt.Errorf("%w: DISPLAY is not set; start Deskbridge inside your desktop session", platform.ErrNoDesktop)
	}
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; start Deskbridge inside your desktop session", platform.ErrNoDesktop, err)
	}
	d := &Desktop{display: display, conn: conn, lost: make(chan struct{})}
	if err := d.prepare(); err != nil {
		conn.Close()
		return nil, fmt.Errorf("%w: display %s: %w", platform.ErrNoDesktop, display, err)
	}
	go d.readEvents()
	return d, nil
}

func (d *Desktop) prepare() error {
	if d.extension("XWAYLAND").Present {
		return errors.New("it is XWayland, which shows only some windows; start Deskbridge with that session's WAYLAND_DISPLAY and XDG_SESSION_TYPE")
	}
	setup := xproto.Setup(d.conn)
	if d.conn.DefaultScreen >= len(setup.Roots) {
		return errors.New("it has no such screen")
	}
	screen := setup.DefaultScreen(d.conn)
	if screen.RootDepth != 24 || setup.ImageByteOrder != xproto.ImageOrderLSBFirst {
		return fmt.Errorf("it has %d-bit colour, and 24-bit is needed", screen.RootDepth)
	}
	d.root = screen.Root

	if err := d.startExtensions(); err != nil {
		return err
	}
	// These serve a client only once it has named its version.
	xfixes.QueryVersion(d.conn, 5, 0)
	damage.QueryVersion(d.conn, 1, 1)
	composite.QueryVersion(d.conn, 0, 4)
	randr.QueryVersion(d.conn, 1, 5)

	var err error
	if d.atoms, err = intern(d.conn); err != nil {
		return err
	}
	if d.helper, err = xproto.NewWindowId(d.conn); err != nil {
		return err
	}
	xproto.CreateWindow(d.conn, 0, d.helper, d.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	xfixes.SelectSelectionInput(d.conn, d.helper, d.atoms.clipboard, xfixes.SelectionEventMaskSetSelectionOwner)
	// Programs answer a ping to the root window: GTK to its substructure, Qt to its structure.
	xproto.ChangeWindowAttributes(d.conn, d.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify})
	randr.SelectInput(d.conn, d.root, randr.NotifyMaskScreenChange|randr.NotifyMaskCrtcChange|randr.NotifyMaskOutputChange)
	if _, err := d.Displays(); err != nil {
		return err
	}
	return d.openInput()
}

// extension describes an extension; one that cannot be asked about counts as absent.
func (d *Desktop) extension(name string) xproto.QueryExtensionReply {
	reply, err := xproto.QueryExtension(d.conn, uint16(len(name)), name).Reply()
	if err != nil {
		return xproto.QueryExtensionReply{}
	}
	return *reply
}

func (d *Desktop) readEvents() {
	defer close(d.lost)
	for {
		event, failure := d.conn.WaitForEvent()
		switch event := event.(type) {
		case nil:
			if failure == nil {
				if locked := d.locked.Load(); locked != nil { // The person can no longer watch, nor reach the corner.
					(*locked)()
				}
				return
			}
			// A request without a reply failed, as happens when its window has just closed.
		case damage.NotifyEvent:
			// Rearm before signalling, so that no later repaint goes unreported. CaptureWindow rearms its own.
			if event.Drawable == xproto.Drawable(d.root) {
				damage.Subtract(d.conn, event.Damage, 0, 0)
			}
			d.painters.signal(event.Damage)
		case xproto.ClientMessageEvent:
			d.noteMessage(event)
		case xproto.MapNotifyEvent:
			d.noteMapped(event)
		case xfixes.SelectionNotifyEvent:
			d.clipboard.copies.Add(1)
		case xproto.SelectionRequestEvent:
			d.offerClipboard(event)
		case xproto.SelectionNotifyEvent:
			d.clipboard.converted.signal(event.Requestor)
		case xproto.PropertyNotifyEvent:
			if event.State == xproto.PropertyNewValue {
				d.clipboard.pieces.signal(event.Window)
			}
		case randr.ScreenChangeNotifyEvent, randr.NotifyEvent:
			go d.Displays() //nolint:errcheck // It moves the corner; a failure shows on the next call.
		}
	}
}

// Claim implements [platform.Desktop] with a selection, which the server frees however we exit.
func (d *Desktop) Claim(holder string) error {
	err := d.Hold(func() error {
		owner, err := xproto.GetSelectionOwner(d.conn, d.atoms.session).Reply()
		if err != nil {
			return err
		}
		if owner.Owner != 0 {
			return &platform.ClaimedError{Holder: string(value(d.property(owner.Owner, d.atoms.session)))}
		}
		d.setProperty(d.helper, d.atoms.session, []byte(holder))
		return xproto.SetSelectionOwnerChecked(d.conn, d.helper, d.atoms.session, xproto.TimeCurrentTime).Check()
	})
	if err != nil {
		return err
	}
	return d.recoverInput()
}

// Close implements [platform.Desktop].
func (d *Desktop) Close() {
	_ = d.Release() // It fails only when the server has gone, and with it everything held.
	d.input.will.dismiss()
	d.input.socket.close()
	d.person.close()
	d.conn.Close()
	<-d.lost
	d.segment.free()
	d.windowSegment.free()
}

var errLost = errors.New("the connection to the display has ended; start Deskbridge again")

// waiters routes events to the calls that wait for them.
type waiters[K comparable] struct{ channels sync.Map }

func (w *waiters[K]) add(key K) (signals <-chan struct{}, remove func()) {
	channel := make(chan struct{}, 1)
	w.channels.Store(key, channel)
	return channel, func() { w.channels.Delete(key) }
}

func (w *waiters[K]) signal(key K) {
	value, _ := w.channels.Load(key)
	channel, _ := value.(chan struct{})
	select {
	case channel <- struct{}{}:
	default:
	}
}
