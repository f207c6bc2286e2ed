//go:build linux

package wayland

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"

	"golang.org/x/sys/unix"
)

const (
	screencopyManager = "zwlr_screencopy_manager_v1"
	pointerManager    = "zwlr_virtual_pointer_manager_v1"
	keyboardManager   = "zwp_virtual_keyboard_manager_v1"
)

func hasWlroots(conn *wire.Conn) bool {
	copiers := conn.Globals(screencopyManager)
	return len(copiers) > 0 && copiers[0].Version >= 2 && len(conn.Globals(pointerManager)) > 0 && len(conn.Globals(keyboardManager)) > 0
}

// wlroots reaches a compositor through its own protocols, which ask the person nothing.
type wlroots struct {
	*camera
	desktop *Desktop
	corner  corner

	// devices are made on first use, since each one shows in the person's session.
	devices func() (pointer wire.Object, keyboard *keyboard)

	mu sync.Mutex
	at image.Point // Where we last put the pointer.
}

func newWlroots(d *Desktop) *wlroots {
	const create = 0
	w := &wlroots{desktop: d, camera: newCamera(d), corner: corner{desktop: d, shell: d.bind(1, "zwlr_layer_shell_v1")}}
	w.devices = sync.OnceValues(func() (wire.Object, *keyboard) {
		k := &keyboard{Object: d.bind(1, keyboardManager).Send(create, d.seat, unheard)}
		_ = k.lend(nil) // The first key tries again.
		return d.bind(1, pointerManager).Send(create, d.seat, unheard), k
	})
	return w
}

func (w *wlroots) limit(limits *platform.Limits) {
	limits.Typing = "On this desktop, Chromium and Electron programs cannot be sent emoji or other characters above U+FFFF."
	limits.Person = "This desktop does not tell where a hand has moved the pointer, or that a key is being held down."
	if w.corner.shell.ID == 0 {
		limits.Corner = noCorner
	}
}

func (w *wlroots) screens() ([]output, error) {
	list, err := w.desktop.outputs.list()
	if err == nil {
		err = w.corner.keepOn(list[0])
	}
	return list, err
}

func (w *wlroots) watchPerson() error {
	w.devices() // A seat with no pointer would not serve the corner.
	if err := w.flush(); err != nil {
		return err
	}
	w.corner.watch()
	_, err := w.screens()
	return err
}

// now is an event's time. Toolkits compare it with the person's, which is by the monotonic clock.
func now() uint32 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // That clock always exists.
	return uint32(time.Duration(t.Nano()).Milliseconds())
}

// The virtual pointer's requests.
const pointerMove, pointerButton, pointerFrame, pointerSource, pointerStep = 1, 2, 4, 5, 7

var states = map[bool]int{true: 1}

func (w *wlroots) pointer() image.Point {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.at
}

// move aims at the middle of the point, as a fraction of the box around all displays.
func (w *wlroots) move(to image.Point) error {
	list, err := w.desktop.outputs.list()
	if err != nil {
		return err
	}
	var all image.Rectangle
	for _, o := range list {
		all = all.Union(o.bounds())
	}
	pointer, _ := w.devices()
	pointer.Send(pointerMove, now(), 2*(to.X-all.Min.X)+1, 2*(to.Y-all.Min.Y)+1, 2*all.Dx(), 2*all.Dy())
	pointer.Send(pointerFrame)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.at = to
	return nil
}

func (w *wlroots) button(code int, down bool) error {
	pointer, _ := w.devices()
	pointer.Send(pointerButton, now(), code, states[down])
	pointer.Send(pointerFrame)
	return nil
}

func (w *wlroots) wheel(axis, steps int) error {
	const fromWheel, degreesPerStep, fixedOne = 0, 15, 256
	pointer, _ := w.devices()
	pointer.Send(pointerSource, fromWheel)
	pointer.Send(pointerStep, now(), axis, steps*degreesPerStep*fixedOne, steps)
	pointer.Send(pointerFrame)
	return nil
}

func (w *wlroots) press(chord platform.Chord) error {
	_, keyboard := w.devices()
	return keyboard.press(chord)
}

// checkText refuses what Chromium would take for another character: it keeps only 16 bits of a key's.
func (w *wlroots) checkText(text []rune) error {
	index := slices.IndexFunc(text, func(character rune) bool { return character > math.MaxUint16 })
	if index < 0 {
		return nil
	}
	windows, _, err := w.desktop.list()
	if err != nil || slices.ContainsFunc(windows, func(w platform.Window) bool { return w.Focused && !mayBeChromium(w.PID) }) {
		return err
	}
	return platform.Refusal(fmt.Sprintf("On this desktop Chromium and Electron programs garble %q, and the one with the focus may be such a program.", text[index]))
}

// mayBeChromium goes by a file that all of them have beside their program, in a sandbox too.
func mayBeChromium(pid int) bool {
	program, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	if err == nil {
		_, err = os.Stat(fmt.Sprintf("/proc/%d/root%s/resources.pak", pid, filepath.Dir(program)))
		return !os.IsNotExist(err)
	}
	return true
}

func (w *wlroots) typeText(text []rune) (int, error) {
	if err := w.checkText(text[:min(len(text), len(characterKeys))]); err != nil {
		return 0, err
	}
	_, keyboard := w.devices()
	return keyboard.typeText(text)
}

func (w *wlroots) flush() error { return w.desktop.conn.Sync() }

// memoryFile returns a file of that size, which no other program can open by name.
func memoryFile(size int) (*os.File, error) {
	descriptor, err := unix.MemfdCreate("deskbridge", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), "memory")
	if err := file.Truncate(int64(size)); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
