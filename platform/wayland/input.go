//go:build linux

package wayland

import (
	"cmp"
	"errors"
	"image"
	"sync/atomic"

	"deskbridge/platform"
	"deskbridge/platform/shield"
)

// input is what has been sent.
type input struct {
	button atomic.Int32 // The one that PressButton left down, or zero.
	unread atomic.Int32 // About how many events, since the last Drain.
}

// The kernel's codes.
var buttonCodes = map[platform.Button]int{platform.Left: 0x110, platform.Right: 0x111, platform.Middle: 0x112}

const vertical, horizontal = 0, 1

func byPointer(r shield.Reach) bool  { return r.Hovered }
func byKeyboard(r shield.Reach) bool { return r.Focused }

// send is the one way out for events. They are refused if they would reach a Deskbridge window; if
// that changes while they are on their way, the window ignores them.
func (d *Desktop) send(reaches func(shield.Reach) bool, events func() error) (shield.Reach, error) {
	if err := d.person.checkHeard(); err != nil {
		return shield.Reach{}, err
	}
	after, err := d.shield.Deafen(func(before shield.Reach) error {
		if reaches(before) {
			return platform.ErrOwnWindow
		}
		d.input.unread.Add(2)
		return d.person.own(func() error { return cmp.Or(events(), d.access.flush()) })
	})
	if err == nil && after.Ignored {
		err = errors.New("its own window got some of the input, and ignored it")
	}
	return after, err
}

// Pointer implements [platform.Input]. Wayland does not tell what the person holds down.
func (d *Desktop) Pointer() (image.Point, bool, error) {
	return d.access.pointer(), d.input.button.Load() != 0, nil
}

// MovePointer implements [platform.Input]. It returns platform.ErrOwnWindow if it has arrived over one.
func (d *Desktop) MovePointer(to image.Point) error {
	after, err := d.send(func(shield.Reach) bool { return false }, func() error { return d.access.move(to) })
	if err == nil && after.Hovered {
		return platform.ErrOwnWindow
	}
	return err
}

// Click implements [platform.Input].
func (d *Desktop) Click(button platform.Button) error {
	_, err := d.send(byPointer, func() error {
		return cmp.Or(d.access.button(buttonCodes[button], true), d.access.button(buttonCodes[button], false))
	})
	return err
}

// PressButton implements [platform.Input].
func (d *Desktop) PressButton(button platform.Button) error {
	_, err := d.send(byPointer, func() error {
		d.input.button.Store(int32(buttonCodes[button]))
		return d.access.button(buttonCodes[button], true)
	})
	return err
}

// Scroll implements [platform.Input].
func (d *Desktop) Scroll(dx, dy int) error {
	_, err := d.send(byPointer, func() error {
		for axis, steps := range []int{vertical: dy, horizontal: dx} {
			for range max(steps, -steps) { // One at a time, or GTK 3 would take several for one.
				if err := d.access.wheel(axis, max(-1, min(steps, 1))); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return err
}

// Press implements [platform.Input].
func (d *Desktop) Press(chord platform.Chord) error {
	_, err := d.send(byKeyboard, func() error { return d.access.press(chord) })
	return err
}

// CheckText implements [platform.Limited].
func (d *Desktop) CheckText(text []rune) error { return d.access.checkText(text) }

// Type implements [platform.Input].
func (d *Desktop) Type(text []rune) (count int, err error) {
	_, err = d.send(byKeyboard, func() (err error) {
		count, err = d.access.typeText(text)
		return err
	})
	d.input.unread.Add(int32(2 * count))
	return count, err
}

// Release implements [platform.Input]. The button comes up even if a Deskbridge window does not answer.
func (d *Desktop) Release() error {
	button := int(d.input.button.Swap(0))
	if button == 0 {
		return nil
	}
	released := false
	release := func() error {
		released = true
		return d.person.own(func() error { return cmp.Or(d.access.button(button, false), d.access.flush()) })
	}
	if _, err := d.shield.Deafen(func(shield.Reach) error { return release() }); released {
		return err
	}
	return release()
}
