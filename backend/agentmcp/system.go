package agentmcp

import (
	"cmp"

	"deskbridge/backend/action"
)

type appArguments struct {
	Action string `json:"action" enum:"list,open,focus,close"`
	acting
	Name string `json:"name,omitempty" doc:"The same as app"`
}

func (a appArguments) steps() ([]action.Step, error) {
	named := action.Named{Target: a.target(), Name: a.Name}
	return one(map[string]action.Step{
		"list": action.AppList.With(action.None{}), "open": action.AppLaunch.With(named),
		"focus": action.AppFocus.With(named), "close": action.AppClose.With(named),
	}[a.Action])
}

type windowArguments struct {
	Action string `json:"action" enum:"list,monitors,focus,move,resize,minimize,maximize"`
	acting
	Window string `json:"window_id,omitempty" doc:"Default: the app's front window"`
	X      *int   `json:"x,omitempty"`
	Y      *int   `json:"y,omitempty"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
}

func (a windowArguments) steps() ([]action.Step, error) {
	window := action.OneWindow{Target: a.target(), Window: a.Window}
	if a.Action == "move" {
		if a.X == nil || a.Y == nil {
			return needs(a.Action, "x and y")
		}
		return one(action.WindowMove.With(action.MoveWindow{OneWindow: window, X: *a.X, Y: *a.Y}))
	}
	return one(map[string]action.Step{
		"list": action.WindowList.With(action.None{}), "monitors": action.ScreenMonitors.With(action.None{}),
		"focus": action.WindowFocus.With(window), "minimize": action.WindowMinimize.With(window), "maximize": action.WindowMaximize.With(window),
		"resize": action.WindowResize.With(action.ResizeWindow{OneWindow: window, Width: a.Width, Height: a.Height}),
	}[a.Action])
}

type clipboardArguments struct {
	Action string `json:"action" enum:"read,write"`
	place
	Text *string `json:"text,omitempty" min:"0" max:"32768"`
}

func (a clipboardArguments) steps() ([]action.Step, error) {
	switch {
	case a.Action == "read":
		return one(action.ClipboardRead.With(action.None{}))
	case a.Text == nil:
		return needs(a.Action, "text")
	default:
		return one(action.ClipboardWrite.With(action.Copy{Text: *a.Text}))
	}
}

type filesArguments struct {
	Action string `json:"action" enum:"roots,list,read"`
	place
	action.Place
}

func (a filesArguments) steps() ([]action.Step, error) {
	return one(map[string]action.Step{
		"roots": action.FileRoots.With(action.None{}), "list": action.FileList.With(a.Place), "read": action.FileRead.With(a.Place),
	}[a.Action])
}

type shellArguments struct {
	Action string `json:"action,omitempty" enum:"execute,check,kill" doc:"Default: execute"`
	place
	Command     string `json:"command,omitempty" max:"8192"`
	Dir         string `json:"cwd,omitempty" max:"4096"`
	WaitSeconds int    `json:"wait_seconds,omitempty" min:"1" max:"60" doc:"Then it goes on under a handle. Default: 25"`
	Handle      string `json:"handle,omitempty"`
	Offset      *int   `json:"offset,omitempty"`
	Force       bool   `json:"force,omitempty"`
}

func (a shellArguments) steps() ([]action.Step, error) {
	return one(map[string]action.Step{
		"execute": action.ShellExecute.With(action.Execute{Command: a.Command, Dir: a.Dir, WaitSeconds: cmp.Or(a.WaitSeconds, 25)}),
		"check":   action.ShellCheck.With(action.Check{Handle: a.Handle, Offset: a.Offset}),
		"kill":    action.ShellKill.With(action.Kill{Handle: a.Handle, Force: a.Force}),
	}[cmp.Or(a.Action, "execute")])
}
