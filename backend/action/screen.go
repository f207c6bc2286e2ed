package action

import (
	"image"

	"deskbridge/platform"
)

// PrimaryScreen is the app id that stands for the whole primary display.
const PrimaryScreen = "primary-screen"

// Target names the app that an action is about.
type Target struct {
	App string `json:"app"`
}

func (t Target) app() string { return t.App }

// App is a granted application.
type App struct {
	ID      string
	Name    string
	Running bool
}

// Capture observes an app.
type Capture struct {
	Target
	NoPicture bool   `json:"noPicture,omitempty"`
	Query     string `json:"query,omitempty"` // List only elements with this in their name, value or role.

	// Together these name an element of an earlier state, to list only what is under it.
	Frame string `json:"frame,omitempty"`
	Pick
}

// Observation is an app as it was at one moment.
type Observation struct {
	Frame  string // Names this state in later input.
	App    App
	Window image.Rectangle // With its open menus.

	Elements []Element // Most useful first if there are many; each after its parent.
	Cut      bool      // Not all that is in view was read.
	Unstable bool      // It changed while it was read.
	Hint     string    // Why elements are missing.

	Picture    *Picture // Nil when none was asked for, or it failed.
	PictureErr error
}

// Picture is a JPEG of an observation's window.
type Picture struct {
	JPEG       []byte
	Size       image.Point
	SourceSize image.Point // In pixels, before scaling.
	Display    platform.Display
	Primary    platform.Display
}

// Element is one listed element of an observation. Its Parent is the nearest listed ancestor.
type Element struct {
	platform.Element
	Ref   string
	Depth int // In the whole tree.
}
