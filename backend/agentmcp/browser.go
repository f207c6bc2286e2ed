package agentmcp

import (
	"encoding/json"

	"deskbridge/backend/action"
)

// browserArguments are those of all the browser's actions. Each action then checks its own.
type browserArguments struct {
	Action string `json:"action" enum:"status,profiles,tabs,snapshot,screenshot,console,start,stop,open,navigate,focus,close,click,type,press,hover,drag,select,fill,wait,dialog,pdf,upload,evaluate"`
	place
	Observe string `json:"observe,omitempty" enum:"snapshot,screenshot,none" doc:"Also return this, afterwards"`

	URL       string             `json:"url,omitempty" max:"8000"`
	Ref       string             `json:"ref,omitempty" max:"2000" doc:"A ref of the latest snapshot, such as e12, or a CSS selector"`
	EndRef    string             `json:"endRef,omitempty" max:"2000"`
	Tab       int                `json:"tab,omitempty" doc:"For focus"`
	Text      *string            `json:"text,omitempty" min:"0" max:"32768" doc:"For type, wait and dialog"`
	Submit    bool               `json:"submit,omitempty"`
	Slowly    bool               `json:"slowly,omitempty"`
	Keys      action.Keys        `json:"keys,omitempty" doc:"For press, such as enter or ctrl+a"`
	Button    string             `json:"button,omitempty" enum:"left,right"`
	Double    bool               `json:"double,omitempty"`
	Modifiers []string           `json:"modifiers,omitempty"`
	Values    []string           `json:"values,omitempty" doc:"For select"`
	Fields    []action.PageField `json:"fields,omitempty" doc:"For fill"`
	Gone      bool               `json:"gone,omitempty" doc:"Wait until the text is not there"`
	TimeoutMs int                `json:"timeoutMs,omitempty"`
	Accept    *bool              `json:"accept,omitempty" doc:"For dialog"`
	Paths     []string           `json:"paths,omitempty" doc:"For upload, once a click has opened the file chooser: files in granted folders"`
	Function  string             `json:"function,omitempty" max:"8192" doc:"For evaluate: () => value"`
	FullPage  bool               `json:"fullPage,omitempty"`
	Depth     int                `json:"depth,omitempty"`
	MaxChars  int                `json:"maxChars,omitempty"`
	Level     string             `json:"level,omitempty" enum:"error,warning,info,debug"`
}

func (a browserArguments) steps() ([]action.Step, error) {
	written := action.Written{Action: "browser." + a.Action}
	encoded, _ := json.Marshal(a) // They came from JSON.
	_ = json.Unmarshal(encoded, &written.Params)
	for _, own := range []string{"action", "peer", "observe"} {
		delete(written.Params, own)
	}
	step, err := written.Parse()
	switch {
	case err != nil:
		return nil, err
	case a.Observe == "snapshot":
		return []action.Step{step, action.BrowserSnapshot.With(action.Snapshot{})}, nil
	case a.Observe == "screenshot":
		return []action.Step{step, action.BrowserScreenshot.With(action.PageShot{})}, nil
	}
	return one(step)
}
