package rules

import (
	"image"
	"time"

	"deskbridge/platform"
)

// Values of CGEventType.
const (
	LeftDown     uint32 = 1
	LeftUp       uint32 = 2
	RightDown    uint32 = 3
	RightUp      uint32 = 4
	Moved        uint32 = 5
	leftDragged  uint32 = 6
	rightDragged uint32 = 7
	KeyDown      uint32 = 10
	keyUp        uint32 = 11
	flagsChanged uint32 = 12
	Scrolled     uint32 = 22
	OtherDown    uint32 = 25
	OtherUp      uint32 = 26
	otherDragged uint32 = 27
)

// InputEvents is the mask of all that a person does with a pointer or keyboard.
const InputEvents uint64 = 1<<LeftDown | 1<<LeftUp | 1<<RightDown | 1<<RightUp | 1<<Moved | 1<<leftDragged | 1<<rightDragged |
	1<<KeyDown | 1<<keyUp | 1<<flagsChanged | 1<<Scrolled | 1<<OtherDown | 1<<OtherUp | 1<<otherDragged

// Button is a pointer button's number, and the types of its events.
type Button struct{ Number, Down, Up, Dragged uint32 }

// Buttons go by meaning: macOS swaps those of a left-handed mouse before it makes events.
var Buttons = map[platform.Button]Button{
	platform.Left:   {0, LeftDown, LeftUp, leftDragged},
	platform.Right:  {1, RightDown, RightUp, rightDragged},
	platform.Middle: {2, OtherDown, OtherUp, otherDragged},
}

// clickGap is the longest pause within a double click. The caller's checks run in it.
const clickGap = time.Second

// Clicks counts clicks in a row. Programs go by the count in an event, not by its time.
type Clicks struct {
	button Button
	at     image.Point
	last   time.Time
	count  int64
}

// Next returns the count of one more press.
func (c *Clicks) Next(button Button, at image.Point, now time.Time) int64 {
	if button != c.button || at != c.at || now.Sub(c.last) > clickGap {
		c.count = 0
	}
	*c = Clicks{button, at, now, c.count + 1}
	return c.count
}

// LinesPerStep is how far one step of the wheel scrolls.
const LinesPerStep = 3

// Wheel returns the lines of each event, the vertical ones first. macOS counts up and left as positive.
func Wheel(dx, dy int) (steps []image.Point) {
	for range max(dy, -dy) {
		steps = append(steps, image.Pt(0, -LinesPerStep*max(-1, min(dy, 1))))
	}
	for range max(dx, -dx) {
		steps = append(steps, image.Pt(-LinesPerStep*max(-1, min(dx, 1)), 0))
	}
	return steps
}

// PersonEvent describes input that the driver did not send.
func PersonEvent(kind uint32, at Point, code uint16, flags uint64, now time.Time) platform.PersonEvent {
	const stopModifiers = FlagControl | FlagOption | FlagShift
	moved := kind == Moved || kind == leftDragged || kind == rightDragged || kind == otherDragged
	return platform.PersonEvent{
		Time:     now,
		AtCorner: moved && at.Whole().In(platform.Corner(image.Rectangle{})), // The primary display is at the origin.
		StopKeys: kind == KeyDown && KeyName(code) == platform.KeyEscape && flags&stopModifiers == stopModifiers,
	}
}
