package platform

import (
	"image"
	"time"
)

// Input sends pointer and key events, and tells them apart from the person's. Methods that send
// must not overlap. A click or button press ends its Windows.Hold, and the next pointer event needs a
// new one. Each returns once the system has taken its events, and only PressButton leaves anything down.
type Input interface {
	// Pointer returns where the pointer is, and whether any button or modifier key is down.
	Pointer() (at image.Point, held bool, err error)

	MovePointer(to image.Point) error
	Click(button Button) error
	PressButton(button Button) error

	// Scroll turns the wheel by whole steps; positive is right and down.
	Scroll(dx, dy int) error

	// Press strikes the chord's key while its modifiers are down, whatever the layout.
	Press(chord Chord) error

	// Type sends the start of text exactly, whatever the layout and lock keys, and returns how many
	// characters that was: at least one, unless there is an error. It may lend keys new meanings, so
	// Drain the focused window before the next Type, Press or Release.
	Type(text []rune) (int, error)

	// Release lets go of any pressed button, and gives lent keys back.
	Release() error

	// WatchPerson has fn called for every event that this driver did not send. Call it once, before
	// sending anything. fn must not call the driver.
	WatchPerson(fn func(PersonEvent)) error

	// SyncPerson returns once every event so far has been passed to the function of WatchPerson.
	SyncPerson() error
}

// PersonEvent is input that Deskbridge did not send. It never says which key was pressed, StopKeys aside.
type PersonEvent struct {
	Time     time.Time
	AtCorner bool // The pointer moved into the primary display's Corner.
	StopKeys bool // The person pressed StopShortcut.
}

// StopShortcut stops Deskbridge from any app.
const StopShortcut = "Ctrl+Alt+Shift+Esc"

// cornerSize is the side, in points, of the area that stops control.
const cornerSize = 2

// Corner returns the top-left corner of a display.
func Corner(display image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: display.Min, Max: display.Min.Add(image.Pt(cornerSize, cornerSize))}
}

// Button is a pointer button by its meaning: Left selects, even on a left-handed mouse.
type Button string

// The pointer buttons.
const (
	Left   Button = "left"
	Middle Button = "middle"
	Right  Button = "right"
)

// Chord is one key with modifiers.
type Chord struct {
	Shortcut   bool // The system's shortcut modifier: Command on macOS, Control elsewhere.
	Shift      bool
	Alt, Super bool
	Control    bool // The Control key itself, whatever the shortcut modifier is.
	Key        Key
}

// Key is one of the named keys, or one character in lower case.
type Key string

// The named keys.
const (
	KeyBackspace Key = "backspace"
	KeyDelete    Key = "delete"
	KeyEnter     Key = "enter"
	KeyEscape    Key = "escape"
	KeyTab       Key = "tab"
	KeyLeft      Key = "left"
	KeyRight     Key = "right"
	KeyUp        Key = "up"
	KeyDown      Key = "down"
	KeyHome      Key = "home"
	KeyEnd       Key = "end"
	KeyPageUp    Key = "pageup"
	KeyPageDown  Key = "pagedown"
	KeyInsert    Key = "insert"
	KeyMenu      Key = "menu"
	KeyPrint     Key = "printscreen"
	KeySuper     Key = "super"
)

// NamedKeys lists them, and the function keys.
var NamedKeys = []Key{
	KeyBackspace, KeyDelete, KeyEnter, KeyEscape, KeyTab, KeyLeft, KeyRight, KeyUp, KeyDown, KeyHome, KeyEnd, KeyPageUp, KeyPageDown,
	KeyInsert, KeyMenu, KeyPrint, KeySuper, "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
}
