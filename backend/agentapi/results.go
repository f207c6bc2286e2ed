package agentapi

import (
	"reflect"
	"runtime"
	"unicode/utf8"

	"deskbridge/backend/action"
	"deskbridge/platform"
)

// wireTypes lists the results that have another form on the wire.
var wireTypes = map[reflect.Type]reflect.Type{
	reflect.TypeFor[action.Observation](): reflect.TypeFor[Observed](),
	reflect.TypeFor[action.Listing]():     reflect.TypeFor[Listing](),
	reflect.TypeFor[action.Chunk]():       reflect.TypeFor[Chunk](),
	reflect.TypeFor[action.Output]():      reflect.TypeFor[Output](),
	reflect.TypeFor[action.Handle]():      reflect.TypeFor[Handle](),
	reflect.TypeFor[action.Info]():        reflect.TypeFor[Standing](),
}

// ResultType returns the type of an action's result on the wire.
func ResultType(definition action.Definition) reflect.Type {
	if definition.Name == action.RequestStatus.Name {
		return reflect.TypeFor[RequestState]()
	}
	if wire, ok := wireTypes[definition.Result]; ok {
		return wire
	}
	return definition.Result
}

// shape returns a pointer to a step's ResultType. File text and output are never altered.
func (d *Door) shape(step action.Step, result any) any {
	place, _ := step.Params.(action.Place)
	switch r := result.(type) {
	case action.Observation:
		return d.observed(r)
	case action.Listing:
		return &Listing{Entries: append([]action.Entry{}, r.Entries...), More: r.More, NextOffset: place.Offset + int64(len(r.Entries))}
	case action.Chunk:
		return &Chunk{Text: string(r.Text), More: r.More, NextOffset: place.Offset + int64(len(r.Text))}
	case action.Output:
		return outputOf(r)
	case action.Handle:
		return new(handleOf(r))
	case action.Info:
		return standingOf(r)
	case action.Clipping:
		r.Text = d.hide(r.Text)
		return &r
	case action.Reading:
		r.Text = d.hide(r.Text)
		for i := range r.Words {
			r.Words[i].Text = d.hide(r.Words[i].Text)
		}
		return &r
	case action.Page:
		r.Text, r.Dialog = d.hide(r.Text), d.hide(r.Dialog)
		for i, tab := range r.Tabs {
			r.Tabs[i].URL, r.Tabs[i].Title = d.hide(tab.URL), d.hide(tab.Title)
		}
		return &r
	case action.Window:
		r.Title = d.hide(r.Title)
		return &r
	case []action.Window:
		for i := range r {
			r[i].Title = d.hide(r[i].Title)
		}
	}
	pointer := reflect.New(reflect.TypeOf(result))
	pointer.Elem().Set(reflect.ValueOf(result))
	return pointer.Interface()
}

// Observed is an app at one moment.
type Observed struct {
	App    string     `json:"app"`
	Frame  string     `json:"frame,omitempty" doc:"Names this picture and these elements in later actions, for two minutes"`
	Title  string     `json:"focusedWindowTitle,omitempty"`
	Window action.Box `json:"window" doc:"In logical points of the desktop"`

	Image     []byte      `json:"image,omitempty"`
	Format    string      `json:"format,omitempty"`
	SizeBytes int         `json:"sizeBytes,omitempty"`
	Width     int         `json:"width,omitempty" doc:"Of the picture, in pixels"`
	Height    int         `json:"height,omitempty"`
	Region    *action.Box `json:"region,omitempty" doc:"What the picture shows, in logical points of the desktop"`

	Elements  []Element `json:"elements,omitzero"`
	Count     int       `json:"count,omitempty" doc:"Of the listed elements, unchanged ones included"`
	Since     string    `json:"since,omitempty" doc:"If set, only the elements that changed since this frame are given"`
	Removed   []string  `json:"removed,omitempty"`
	Truncated bool      `json:"truncated,omitempty"`
	Unstable  bool      `json:"unstable,omitempty" doc:"It changed while it was read"`
	Warning   string    `json:"warning,omitempty"`
}

// Element is one element.
type Element struct {
	Ref      string                   `json:"ref,omitempty"`
	Role     platform.Role            `json:"role"`
	Name     string                   `json:"name,omitempty"`
	Value    any                      `json:"value,omitempty"`
	Level    int                      `json:"level" doc:"How many listed elements it is inside"`
	Parent   string                   `json:"parent,omitempty" doc:"The reference of the nearest of those"`
	Bounds   action.Box               `json:"bounds" doc:"In logical points from the window's top-left corner"`
	Enabled  bool                     `json:"enabled"`
	Focused  bool                     `json:"focused,omitempty"`
	Selected bool                     `json:"selected,omitempty"`
	Settable bool                     `json:"settable,omitempty"`
	Actions  []platform.ElementAction `json:"actions,omitempty"`
	Mark     int                      `json:"mark,omitempty" doc:"The number on its box in the picture"`
}

