package action

import (
	"encoding/json"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// BrowserMode says which browser profile a grant reaches. The empty one reaches none.
type BrowserMode string

// The modes.
const (
	SeparateBrowser  BrowserMode = "separate"  // A profile of Deskbridge's own.
	ExtensionBrowser BrowserMode = "extension" // The person's, through Playwright's extension.
)

// Page is the browser after an action, with what the action read.
type Page struct {
	Mode      BrowserMode `json:"mode" enum:"separate,extension"`
	Running   bool        `json:"running"`
	Tabs      []Tab       `json:"tabs,omitempty"`
	Dialog    string      `json:"dialog,omitempty" doc:"The dialog or file chooser that the current tab waits on"`
	Text      string      `json:"text,omitempty" doc:"The snapshot, the console's messages, or the script's value"`
	Truncated bool        `json:"truncated,omitempty"`
	Image     []byte      `json:"image,omitempty" doc:"A JPEG, in Base64"`
	PDF       []byte      `json:"pdf,omitempty"`
}

// String gives the page as a model reads it. What a page chose is quoted, or comes last.
func (p Page) String() string {
	if !p.Running {
		return fmt.Sprintf("The browser (%s) is not running.", p.Mode)
	}
	var lines []string
	for _, tab := range p.Tabs {
		what := fmt.Sprintf("%q %s", tab.Title, tab.URL)
		if tab.URL == "" {
			what = "a page that failed to load, or that agents may not use"
		}
		if tab.Current { // First, so that a cut never takes it.
			lines = slices.Insert(lines, 0, fmt.Sprintf("Tab %d, current: %s", tab.ID, what))
		} else if p.Text == "" {
			lines = append(lines, fmt.Sprintf("Tab %d: %s", tab.ID, what))
		}
	}
	if p.Dialog != "" {
		lines = append(lines, fmt.Sprintf("It waits on: %q", p.Dialog))
	}
	if p.Text != "" {
		lines = append(lines, p.Text)
	}
	if p.Truncated {
		lines = append(lines, "…")
	}
	return strings.Join(lines, "\n")
}

// Tab is one tab of the browser.
type Tab struct {
	ID      int    `json:"id"`
	Current bool   `json:"current,omitempty"`
	URL     string `json:"url,omitempty" doc:"Left out, with the title, for a page that agents may not use"`
	Title   string `json:"title,omitempty"`
}

// Profiles lists the browser profiles that a caller can use.
type Profiles struct {
	Profiles []BrowserMode `json:"profiles"`
	Selected BrowserMode   `json:"selected"`
}

// OnPage is part of each action that is meant for the page that its caller last observed.
type OnPage struct {
	Page string `json:"page,omitempty" max:"8000" doc:"Refuse unless the current tab has exactly this URL"`
}

// Pin sets the URL, unless the caller has.
func (o *OnPage) Pin(address string) {
	if o.Page == "" {
		o.Page = address
	}
}

// PageElement names one element of a page.
type PageElement struct {
	OnPage
	Ref string `json:"ref" max:"2000" doc:"A ref of the latest snapshot, such as e12, or a CSS selector that fits one element"`
}

// Address is a page to load.
type Address struct {
	URL string `json:"url" max:"8000" doc:"With http:// or https://"`
}

func (a Address) validate() error {
	if _, ok := WebAddress(a.URL); !ok {
		return Errorf(Invalid, "Only http and https pages can be opened. Give a whole URL, such as https://example.com/.")
	}
	return nil
}

// WebAddress parses an http or https URL, up to its path. What a browser would read differently is not one.
func WebAddress(address string) (*url.URL, bool) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	parsed, err := url.Parse(scheme + "://" + authority)
	return parsed, err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && strings.EqualFold(scheme, parsed.Scheme) &&
		parsed.Hostname() != "" && !strings.ContainsFunc(rest, unicode.IsControl)
}

// Navigate loads a page in the current tab.
type Navigate struct {
	OnPage
	Address
}

// OneTab names a tab.
type OneTab struct {
	Tab int `json:"tab" min:"1" doc:"Its id in browser.tabs"`
}

// Snapshot reads a page's elements.
type Snapshot struct {
	Ref      string `json:"ref,omitempty" max:"2000" doc:"Only what is under this ref or CSS selector"`
	Depth    int    `json:"depth,omitempty" min:"1"`
	MaxChars int    `json:"maxChars,omitempty" min:"1" max:"200000" doc:"Default: 32000"`
}

// PageShot takes a picture of a page.
type PageShot struct {
	Ref      string `json:"ref,omitempty" max:"2000" doc:"Only this ref or CSS selector"`
	FullPage bool   `json:"fullPage,omitempty"`
	MaxWidth int    `json:"maxWidth,omitempty" min:"64" max:"7680" doc:"Given this, the picture may be of any height. By default it fits what a model takes"`
}

func (p PageShot) validate() error {
	if p.FullPage && p.Ref != "" {
		return Errorf(Invalid, "Give either ref or fullPage.")
	}
	return nil
}

// Console reads a page's messages.
type Console struct {
	Level string `json:"level,omitempty" enum:"error,warning,info,debug" doc:"The least severe to include. Default: info"`
}

