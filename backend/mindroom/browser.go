package mindroom

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
)

// browserVerb is a browser action or a kind of act, with the catalogue's names for its parameters.
// One that is named "" is accepted and has no use here.
type browserVerb struct {
	action  string
	renamed map[string]string
}

var (
	onRef = map[string]string{"element": "ref", "selector": "ref"}

	browserVerbs = map[string]map[string]browserVerb{
		"browser_observe": {
			"status": {action.BrowserStatus.Name, nil}, "profiles": {action.BrowserProfiles.Name, nil}, "tabs": {action.BrowserTabs.Name, nil},
			"snapshot": {action.BrowserSnapshot.Name, onRef}, "console": {action.BrowserConsole.Name, nil},
			"screenshot": {action.BrowserScreenshot.Name, map[string]string{"element": "ref", "type": ""}},
		},
		"browser_control": {
			"start": {action.BrowserStart.Name, nil}, "stop": {action.BrowserStop.Name, nil}, "close": {action.BrowserClose.Name, nil},
			"open":     {action.BrowserOpen.Name, map[string]string{"targetUrl": "url"}},
			"navigate": {action.BrowserNavigate.Name, map[string]string{"targetUrl": "url"}},
			"focus":    {action.BrowserFocus.Name, map[string]string{"targetId": "tab"}},
			"dialog":   {action.BrowserDialog.Name, map[string]string{"promptText": "text"}},
			"pdf":      {action.BrowserPDF.Name, nil}, "upload": {action.BrowserUpload.Name, nil},
			"act": {},
		},
	}
	browserActs = map[string]browserVerb{
		"click": {action.BrowserClick.Name, map[string]string{"element": "ref", "selector": "ref", "doubleClick": "double"}},
		"type":  {action.BrowserType.Name, onRef}, "hover": {action.BrowserHover.Name, onRef}, "select": {action.BrowserSelect.Name, onRef},
		"press": {action.BrowserPress.Name, map[string]string{"key": "keys"}},
		"drag":  {action.BrowserDrag.Name, map[string]string{"startRef": "ref"}},
		"wait":  {action.BrowserWait.Name, map[string]string{"timeMs": "timeoutMs", "textGone": "text"}},
		"fill":  {action.BrowserFill.Name, nil}, "close": {action.BrowserClose.Name, nil},
		"evaluate": {action.BrowserEvaluate.Name, map[string]string{"fn": "function"}},
	}
)

// widestPage leaves a page's picture unscaled, as MindRoom expects it.
const widestPage = 7680

func translateBrowser(j *job) error {
	var p struct {
		Verb       string `json:"browser_action"`
		Parameters object `json:"browser_parameters"`
	}
	if err := action.Decode(j.Parameters, &p); err != nil {
		return err
	}
	verb, err := choose(browserVerbs[j.Action], j.Action, p.Verb)
	given := p.Parameters
	if err == nil && p.Verb == "act" {
		verb, given, err = unwrapAct(given)
	}
	if err != nil {
		return err
	}
	step, err := action.Written{Action: verb.action, Params: translateBrowserParameters(given, verb.renamed)}.Parse()
	if err != nil {
		return err
	}
	if shot, ok := step.Params.(action.PageShot); ok {
		shot.MaxWidth = widestPage
		step.Params = shot
	}
	j.do(step)
	j.render = func(report engine.Report, upload uploader) response {
		return j.renderBrowser(p.Verb, report.Steps[0].Result, upload)
	}
	return nil
}

func choose(verbs map[string]browserVerb, what, name string) (browserVerb, error) {
	verb, known := verbs[name]
	if !known {
		return verb, action.Errorf(action.Invalid, "%s has no %.40q. It has: %s.", what, name, strings.Join(slices.Sorted(maps.Keys(verbs)), ", "))
	}
	return verb, nil
}

func unwrapAct(given object) (browserVerb, object, error) {
	var (
		act struct {
			Request object `json:"request"`
		}
		request struct {
			Kind string `json:"kind"`
		}
	)
	if err := action.Decode(given, &act); err != nil {
		return browserVerb{}, nil, err
	}
	if err := action.DecodeKnown(act.Request, &request); err != nil {
		return browserVerb{}, nil, err
	}
	delete(act.Request, "kind")
	verb, err := choose(browserActs, "act", request.Kind)
	return verb, act.Request, err
}

// translateBrowserParameters lets a ref win over the other ways of naming an element.
func translateBrowserParameters(given object, renamed map[string]string) object {
	params := object{}
	maps.DeleteFunc(given, func(_ string, raw json.RawMessage) bool { return string(raw) == "null" })
	for _, key := range slices.Sorted(maps.Keys(given)) {
		raw := given[key]
		name, differs := renamed[key]
		if !differs {
			name = key
		}
		if name == "" || differs && name == "ref" && given[name] != nil {
			continue
		}
		switch params[name] = raw; key {
		case "textGone":
			params["gone"] = json.RawMessage("true")
		case "targetId":
			if id := json.RawMessage(strings.Trim(string(raw), `"`)); json.Valid(id) {
				params[name] = id
			}
		case "key", "modifiers":
			params[name] = json.RawMessage(strings.ReplaceAll(string(raw), "ControlOrMeta", "ctrl"))
		case "fields":
			var fields []object
			if json.Unmarshal(raw, &fields) == nil {
				for i, field := range fields {
					fields[i] = translateBrowserParameters(field, map[string]string{"selector": "ref", "name": "", "element": ""})
				}
				params[name], _ = json.Marshal(fields) // They came from JSON.
			}
		}
	}
	return params
}

// maxBrowserText is what the text of a result may take as ASCII-escaped JSON.
const maxBrowserText = 24_000

func (j *job) renderBrowser(verb string, result any, upload uploader) response {
	reply := j.success(fields{
		"action": verb, "provider": "playwright_mcp_extension", "status": "ok", "stable_targeting": true,
		"supported_control_actions": []string{"start", "stop", "open", "navigate", "focus", "close", "dialog", "pdf", "act"},
	})
	if profiles, ok := result.(action.Profiles); ok {
		reply.Result["profiles"], reply.Result["selected_profile"] = profiles.Profiles, profiles.Selected
		return reply
	}
	page, _ := result.(action.Page)
	if reply.Result["running"] = page.Running; !page.Running {
		return reply
	}
	whole := []byte(page.String())
	text, _ := head(whole, maxBrowserText)
	if reply.Result["result"] = string(text); len(text) < len(whole) {
		reply.Result["result"] = string(text) + "\n…"
	}
	var pictureErr, documentErr error
	if page.Image != nil {
		reply.Screenshot, pictureErr = upload(page.Image, "image/jpeg")
	}
	if page.PDF != nil {
		reply.Result["attachment"], documentErr = upload(page.PDF, "application/pdf")
	}
	if err := cmp.Or(pictureErr, documentErr); err != nil {
		return j.failure(err)
	}
	return reply
}
