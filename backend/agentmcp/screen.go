package agentmcp

import (
	"cmp"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

type region struct {
	framed
	Region []float64 `json:"region,omitempty" min:"4" max:"4" doc:"x, y, width, height"`
}

func (r region) area() action.Area {
	if r.Region == nil {
		return action.Area{}
	}
	return action.Area{X: r.Region[0], Y: r.Region[1], Width: r.Region[2], Height: r.Region[3]}
}

type screenshotArguments struct {
	inApp
	region
	Zoom       []float64 `json:"zoom,omitempty" min:"4" max:"4" doc:"x0, y0, x1, y1: this part at full detail"`
	Marks      bool      `json:"marks,omitempty" doc:"Draw a numbered box on each control, and list them"`
	Elements   bool      `json:"elements,omitempty" doc:"Also list the elements"`
	ShowCursor bool      `json:"show_cursor,omitempty"`
}

func (a screenshotArguments) steps() ([]action.Step, error) {
	shot, area := action.Shot{ShowCursor: a.ShowCursor}, a.area()
	switch {
	case a.Zoom == nil && a.Region == nil:
		return one(action.ScreenCapture.With(action.Capture{Target: a.target(), Shot: shot, Marks: a.Marks, IncludeElements: a.Elements}))
	case a.Zoom != nil && a.Region != nil, a.Marks, a.Elements:
		return nil, action.Errorf(action.Invalid, "Give one of zoom and region, and no marks or elements with it.")
	case a.Zoom != nil:
		area = action.Area{X: a.Zoom[0], Y: a.Zoom[1], Width: a.Zoom[2] - a.Zoom[0], Height: a.Zoom[3] - a.Zoom[1]}
	}
	if area.Width < 1 || area.Height < 1 {
		return nil, action.Errorf(action.Invalid, "That area is empty.")
	}
	return one(action.ScreenRegion.With(action.Region{Aim: action.Aim{Target: a.target(), Frame: a.Frame}, Area: area, Shot: shot}))
}

type ocrArguments struct {
	inApp
	region
}

func (a ocrArguments) steps() ([]action.Step, error) {
	return one(action.ScreenOCR.With(action.OCR{Aim: action.Aim{Target: a.target(), Frame: a.Frame}, Area: a.area()}))
}

type mouseArguments struct {
	Action string `json:"action" enum:"move,click,double_click,triple_click,right_click,middle_click,scroll,drag,cursor_position"`
	acting
	framed
	X           *float64 `json:"x,omitempty"`
	Y           *float64 `json:"y,omitempty"`
	EndX        *float64 `json:"end_x,omitempty"`
	EndY        *float64 `json:"end_y,omitempty"`
	ImageWidth  int      `json:"image_width,omitempty" doc:"With image_height, only if you saw the picture at another size"`
	ImageHeight int      `json:"image_height,omitempty"`
	Direction   string   `json:"direction,omitempty" enum:"up,down,left,right"`
	Amount      int      `json:"amount,omitempty" min:"1" max:"100" doc:"Steps of the wheel. Default: 3"`
	Duration    float64  `json:"duration,omitempty" min:"0.1" max:"2" doc:"Seconds of a drag"`
}

func (a mouseArguments) steps() ([]action.Step, error) {
	aim := action.Aim{Target: a.target(), Frame: a.Frame, ImageWidth: a.ImageWidth, ImageHeight: a.ImageHeight}
	switch {
	case a.Action == "cursor_position":
		return one(action.ScreenMonitors.With(action.None{}))
	case a.Action == "scroll" && a.Direction == "":
		return needs(a.Action, "a direction")
	case a.Action == "scroll":
		return one(action.MouseScroll.With(action.Scroll{Aim: aim, X: a.X, Y: a.Y, Wheel: action.WheelToward(a.Direction, cmp.Or(a.Amount, 3))}))
	case a.X == nil || a.Y == nil:
		return needs(a.Action, "x and y")
	}
	at := action.Move{Aim: aim, X: *a.X, Y: *a.Y}
	switch {
	case a.Action == "move":
		return one(action.MouseMove.With(at))
	case a.Action == "drag" && (a.EndX == nil || a.EndY == nil):
		return needs(a.Action, "end_x and end_y")
	case a.Action == "drag":
		return one(action.MouseDrag.With(action.Drag{Move: at, EndX: *a.EndX, EndY: *a.EndY, DurationMs: int(a.Duration * 1000)}))
	}
	button := map[string]platform.Button{"right_click": platform.Right, "middle_click": platform.Middle}[a.Action]
	return one(action.MouseClick.With(action.Click{Move: at, Button: button, DoubleClick: a.Action == "double_click", TripleClick: a.Action == "triple_click"}))
}

type keyboardArguments struct {
	Action string `json:"action" enum:"type,press,hotkey"`
	acting
	Text string   `json:"text,omitempty" max:"10000"`
	Key  string   `json:"key,omitempty" doc:"Such as enter, or ctrl+s"`
	Keys []string `json:"keys,omitempty" max:"5" doc:"Modifiers, then the key"`
}

func (a keyboardArguments) steps() ([]action.Step, error) {
	aim := action.Aim{Target: a.target()}
	switch {
	case a.Action == "type":
		return one(action.KeyboardType.With(action.Type{Aim: aim, Text: a.Text}))
	case (a.Key == "") == (len(a.Keys) == 0):
		return needs(a.Action, "either key or keys")
	case a.Key != "":
		return one(action.KeyboardPress.With(action.Hotkey{Aim: aim, Keys: action.SplitKeys(a.Key)}))
	default:
		return one(action.KeyboardHotkey.With(action.Hotkey{Aim: aim, Keys: a.Keys}))
	}
}

type uiArguments struct {
	Action string `json:"action" enum:"get_tree,get_value,click,click_menu,type,set_value,press_key,perform,scroll,wait"`
	acting
	Ref       string   `json:"ref,omitempty"`
	Title     string   `json:"title,omitempty" doc:"The element's name"`
	Role      string   `json:"role,omitempty"`
	Text      *string  `json:"text,omitempty" min:"0" max:"10000"`
	Menu      string   `json:"menu,omitempty"`
	MenuItem  string   `json:"menu_item,omitempty"`
	Key       string   `json:"key,omitempty"`
	Modifiers []string `json:"modifiers,omitempty" max:"4"`
	Perform   string   `json:"perform,omitempty" doc:"An action that the tree shows after the element"`
	Direction string   `json:"direction,omitempty" enum:"up,down,left,right"`
	Query     string   `json:"query,omitempty" doc:"get_tree: only elements with this in their name, value or role"`
	Since     string   `json:"since,omitempty" doc:"get_tree: only what changed since the tree with this frame"`
	Gone      bool     `json:"gone,omitempty" doc:"wait: until it is not there"`
}

func (a uiArguments) steps() ([]action.Step, error) {
	aim, text := action.Aim{Target: a.target()}, *cmp.Or(a.Text, new(""))
	press := action.Press{Aim: aim, Pick: action.Pick{Ref: a.Ref, Name: a.Title, Role: a.Role}}
	switch a.Action {
	case "get_tree", "get_value":
		filter := action.Filter{Query: a.Query, NameFilter: a.Title, RoleFilter: a.Role, Since: a.Since, Ref: a.Ref, FullValues: a.Action == "get_value"}
		if filter.FullValues && !press.Named() {
			return needs(a.Action, "ref, title or role")
		}
		return one(action.ScreenQuery.With(action.Query{Target: a.target(), Filter: filter}))
	case "click_menu":
		if a.Menu == "" || a.MenuItem == "" {
			return needs(a.Action, "menu and menu_item")
		}
		var steps []action.Step
		for _, name := range []string{a.Menu, a.MenuItem} {
			steps = append(steps, action.ElementClick.With(action.Press{Aim: aim, Pick: action.Pick{Name: name, InMenus: true}}))
		}
		return steps, nil
	case "type":
		return one(action.KeyboardType.With(action.Type{Aim: aim, Pick: press.Pick, Text: text}))
	case "set_value":
		if a.Text == nil {
			return needs(a.Action, "text")
		}
		return one(action.ElementSetValue.With(action.SetValue{Press: press, Value: text}))
	case "press_key":
		return one(action.KeyboardPress.With(action.Hotkey{Aim: aim, Keys: append(a.Modifiers, action.SplitKeys(a.Key)...)}))
	case "perform":
		return one(action.ElementPerform.With(action.Perform{Press: press, Action: platform.ElementAction(a.Perform)}))
	case "scroll":
		return one(action.ElementScroll.With(action.ScrollElement{Press: press, Wheel: action.WheelToward(cmp.Or(a.Direction, "down"), 3)}))
	case "wait":
		return one(action.ScreenWaitFor.With(action.Wait{Target: a.target(), Name: a.Title, Role: a.Role, Text: text, Gone: a.Gone}))
	default:
		return one(action.ElementClick.With(press))
	}
}
