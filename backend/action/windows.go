package action

import "cmp"

// App is a granted application.
type App struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Running bool   `json:"running"`
}

// Named is the target of an action on a whole app.
type Named struct {
	Target
	Name string `json:"name,omitempty" doc:"The same as app"`
}

func (n Named) app() string       { return cmp.Or(n.App, n.Name) }
func (n *Named) setApp(id string) { n.App, n.Name = id, "" }

func (n Named) validate() error {
	if n.App != "" && n.Name != "" && n.App != n.Name {
		return Errorf(Invalid, "Name the app by app or by name, and not by both.")
	}
	return nil
}

// Closure says what came of closing an app.
type Closure struct {
	Closed bool `json:"closed"` // False while a window is left, such as a question about unsaved work.
}

// Window is a window of a granted app, in logical points of the desktop.
type Window struct {
	ID    string `json:"windowId"`
	App   string `json:"app"`
	Title string `json:"title"`
	Box
	Focused bool `json:"focused"`
	Hidden  bool `json:"hidden"` // Minimised, or on another workspace.
}

// OneWindow names a window of an app.
type OneWindow struct {
	Target
	Window string `json:"windowId,omitempty" doc:"From window.list. Default: the app's front window"`
}

// MoveWindow moves a window.
type MoveWindow struct {
	OneWindow
	X int `json:"x" min:"-32000" max:"32000"`
	Y int `json:"y" min:"-32000" max:"32000"`
}

// ResizeWindow resizes a window.
type ResizeWindow struct {
	OneWindow
	Width  int `json:"width" min:"50" max:"16000"`
	Height int `json:"height" min:"50" max:"16000"`
}
