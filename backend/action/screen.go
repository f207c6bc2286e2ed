package action

import (
	"cmp"
	"image"

	"deskbridge/platform"
)

// PrimaryScreen is the app id that stands for the whole primary display.
const PrimaryScreen = "primary-screen"

// Target names the app that an action is about.
type Target struct {
	App string `json:"app,omitempty" doc:"Id or name of a granted app, or primary-screen. Default: the only granted app"`
}

func (t Target) app() string       { return t.App }
func (t *Target) setApp(id string) { t.App = id }

// Shot says how to make a picture.
type Shot struct {
	Quality    int  `json:"quality,omitempty" min:"10" max:"95" doc:"Of the JPEG"`
	MaxWidth   int  `json:"maxWidth,omitempty" min:"64" max:"7680" doc:"In pixels"`
	ShowCursor bool `json:"showCursor,omitempty"`

	// Unfitted lifts the bounds on height and bytes that a picture has unless its caller chooses others.
	Unfitted bool `json:"-"`
}

// Capture observes an app.
type Capture struct {
	Target
	Shot
	Marks           bool `json:"marks,omitempty" doc:"Draw a numbered box on each control, and list them"`
	IncludeElements bool `json:"includeElements,omitempty"`

	NoPicture bool   `json:"-"`
	Filter    Filter `json:"-"`
}

// Query lists an app's elements.
type Query struct {
	Target
	Filter
}

// Filter chooses among the elements in view.
type Filter struct {
	Query             string `json:"query,omitempty" doc:"Only elements with this in their name, value or role"`
	NameFilter        string `json:"nameFilter,omitempty" doc:"Only elements with this in their name"`
	RoleFilter        string `json:"roleFilter,omitempty" doc:"Only elements of this role"`
	MaxDepth          int    `json:"maxDepth,omitempty" min:"1" max:"64" doc:"Levels of listed elements"`
	IncludeBackground bool   `json:"includeBackground,omitempty" doc:"Also list the app's other windows, without references"`
	FullValues        bool   `json:"fullValues,omitempty" doc:"Read long texts whole, and not only their start"`
	Since             string `json:"since,omitempty" doc:"Frame of an earlier list: give only what has changed"`
	Ref               string `json:"ref,omitempty" doc:"Only what is under this element"`

	// In place of Ref, or beside it.
	Frame string `json:"-"`
	Index *int   `json:"-"`
}

func (f Filter) source() (frame, ref string) { return cmp.Or(f.Frame, f.Since), f.Ref }

// Box is an area.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// BoxOf converts a rectangle.
func BoxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Area is a part of the target, in the coordinates of its action.
type Area struct {
	X      float64 `json:"x,omitempty" min:"0"`
	Y      float64 `json:"y,omitempty" min:"0"`
	Width  float64 `json:"width,omitempty" min:"1" doc:"Default: to the edge"`
	Height float64 `json:"height,omitempty" min:"1" doc:"Default: to the edge"`
}

func (Area) spatial() bool { return true }

// Region takes a picture of an area.
type Region struct {
	Aim
	Area
	Shot
}

// OCR reads the text in an area.
type OCR struct {
	Aim
	Area
}

// Reading is recognised text. Its boxes are in the coordinates of the action that asked for it.
type Reading struct {
	App   string `json:"app"`
	Text  string `json:"text"`
	Words []Word `json:"words"`
}

// Word is one recognised word.
type Word struct {
	Text string `json:"text"`
	Box
	Line       int `json:"line"`
	Confidence int `json:"confidence"` // 0 to 100.
}

// Wait waits for an app to show something: with no name, role or text, a window.
type Wait struct {
	Target
	Name      string `json:"name,omitempty" doc:"Whole name of an element"`
	Role      string `json:"role,omitempty"`
	Text      string `json:"text,omitempty" doc:"Part of an element's name or value; read by OCR where there are no elements"`
	Gone      bool   `json:"gone,omitempty" doc:"Wait until it is not there"`
	TimeoutMs int    `json:"timeoutMs,omitempty" min:"1" max:"120000" doc:"Default: the action's time limit"`
}

// Observation is an app as it was at one moment.
type Observation struct {
	Frame  string // Names this state in later input.
	App    App
	Title  string
	Window image.Rectangle // With its open menus.

	Elements []Element // Most useful first if there are many; each after its parent.
	Listed   bool      // The caller asked for them.
	Cut      bool      // Not all that is in view was read.
	Unstable bool      // It changed while it was read.
	Hint     string    // Why elements are missing.

	Since   string   // The earlier frame that it was compared with, if that was still known.
	Removed []string // The references of that frame's elements that have gone.

	Picture    *Picture // Nil when none was asked for, or it failed.
	PictureErr error
}

// Picture is a JPEG of an observation's window.
type Picture struct {
	JPEG       []byte
	Size       image.Point
	Area       image.Rectangle // What it shows of the desktop.
	SourceSize image.Point     // In pixels, before scaling.
	Display    platform.Display
	Primary    platform.Display
}

// Element is one listed element of an observation. Its Parent is the nearest listed ancestor.
type Element struct {
	platform.Element
	Ref       string // Empty for one in a background window.
	Depth     int    // In the whole tree.
	Mark      int    // The number on its box in the picture, or zero.
	Unchanged bool   // Since the frame that the observation was compared with.
}

// Monitors describes the displays.
type Monitors struct {
	Count    int       `json:"count"`
	Monitors []Monitor `json:"monitors"`
	PointerX int       `json:"pointerX"`
	PointerY int       `json:"pointerY"`
}

// Monitor is one display, in logical points of the desktop.
type Monitor struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	IsPrimary bool   `json:"isPrimary"`
	Box
	ScaleFactor float64 `json:"scaleFactor"`
}
