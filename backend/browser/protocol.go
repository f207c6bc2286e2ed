package browser

import (
	"regexp"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/visible"
)

// arguments are a tool's. An empty string or a zero stands for one that is left out.
type arguments = map[string]any

// tool is one call of a tool of Playwright MCP. Its name is never a caller's to choose.
type tool struct {
	name      string
	arguments arguments
	terms     terms
}

var listTabs = tool{name: "browser_tabs", arguments: arguments{"action": "list"}}

// terms are what guard.js checks before it lets a tool run.
type terms struct {
	Page    *string  `json:"page,omitempty"`
	Dialog  *string  `json:"dialog,omitempty"`
	Answers *string  `json:"answers,omitempty"` // The kind of dialog that must be open; empty for none.
	Targets []string `json:"targets,omitempty"` // Each must fit one element.
	Acts    bool     `json:"acts,omitempty"`    // On its targets, which must then never be looked for in a later page.
	Tab     int      `json:"tab,omitempty"`     // Is turned into the tool's index.
}

// The kinds of dialog, and how a file chooser is described.
const (
	noDialog     = ""
	scriptDialog = "dialog"
	fileChooser  = "fileChooser"
	chooserTitle = "File chooser"
)

// reply is a tool's result, with the state that guard.js adds.
type reply struct {
	Tabs    []action.Tab
	Page    string // Names the current tab and its page. It changes at each navigation.
	Before  string // Page, as it was when the tool started.
	Dialog  string
	Refusal string // Why the tool was not run.
	Lost    bool

	failed bool
	text   string
}

var errChanged = action.Errorf(action.Stale, "The current tab or its page is not the one that you last observed, so nothing was done. Take a snapshot.")

var refusals = map[string]error{
	"changed":   errChanged,
	"blocked":   action.Errorf(action.Stale, "The page waits on a dialog or a file chooser. List the tabs to see which, and answer it first."),
	"unasked":   action.Errorf(action.NotFound, "The page has no such dialog open. For an upload, first click what opens the file chooser."),
	"missing":   action.Errorf(action.NotFound, "No element of the page fits that ref or selector. Take a snapshot."),
	"ambiguous": action.Errorf(action.Ambiguous, "More than one element fits that selector. Take a snapshot, and use a ref."),
	"gone":      action.Errorf(action.NotFound, "There is no tab with that id. List the tabs."),
}

func (r reply) current() action.Tab {
	for _, tab := range r.Tabs {
		if tab.Current {
			return tab
		}
	}
	return action.Tab{}
}

var decoration = regexp.MustCompile(`^### Error\n|\x1b\[\d+m|\b\w*Error: |browserBackend\.callTool: `)

// problem returns the gist of a failed tool's text. The rest is a log, with paths of this computer.
func (r reply) problem() string {
	const maxLength = 600
	return visible.Cut(firstLine(decoration.ReplaceAllString(r.text, "")), maxLength)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
