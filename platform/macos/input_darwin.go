package macos

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// input is what the driver has under way. All but the source lasts until Release.
type input struct {
	mu      sync.Mutex
	source  object
	aim     *image.Point // The point that the caller checked, which is where a click goes.
	pressed *rules.Button
	clicks  rules.Clicks
	layout  *rules.Layout
}

func (in *input) open(tag int64) error {
	if in.source = sys.CGEventSourceCreate(sessionState); in.source == 0 {
		return errors.New("the system offers no source for input")
	}
	sys.CGEventSourceSetUserData(in.source, tag)
	sys.CGEventSourceSetLocalEventsSuppressionInterval(in.source, 0) // The person's input is never held back for ours.
	return nil
}

func (d *desktop) closeInput() {
	_ = d.Release() // There is no one left to tell.
	d.input.mu.Lock()
	defer d.input.mu.Unlock()
	d.input.source.Release()
	d.input.source = 0
}

// send posts the events that plan makes: all of them or none, so that nothing is left down.
func (d *desktop) send(plan func(in *input) ([]object, error)) error {
	defer cocoa.Pool()()
	d.input.mu.Lock()
	defer d.input.mu.Unlock()
	if d.input.source == 0 {
		return errClosed
	}
	events, err := plan(&d.input)
	if err != nil {
		return err
	}
	if slices.Contains(events, 0) {
		return errors.New("the system could not make an input event")
	}
	for _, event := range events {
		sys.CGEventSetIntegerValueField(event, fieldTag, d.person.tag)
	}
	d.person.post(events)
	return nil
}

// flagged takes over a new event, and replaces the modifiers and Caps Lock that it has inherited.
func flagged(event object, flags uint64) object {
	if event != 0 {
		sys.CGEventSetFlags(event, flags)
	}
	return event.Own()
}

func pointerPlace() image.Point { return sys.CGEventGetLocation(sys.CGEventCreate(0).Own()).Whole() }

func (in *input) place() image.Point {
	if in.aim != nil {
		return *in.aim
	}
	return pointerPlace()
}

func (in *input) pointerEvent(kind, button uint32, clicks int64) object {
	event := flagged(sys.CGEventCreateMouseEvent(in.source, kind, rules.PointOf(in.place()), button), 0)
	if event != 0 {
		sys.CGEventSetIntegerValueField(event, fieldClicks, clicks)
	}
	return event
}

func (d *desktop) Pointer() (image.Point, bool, error) {
	defer cocoa.Pool()()
	held := sys.CGEventSourceFlagsState(sessionState)&rules.Modifiers != 0
	for _, button := range rules.Buttons {
		held = held || sys.CGEventSourceButtonState(sessionState, button.Number)
	}
	return pointerPlace(), held, nil
}

func (d *desktop) MovePointer(to image.Point) error {
	displays, err := d.Displays()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(displays, func(display platform.Display) bool { return to.In(display.Bounds) }) {
		return fmt.Errorf("the point %v is on no display", to)
	}
	return d.send(func(in *input) ([]object, error) {
		kind, button, clicks, moved := rules.Moved, uint32(0), int64(0), to.Sub(in.place())
		if in.aim = &to; in.pressed != nil {
			kind, button, clicks = in.pressed.Dragged, in.pressed.Number, 1
		}
		event := in.pointerEvent(kind, button, clicks)
		if event != 0 { // Some programs follow a drag by these alone.
			sys.CGEventSetIntegerValueField(event, fieldDeltaX, int64(moved.X))
			sys.CGEventSetIntegerValueField(event, fieldDeltaY, int64(moved.Y))
		}
		return []object{event}, nil
	})
}

func (d *desktop) Click(name platform.Button) error {
	return d.withButton(name, func(in *input, button rules.Button) []object {
		clicks := in.clicks.Next(button, in.place(), time.Now())
		return []object{in.pointerEvent(button.Down, button.Number, clicks), in.pointerEvent(button.Up, button.Number, clicks)}
	})
}

func (d *desktop) PressButton(name platform.Button) error {
	return d.withButton(name, func(in *input, button rules.Button) []object {
		in.pressed, in.clicks = &button, rules.Clicks{}
		return []object{in.pointerEvent(button.Down, button.Number, 1)}
	})
}

func (d *desktop) withButton(name platform.Button, plan func(*input, rules.Button) []object) error {
	return d.send(func(in *input) ([]object, error) {
		button, known := rules.Buttons[name]
		if !known || in.pressed != nil {
			return nil, fmt.Errorf("the button %q is unknown, or a button is still down", name)
		}
		return plan(in, button), nil
	})
}

func (d *desktop) Scroll(dx, dy int) error {
	return d.send(func(in *input) (events []object, _ error) {
		const inLines, wheels = 1, 2
		for _, step := range rules.Wheel(dx, dy) {
			event := flagged(sys.CGEventCreateScrollWheelEvent2(in.source, inLines, wheels, int32(step.Y), int32(step.X), 0), 0)
			if events = append(events, event); event != 0 {
				sys.CGEventSetLocation(event, rules.PointOf(in.place()))
			}
		}
		return events, nil
	})
}

func (d *desktop) Release() error {
	return d.send(func(in *input) (events []object, _ error) {
		if in.pressed != nil {
			events = append(events, in.pointerEvent(in.pressed.Up, in.pressed.Number, 1))
		}
		in.aim, in.pressed, in.clicks, in.layout = nil, nil, rules.Clicks{}, nil
		return events, nil
	})
}

var errSecureInput = errors.New("secure input is on: a password field has the focus, or a terminal has Secure Keyboard Entry; only the person may type")

func (d *desktop) Press(chord platform.Chord) error {
	return d.send(func(in *input) ([]object, error) {
		var (
			layout rules.Layout
			err    error
		)
		if rules.NeedsLayout(chord) {
			if layout, err = d.currentLayout(); err != nil {
				return nil, err
			}
		}
		if !rules.LeavesField(chord) && secureInput() {
			return nil, errSecureInput
		}
		strokes, err := layout.Strokes(chord)
		return in.keyEvents(strokes), err
	})
}

func (d *desktop) Type(text []rune) (count int, err error) {
	err = d.send(func(in *input) ([]object, error) {
		layout, err := d.currentLayout()
		if err != nil {
			return nil, err
		}
		if secureInput() {
			return nil, errSecureInput
		}
		var strokes []rules.Stroke
		strokes, count, err = layout.Burst(text)
		return in.keyEvents(strokes), err
	})
	if err != nil {
		return 0, err
	}
	return count, nil
}

func (in *input) keyEvents(strokes []rules.Stroke) (events []object) {
	for _, stroke := range strokes {
		event := flagged(sys.CGEventCreateKeyboardEvent(in.source, stroke.Code, stroke.Down), stroke.Flags)
		if events = append(events, event); event != 0 && len(stroke.Text) > 0 {
			sys.CGEventKeyboardSetUnicodeString(event, len(stroke.Text), stroke.Text)
		}
	}
	return events
}