// PageClick clicks an element. There is no middle button, which pastes on Linux.
type PageClick struct {
	PageElement
	Button    string   `json:"button,omitempty" enum:"left,right"`
	Double    bool     `json:"double,omitempty"`
	Modifiers []string `json:"modifiers,omitempty" max:"3" doc:"Of ctrl, shift and alt"`
}

func (p PageClick) validate() error {
	_, err := p.Held().Chord()
	return err
}

// Held returns the modifiers as the start of a chord.
func (p PageClick) Held() Keys { return append(slices.Clone(p.Modifiers), "space") }

// PageType puts text in a field.
type PageType struct {
	PageElement
	Text   string `json:"text" min:"0" max:"32768"`
	Submit bool   `json:"submit,omitempty" doc:"Press Enter afterwards"`
	Slowly bool   `json:"slowly,omitempty" doc:"Add to the field key by key, in place of replacing its text"`
}

// PageKeys presses a key where a page has its focus.
type PageKeys struct {
	OnPage
	Keys Keys `json:"keys" min:"1" max:"5" doc:"Modifiers and then one key, as a list or as \"ctrl+a\""`
}

func (p PageKeys) validate() error { return Hotkey{Keys: p.Keys}.validate() }

func (p PageKeys) raise(need *Need) {
	if chord, _ := p.Keys.Chord(); reachesBeyond(chord, runtime.GOOS) {
		need.Risk = High
	}
}

// PageDrag drags one element onto another.
type PageDrag struct {
	PageElement
	EndRef string `json:"endRef" max:"2000"`
}

// PageSelect chooses among a list's options.
type PageSelect struct {
	PageElement
	Values []string `json:"values" min:"1" max:"100" doc:"The options' labels or values"`
}

// PageFill fills in a form.
type PageFill struct {
	OnPage
	Fields []PageField `json:"fields" min:"1" max:"50" doc:"Each with ref, value, and type unless that is textbox"`
}

// PageField is one field of a form.
type PageField struct {
	Ref   string `json:"ref" max:"2000"`
	Value string `json:"value" min:"0" max:"32768" doc:"true or false for a checkbox or radio; the label for a combobox"`
	Type  string `json:"type,omitempty" enum:"textbox,checkbox,radio,combobox,slider"`
}

// UnmarshalJSON holds a field to its limits, and takes a number, true or false as its value.
func (f *PageField) UnmarshalJSON(data []byte) error {
	var members Object
	if json.Unmarshal(data, &members) != nil || members == nil {
		return Errorf(Invalid, "Each field must be an object with ref and value.")
	}
	if raw := members["value"]; len(raw) > 0 && !strings.ContainsRune(`"{[n`, rune(raw[0])) {
		members["value"], _ = json.Marshal(string(raw))
	}
	if err := DecodeExplained(members, f); err != nil {
		return err
	}
	if (f.Type == "checkbox" || f.Type == "radio") && f.Value != "true" && f.Value != "false" {
		return Errorf(Invalid, "The value of a %s is true or false.", f.Type)
	}
	return nil
}

// PageWait waits for a text, or for a time.
type PageWait struct {
	Text      string `json:"text,omitempty" max:"2000"`
	Gone      bool   `json:"gone,omitempty" doc:"Wait until the text is not there"`
	TimeoutMs int    `json:"timeoutMs,omitempty" min:"1" max:"30000" doc:"Without text, the time to wait. Default: 5000"`
}

func (p PageWait) validate() error {
	if p.Text == "" && (p.Gone || p.TimeoutMs == 0) {
		return Errorf(Invalid, "Give the text to wait for, or only timeoutMs.")
	}
	return nil
}

// PageDialog answers an alert, a confirmation or a prompt.
type PageDialog struct {
	OnPage
	Accept bool   `json:"accept" doc:"False also cancels a file chooser"`
	Text   string `json:"text,omitempty" min:"0" max:"8000" doc:"The answer to a prompt"`
}

// PageUpload gives files to a page's file chooser.
type PageUpload struct {
	OnPage
	Paths []string `json:"paths" min:"1" max:"20" doc:"Files in granted folders: absolute, or relative to the only one"`
}

// PageScript runs JavaScript in a page.
type PageScript struct {
	OnPage
	Function string `json:"function" max:"8192" doc:"() => value, or with ref (element) => value"`
	Ref      string `json:"ref,omitempty" max:"2000"`
}

// WithRefs returns the step with what rename makes of each ref or selector of a page in it.
func (s Step) WithRefs(rename func(string) string) Step {
	return s.Edited(func(params any) {
		if named, ok := params.(interface{ refs() []*string }); ok {
			for _, ref := range named.refs() {
				*ref = rename(*ref)
			}
		}
	})
}

func (p *PageElement) refs() []*string { return []*string{&p.Ref} }
func (p *PageScript) refs() []*string  { return []*string{&p.Ref} }
func (p *PageDrag) refs() []*string    { return []*string{&p.Ref, &p.EndRef} }

func (p *PageFill) refs() (refs []*string) {
	p.Fields = slices.Clone(p.Fields) // The step that was copied keeps its own.
	for i := range p.Fields {
		refs = append(refs, &p.Fields[i].Ref)
	}
	return refs
}
