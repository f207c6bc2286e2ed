package agentmcp

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var tools = []tool{
	define[screenshotArguments]("screenshot", reads, "Take a picture of an app. Later x and y count pixels of that app's latest picture."),
	define[mouseArguments]("mouse", changes, "Move, click, drag or scroll in an app."),
	define[keyboardArguments]("keyboard", changes, "Type exact text, or press keys, where an app has its focus."),
	define[uiArguments]("ui", changes, "List an app's elements and act on them, with no coordinates. Name one by ref, or by title and role. "+
		"type inserts text, set_value replaces it, and wait returns once an element or a text is there."),
	define[appArguments]("app", changes, "List the granted apps, or open, focus or close one."),
	define[windowArguments]("window", changes, "List the granted apps' windows or the monitors, or arrange a window, in points of the desktop."),
	define[clipboardArguments]("clipboard", changes, "Read or write the clipboard's text. The person is asked each time."),
	define[ocrArguments]("ocr", reads, "Read the text in an app's pixels, with the middle of each line in the coordinates that mouse takes."),
	define[filesArguments]("files", reads, "List the granted folders, list a directory in one, or read a text file."),
	define[shellArguments]("shell", changes, "Run a shell command that the person approves, read more of its output, or kill it."),
	define[browserArguments]("browser", changes, "Use the granted web browser. open a URL, take a snapshot, then act on its refs. "+
		"An action is refused if the tab or page has changed since you last observed it."),
	define[controlArguments]("remote_control", changes, "Run up to 64 actions in order, approved once and halted at the first failure. "+
		"Each is {action, params}; those on an app also take app, and with coordinates frame. ? marks an optional one.\n"+actionList()),
}

var (
	reads   = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
	changes = &mcp.ToolAnnotations{DestructiveHint: new(true)}
)

type tool struct {
	*mcp.Tool
	translate func(action.Object) (command, error)
}

// arguments are a tool's, with their limits in tags as an action's are.
type arguments interface {
	steps() ([]action.Step, error)
	control() agentapi.Control
}

func define[A arguments](name string, annotations *mcp.ToolAnnotations, description string) tool {
	described := &mcp.Tool{Name: name, Description: description, Annotations: annotations, InputSchema: action.SchemaOf(reflect.TypeFor[A]())}
	return tool{described, func(given action.Object) (command, error) {
		var a A
		if err := action.DecodeExplained(given, &a); err != nil {
			return command{}, err
		}
		steps, err := a.steps()
		c := command{control: a.control()}
		for _, step := range steps {
			c.control.Actions = append(c.control.Actions, step.Written())
		}
		return c, err
	}}
}

// place is what every tool takes.
type place struct {
	Peer string `json:"peer,omitempty"`
}

func (p place) control() agentapi.Control { return agentapi.Control{Peer: p.Peer, Observe: "none"} }

// inApp is what the tools on an app take.
type inApp struct {
	place
	App string `json:"app,omitempty" doc:"Id or name, or primary-screen. Default: the only granted app"`
}

func (a inApp) target() action.Target { return action.Target{App: a.App} }

// acting is what the tools that operate an app take.
type acting struct {
	inApp
	Observe string `json:"observe,omitempty" enum:"screenshot,tree,none" doc:"Also return this, afterwards"`
}

func (a acting) control() agentapi.Control {
	return agentapi.Control{Peer: a.Peer, Observe: cmp.Or(a.Observe, "none")}
}

type framed struct {
	Frame string `json:"frame,omitempty" doc:"The picture that coordinates refer to"`
}

func one(step action.Step) ([]action.Step, error) { return []action.Step{step}, nil }

func needs(verb, what string) ([]action.Step, error) {
	return nil, action.Errorf(action.Invalid, "The action %s needs %s.", verb, what)
}

type controlArguments struct {
	place
	Actions        []action.Written `json:"actions" min:"1" max:"64"`
	Observe        string           `json:"observe,omitempty" enum:"screenshot,tree,none" doc:"What the run ends with. Default: screenshot"`
	TimeoutSeconds *float64         `json:"timeoutSeconds,omitempty" doc:"For each action, 1-120. Default: 30"`
}

func (controlArguments) steps() ([]action.Step, error) { return nil, nil }

func (a controlArguments) control() agentapi.Control {
	return agentapi.Control{Peer: a.Peer, Actions: a.Actions, Observe: a.Observe, TimeoutSeconds: a.TimeoutSeconds}
}

func actionList() string {
	shared := strings.NewReplacer("app? ", "", "frame? ", "", "page? ", "", "imageWidth? imageHeight? ", "")
	var lines []string
	for _, d := range action.Catalogue() {
		if d.Name != action.RequestStatus.Name {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(d.Name, " ", shared.Replace(strings.Join(action.Describe(d.Params), " ")+" "))))
		}
	}
	return strings.Join(lines, "\n")
}
