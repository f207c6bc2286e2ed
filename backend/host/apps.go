package host

import (
	"cmp"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/consent"
	"deskbridge/platform"
	"deskbridge/platform/native"
)

// App is an application that the person can allow.
type App struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Running bool   `json:"running"`
	Warning string `json:"warning,omitempty"` // How far beyond the app its control reaches.
}

var warnings = map[platform.AppKind]string{
	platform.Terminal:  "With control of a terminal, an agent can run any command without asking you.",
	platform.Editor:    "With control of an editor, an agent can read and change any of your files, including ones that run as you.",
	platform.Browser:   "An agent sees whichever tab is open. With control, it acts as you on every site that you are signed in to.",
	platform.Messenger: "With control, an agent can write as you, and answer its own requests for approval in the chat.",
	platform.Files:     "With control of a file manager, an agent can delete your files and start programs.",
}

var wholeScreen = App{
	ID: action.PrimaryScreen, Name: "Whole screen", Running: true,
	Warning: "An agent sees everything on your main display. With control, it can do anything that you can.",
}

// Apps lists the whole screen, then the running applications, then the other installed ones.
func (h *Host) Apps() []App {
	running := h.running()
	var list []App
	for _, found := range slices.Concat(running, native.Launcher().Installed()) {
		if (consent.Grant{Apps: []string{found.ID}}).Validate() == nil && !slices.ContainsFunc(list, func(a App) bool { return a.ID == found.ID }) {
			list = append(list, App{ID: found.ID, Name: found.Name, Running: slices.Contains(running, found), Warning: warnings[found.Kind]})
		}
	}
	order := map[bool]int{true: 0, false: 1}
	slices.SortFunc(list, func(a, b App) int {
		return cmp.Or(order[a.Running]-order[b.Running], cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	return append([]App{wholeScreen}, list...)
}

// running returns nothing when there is no display to ask.
func (h *Host) running() []platform.App {
	var desktop platform.Session
	if bridge, err := h.Bridge(); err == nil && bridge.parts.Apps != nil {
		desktop = bridge.desktop
	} else if desktop, err = native.Open(); err == nil {
		defer desktop.Close()
	} else {
		return nil
	}
	running, _ := apps.Running(desktop)
	return running
}

// AppIcon returns an application's icon as a data URL, or "".
func AppIcon(id string) string { return native.Launcher().Icon(id) }

// resolveApps turns what the person typed into ids: an installed app's id in any case or with
// ".desktop", or its name if only one app has that. Anything else is kept as it is.
func resolveApps(typed []string) []string {
	var ids []string
	for _, text := range typed {
		known := append(native.Launcher().Installed(), platform.App{ID: action.PrimaryScreen})
		id := strings.TrimSuffix(strings.TrimSpace(text), ".desktop")
		for _, matches := range []func(platform.App) bool{
			func(a platform.App) bool { return a.ID == id },
			func(a platform.App) bool { return strings.EqualFold(a.ID, id) },
			func(a platform.App) bool { return id != "" && strings.EqualFold(a.Name, id) },
		} {
			if found := slices.DeleteFunc(slices.Clone(known), func(a platform.App) bool { return !matches(a) }); len(found) == 1 {
				id = found[0].ID
				break
			}
		}
		ids = append(ids, id)
	}
	return ids
}