func (d *Door) observed(seen action.Observation) *Observed {
	o := &Observed{App: seen.App.ID, Frame: seen.Frame, Title: d.hide(seen.Title), Window: action.BoxOf(seen.Window), Since: seen.Since, Removed: seen.Removed}
	if p := seen.Picture; p != nil {
		o.Image, o.Format, o.SizeBytes, o.Width, o.Height, o.Region = p.JPEG, "jpeg", len(p.JPEG), p.Size.X, p.Size.Y, new(action.BoxOf(p.Area))
	}
	if seen.Listed {
		o.Elements, o.Count, o.Truncated, o.Unstable, o.Warning = []Element{}, len(seen.Elements), seen.Cut, seen.Unstable, seen.Hint
	}
	if seen.PictureErr != nil {
		o.Warning = "There is no picture. " + action.AsError(seen.PictureErr).Message
	}
	levels := make([]int, len(seen.Elements))
	for i, e := range seen.Elements {
		var parent string
		if e.Parent >= 0 {
			levels[i], parent = levels[e.Parent]+1, seen.Elements[e.Parent].Ref
		}
		if text, ok := e.Value.(string); ok {
			e.Value = d.hide(text)
		}
		if seen.Listed && !e.Unchanged || e.Mark > 0 {
			o.Elements = append(o.Elements, Element{
				Ref: e.Ref, Role: e.Role, Name: d.hide(e.Name), Value: e.Value, Level: levels[i], Parent: parent, Bounds: action.BoxOf(e.Bounds.Sub(seen.Window.Min)),
				Enabled: e.Enabled, Focused: e.Focused, Selected: e.Selected, Settable: e.Settable, Actions: e.Actions, Mark: e.Mark,
			})
		}
	}
	return o
}

// Listing is one page of a directory.
type Listing struct {
	Entries    []action.Entry `json:"entries"`
	More       bool           `json:"more"`
	NextOffset int64          `json:"nextOffset"`
}

// Chunk is one piece of a text file.
type Chunk struct {
	Text       string `json:"text"`
	More       bool   `json:"more"`
	NextOffset int64  `json:"nextOffset"`
}

// Output is what a command has printed.
type Output struct {
	Handle   string              `json:"handle,omitempty" doc:"While it runs, or has more to read"`
	State    action.CommandState `json:"state"`
	ExitCode *int                `json:"exitCode,omitempty"`
	TimedOut bool                `json:"timedOut,omitempty"`
	Stream
	Stderr *Stream `json:"stderr,omitempty"`
}

// Stream is one page of one output stream.
type Stream struct {
	Text       string `json:"output"`
	Offset     int    `json:"offset"`
	NextOffset int    `json:"nextOffset"`
	More       bool   `json:"more"`
	Capped     bool   `json:"capped,omitempty" doc:"The command printed more than the 10 MiB that are kept"`
}

// outputPage is the most of one stream in one reply, in bytes.
const outputPage = 48 << 10

func streamOf(s action.Stream) Stream {
	start, end := 0, min(len(s.Text), outputPage)
	if s.Newest {
		start, end = len(s.Text)-end, len(s.Text)
	}
	for start < end && !utf8.RuneStart(s.Text[start]) {
		start++
	}
	for end < len(s.Text) && !utf8.RuneStart(s.Text[end]) {
		end--
	}
	return Stream{Text: string(s.Text[start:end]), Offset: s.Start + start, NextOffset: s.Start + end, More: end < len(s.Text), Capped: s.Capped}
}

func outputOf(out action.Output) *Output {
	shaped := &Output{Handle: out.Handle, State: out.State, TimedOut: out.TimedOut, Stream: streamOf(out.Stdout)}
	if out.Stderr != nil {
		shaped.Stderr = new(streamOf(*out.Stderr))
	}
	if out.State == action.Running {
		return shaped
	}
	if shaped.ExitCode = &out.ExitCode; !shaped.More && (shaped.Stderr == nil || !shaped.Stderr.More) {
		shaped.Handle = ""
		out.Forget()
	}
	return shaped
}

// Handle is a command that was started.
type Handle struct {
	Handle string              `json:"handle"`
	State  action.CommandState `json:"state"`
}

func handleOf(h action.Handle) Handle { return Handle{h.ID, h.State} }

// Standing tells a caller what it may do.
type Standing struct {
	OS            string             `json:"os"`
	Stopped       bool               `json:"stopped" doc:"The person pressed Stop; all else is refused until they resume"`
	EmergencyStop bool               `json:"emergencyStop"`
	Display       bool               `json:"display" doc:"Apps can be used"`
	Limits        []string           `json:"limits,omitempty" doc:"What this desktop does not allow"`
	Apps          []string           `json:"apps"`
	Control       bool               `json:"control" doc:"A lease is live, so medium risks raise no card"`
	Folders       []action.Root      `json:"folders"`
	Clipboard     bool               `json:"clipboard"`
	Browser       action.BrowserMode `json:"browser,omitempty" enum:"separate,extension" doc:"Which profile, if the browser is allowed"`
	Shell         string             `json:"shell,omitempty" doc:"What runs commands, if they are allowed"`
	AutoApproval  bool               `json:"autoApproval"`
	Handles       []Handle           `json:"handles"`
}

func standingOf(info action.Info) *Standing {
	s := &Standing{
		OS: runtime.GOOS, Stopped: info.Paused, EmergencyStop: info.Latched, Display: info.Desktop != nil, Apps: append([]string{}, info.Apps...),
		Control: info.Control, Folders: append([]action.Root{}, info.Roots...), Clipboard: info.Clipboard, Browser: info.Browser, Shell: info.Shell.Name,
		AutoApproval: info.Shell.AutoApproveLeft > 0, Handles: []Handle{},
	}
	if info.Desktop != nil {
		s.Limits = info.Desktop.Limits.All()
	}
	for _, h := range info.Shell.Handles {
		s.Handles = append(s.Handles, handleOf(h))
	}
	return s
}
