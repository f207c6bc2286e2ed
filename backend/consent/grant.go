package consent

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"deskbridge/backend/action"
)

// Grant is what one caller may reach. The zero grant allows only status. A grant's lists are never
// changed in place.
type Grant struct {
	Apps      []string `json:"apps"`
	Folders   []string `json:"folders"`   // Absolute, with no link in them.
	Shell     bool     `json:"shell"`     // Ask to run commands.
	Clipboard bool     `json:"clipboard"` // Paste what others copied, and ask to read and write it.

	Browser action.BrowserMode `json:"browser,omitempty"`

	Activity bool `json:"activity,omitempty"` // See which actions other callers take.
}

// Empty reports whether the grant gives access to nothing.
func (g Grant) Empty() bool {
	return len(g.Apps) == 0 && len(g.Folders) == 0 && !g.Shell && !g.Clipboard && g.Browser == ""
}

// Controllable reports whether the grant has something for a lease to cover.
func (g Grant) Controllable() bool { return len(g.Apps) > 0 || g.Browser != "" }

// Intersect returns what both grants allow.
func (g Grant) Intersect(other Grant) Grant {
	if g.Browser != other.Browser {
		g.Browser = ""
	}
	return Grant{
		Apps: common(g.Apps, other.Apps), Folders: common(g.Folders, other.Folders),
		Shell: g.Shell && other.Shell, Clipboard: g.Clipboard && other.Clipboard, Browser: g.Browser, Activity: g.Activity && other.Activity,
	}
}

func common(a, b []string) []string {
	return slices.DeleteFunc(append([]string{}, a...), func(item string) bool { return !slices.Contains(b, item) })
}

func (g Grant) covers(need action.Need) error {
	var (
		covered bool
		lack    string
	)
	switch need.Scope {
	case action.ScopeStatus:
		covered = true
	case action.ScopeAny:
		covered, lack = !g.Empty(), "Nothing is allowed."
	case action.ScopeClipboard:
		covered, lack = g.Clipboard, "The clipboard is not allowed."
	case action.ScopeBrowser:
		covered, lack = g.Browser != "", "The browser is not allowed."
	case action.ScopeAppList:
		covered, lack = len(g.Apps) > 0, "No app is allowed."
	case action.ScopeApp:
		if covered, lack = slices.Contains(g.Apps, need.App), fmt.Sprintf("The app %q is not allowed.", need.App); need.App == "" {
			lack = "No app is allowed."
		}
	case action.ScopeFolders:
		covered, lack = len(g.Folders) > 0, "No folder is allowed."
	case action.ScopeShell:
		covered, lack = g.Shell, "Shell commands are not allowed."
	}
	if !covered {
		return action.Errorf(action.NotGranted, "%s Only the person at the computer can change that, in Deskbridge.", lack)
	}
	return nil
}

// Limits of a grant.
const (
	maxApps        = 256
	maxAppIDLength = 256
	maxFolders     = 32
)

// OwnApp is the app id, and the window class, of Deskbridge's window.
const OwnApp = "deskbridge-app"

// OwnBundle is its bundle id on macOS.
const OwnBundle = "app.deskbridge.Deskbridge"

// answeringApps can approve things for the person, so no agent may operate them.
var answeringApps = []string{OwnApp, OwnApp + ".exe", OwnBundle, "deskbridge", "deskbridge.exe", "chat.mindroom.menubar", "chat.mindroom.desktophelper"}

// Validate refuses a grant that may not be given.
func (g Grant) Validate() error {
	if len(g.Apps) > maxApps || len(g.Folders) > maxFolders {
		return fmt.Errorf("a grant holds at most %d apps and %d folders", maxApps, maxFolders)
	}
	if !slices.Contains([]action.BrowserMode{"", action.SeparateBrowser, action.ExtensionBrowser}, g.Browser) {
		return fmt.Errorf("the browser is off, separate or extension, and not %q", g.Browser)
	}
	for _, app := range g.Apps {
		switch {
		case app == "" || len(app) > maxAppIDLength || strings.ContainsFunc(app, unicode.IsControl):
			return fmt.Errorf("%q is not an app id", app)
		case strings.Contains(app, "*"):
			return fmt.Errorf("%q has a wildcard; name each app", app)
		case app == "APPLICATION_ID":
			return fmt.Errorf("put an app id, such as %s, in place of %s", action.PrimaryScreen, app)
		case slices.ContainsFunc(answeringApps, func(own string) bool { return strings.EqualFold(own, app) }):
			return fmt.Errorf("%s can never be allowed: an agent could use it to give itself access", app)
		}
	}
	return nil
}

// Change is an edit to a grant. Lists are cleared before they are added to; a nil switch is kept.
type Change struct {
	ClearApps  bool     `json:"clearApps,omitempty"`
	AddApps    []string `json:"addApps,omitempty"`
	RemoveApps []string `json:"removeApps,omitempty"`

	ClearFolders  bool     `json:"clearFolders,omitempty"`
	AddFolders    []string `json:"addFolders,omitempty"`
	RemoveFolders []string `json:"removeFolders,omitempty"`

	Shell     *bool `json:"shell,omitempty"`
	Clipboard *bool `json:"clipboard,omitempty"`
	Activity  *bool `json:"activity,omitempty"`

	Browser *string `json:"browser,omitempty"` // A mode, or "off".
}

// Apply returns the edited grant.
func (c Change) Apply(g Grant) Grant {
	g.Apps = edit(g.Apps, c.ClearApps, c.AddApps, c.RemoveApps)
	g.Folders = edit(g.Folders, c.ClearFolders, c.AddFolders, c.RemoveFolders)
	if c.Shell != nil {
		g.Shell = *c.Shell
	}
	if c.Clipboard != nil {
		g.Clipboard = *c.Clipboard
	}
	if c.Activity != nil {
		g.Activity = *c.Activity
	}
	if c.Browser != nil {
		if g.Browser = action.BrowserMode(*c.Browser); g.Browser == "off" {
			g.Browser = ""
		}
	}
	return g
}

func edit(list []string, empty bool, add, remove []string) []string {
	if empty {
		list = nil
	}
	edited := []string{}
	for _, item := range slices.Concat(list, add) {
		if !slices.Contains(edited, item) && !slices.Contains(remove, item) {
			edited = append(edited, item)
		}
	}
	return edited
}
