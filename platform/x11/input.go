//go:build linux

package x11

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"

	"github.com/jezek/xgb/xproto"
)

// input is the connection that sends events through XTEST.
type input struct {
	mu         sync.Mutex
	socket     *socket
	xtest, xkb byte        // Major opcodes.
	button     byte        // The button that PressButton left down, or zero.
	lentKeys   []byte      // Unused keycodes that now stand for characters of ours.
	clicked    atomic.Bool // A button was released since the last awaitReplay.
	will       will
}

// XTEST's requests.
const (
	xtestGetVersion  = 0
	xtestFakeInput   = 2
	xtestGrabControl = 3
)

func (d *Desktop) openInput() error {
	xkb := d.extension("XKEYBOARD")
	if !xkb.Present {
		return errors.New("it lacks the XKEYBOARD extension")
	}
	socket, err := dial(d.conn.DisplayNumber)
	if err != nil {
		return err
	}
	in := &d.input
	in.socket, in.xtest, in.xkb = socket, d.extension("XTEST").MajorOpcode, xkb.MajorOpcode
	immune := request(in.xtest, xtestGrabControl, 1)
	if _, err := socket.call(append(immune, request(in.xkb, xkbUseExtension, 1, 0, 0, 0)...)); err != nil {
		socket.close()
		return err
	}
	return nil
}

// event appends one XTEST event to a batch.
func (in *input) event(batch []byte, kind, detail byte) []byte {
	body := make([]byte, 32)
	body[0], body[1] = kind, detail
	return append(batch, request(in.xtest, xtestFakeInput, body...)...)
}

func (in *input) send(batch []byte) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.socket.send(batch)
}

func (in *input) hasLentKeys() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.lentKeys) > 0
}

// Pointer implements [platform.Input].
func (d *Desktop) Pointer() (image.Point, bool, error) {
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	if err != nil {
		return image.Point{}, false, errLost
	}
	d.input.mu.Lock()
	defer d.input.mu.Unlock()
	state, err := d.input.keyboardState()
	const buttons = xproto.ButtonMask1 | xproto.ButtonMask2 | xproto.ButtonMask3
	return image.Pt(int(reply.RootX), int(reply.RootY)), reply.Mask&buttons != 0 || state.heldModifiers != 0, err
}

// MovePointer implements [platform.Input].
func (d *Desktop) MovePointer(to image.Point) error {
	batch := d.input.event(nil, xproto.MotionNotify, 0)
	little.PutUint32(batch[12:], uint32(d.root))
	little.PutUint16(batch[24:], uint16(to.X))
	little.PutUint16(batch[26:], uint16(to.Y))
	return d.input.send(batch)
}

var buttonNumbers = map[platform.Button]byte{platform.Left: 1, platform.Middle: 2, platform.Right: 3}

// The wheel's buttons.
const (
	wheelUp = 4 + iota
	wheelDown
	wheelLeft
	wheelRight
)

// physical returns the button that the pointer mapping turns into the given one.
func (d *Desktop) physical(logical byte) (byte, error) {
	mapping, err := xproto.GetPointerMapping(d.conn).Reply()
	if err != nil {
		return 0, errLost
	}
	index := bytes.IndexByte(mapping.Map, logical)
	if logical == 0 || index < 0 {
		return 0, fmt.Errorf("the pointer has no button %d", logical)
	}
	return byte(index + 1), nil
}

func (d *Desktop) clickButton(logical byte, times int) error {
	if times <= 0 {
		return nil
	}
	button, err := d.physical(logical)
	if err != nil {
		return err
	}
	click := d.input.event(d.input.event(nil, xproto.ButtonPress, button), xproto.ButtonRelease, button)
	d.input.clicked.Store(true)
	return d.input.send(bytes.Repeat(click, times))
}

// How long and how often awaitReplay looks.
const replayLimit, replayInterval = 2 * time.Second, 500 * time.Microsecond

// awaitReplay waits for the window manager to pass on our last click. It freezes the pointer at the
// press to focus the window first, and meanwhile the button reads as down. A press sent then would
// make the server drop the release before it.
func (d *Desktop) awaitReplay() {
	if !d.input.clicked.Swap(false) {
		return
	}
	for start := time.Now(); time.Since(start) < replayLimit; time.Sleep(replayInterval) {
		if _, held, err := d.Pointer(); err != nil || !held {
			return
		}
	}
}

// Click implements [platform.Input].
func (d *Desktop) Click(button platform.Button) error {
	return d.clickButton(buttonNumbers[button], 1)
}

// Scroll implements [platform.Input].
func (d *Desktop) Scroll(dx, dy int) error {
	return errors.Join(d.clickButton(wheelUp, -dy), d.clickButton(wheelDown, dy),
		d.clickButton(wheelLeft, -dx), d.clickButton(wheelRight, dx))
}

// PressButton implements [platform.Input].
func (d *Desktop) PressButton(button platform.Button) error {
	number, err := d.physical(buttonNumbers[button])
	if err != nil {
		return err
	}
	in := &d.input
	in.mu.Lock()
	defer in.mu.Unlock()
	in.button = number
	in.will.add(in.socket, in.event(nil, xproto.ButtonRelease, number))
	return in.socket.send(in.event(nil, xproto.ButtonPress, number))
}

// Release implements [platform.Input].
func (d *Desktop) Release() error {
	in := &d.input
	in.mu.Lock()
	defer in.mu.Unlock()
	defer in.will.clear()
	if button := in.button; button != 0 {
		in.button = 0
		in.clicked.Store(true)
		if err := in.socket.send(in.event(nil, xproto.ButtonRelease, button)); err != nil {
			return err
		}
	}
	return d.returnLentKeys()
}

// recoverInput undoes what a Deskbridge that was killed in mid-action left behind. The server
// ignores the release of anything that XTEST does not hold.
func (d *Desktop) recoverInput() error {
	lent := value(d.property(d.root, d.atoms.lentKeys))
	in := &d.input
	in.mu.Lock()
	in.lentKeys = lent
	var batch []byte
	for _, button := range buttonNumbers {
		batch = in.event(batch, xproto.ButtonRelease, button)
	}
	for keycode := minKeycode; keycode <= maxKeycode; keycode++ {
		batch = in.event(batch, xproto.KeyRelease, byte(keycode))
	}
	in.mu.Unlock()
	return errors.Join(in.send(batch), d.Release())
}
