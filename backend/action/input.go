package action

import (
	"strings"
	"unicode"

	"deskbridge/platform"
)

// Aim ties an action to the state that its caller last saw. With no frame, coordinates are logical
// points from the target's top-left corner.
type Aim struct {
	Target
	Frame string `json:"frame,omitempty" doc:"The picture whose pixels x and y count. Default: logical points of the app"`

	ImageWidth  int `json:"imageWidth,omitempty" min:"1" max:"32000" doc:"With imageHeight: the size at which the caller saw the picture, if that was another"`
	ImageHeight int `json:"imageHeight,omitempty" min:"1" max:"32000"`

	// Permille makes coordinates run from 0, the first column or row of the frame, to Extent, its last.
	Permille bool `json:"-"`
}

// Extent is the largest coordinate of an Aim with Permille.
const Extent = 1000

func (a Aim) frame() string       { return a.Frame }
func (a *Aim) setFrame(id string) { a.Frame = id }

// Move puts the pointer on a point.
type Move struct {
	Aim
	X float64 `json:"x" min:"0"`
	Y float64 `json:"y" min:"0"`
}

func (Move) spatial() bool { return true }

// Click clicks on a point.
type Click struct {
	Move
	Button      platform.Button `json:"button,omitempty" enum:"left,middle,right"`
	DoubleClick bool            `json:"doubleClick,omitempty"`
	TripleClick bool            `json:"tripleClick,omitempty"`
}

// Drag holds the left button from one point to another.
type Drag struct {
	Move
	EndX       float64 `json:"endX" min:"0"`
	EndY       float64 `json:"endY" min:"0"`
	DurationMs int     `json:"durationMs,omitempty" min:"100" max:"2000"`
}

// Scroll turns the wheel over a point.
type Scroll struct {
	Aim
	X *float64 `json:"x,omitempty" min:"0"`
	Y *float64 `json:"y,omitempty" min:"0"`
	Wheel
}

func (s Scroll) spatial() bool { return s.X != nil }

func (s Scroll) validate() error {
	if (s.X == nil) != (s.Y == nil) {
		return Errorf(Invalid, "Give both x and y, or neither.")
	}
	return s.Wheel.validate()
}

// WheelStep is the distance, in pixels, that stands for one step of the wheel.
const WheelStep = 50

// Wheel is a turn of the wheel.
type Wheel struct {
	DeltaX int `json:"deltaX,omitempty" min:"-5000" max:"5000" doc:"Pixels to the right; 50 make one step of the wheel"`
	DeltaY int `json:"deltaY,omitempty" min:"-5000" max:"5000" doc:"Pixels down"`
}

// WheelToward returns some steps up, down, left or right.
func WheelToward(direction string, steps int) Wheel {
	delta := steps * WheelStep
	return map[string]Wheel{"up": {DeltaY: -delta}, "down": {DeltaY: delta}, "left": {DeltaX: -delta}, "right": {DeltaX: delta}}[direction]
}

func (w Wheel) validate() error {
	if w == (Wheel{}) {
		return Errorf(Invalid, "Give deltaX or deltaY.")
	}
	return nil
}

// Type types text into an element, or else into whatever has the focus.
type Type struct {
	Aim
	Pick
	Text string `json:"text" max:"10000"`
}

func (t Type) validate() error { return checkText(t.Text) }

// Picked returns the parts that name the element.
func (t *Type) Picked() (*Aim, *Pick) { return &t.Aim, &t.Pick }

func checkText(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\r\n\t", r) }) {
		return Errorf(Invalid, "Text cannot hold control characters other than line breaks and tabs.")
	}
	return nil
}
