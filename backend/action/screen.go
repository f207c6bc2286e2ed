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
	NoPicture bool `json:"noPicture,omitempty"`
}

// Observation is an app as it was at one moment.
type Observation struct {
	Frame  string // Names this state in later input.
	App    App
	Window image.Rectangle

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
