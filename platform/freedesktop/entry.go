//go:build linux

package freedesktop

import (
	"cmp"
	"slices"
	"strings"

	"deskbridge/platform"
)

// entry holds the keys of a desktop file's main group.
type entry map[string]string

var unescape = strings.NewReplacer(`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)

func parseEntry(text string) entry {
	e, inMain := entry{}, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inMain = line == "[Desktop Entry]"
		} else if key, value, ok := strings.Cut(line, "="); ok && inMain && !strings.ContainsAny(key, "#[") {
			e[strings.TrimSpace(key)] = strings.Clone(unescape.Replace(strings.TrimSpace(value)))
		}
	}
	return e
}

var kinds = []struct {
	category string
	kind     platform.AppKind
}{
	{"TerminalEmulator", platform.Terminal},
	{"WebBrowser", platform.Browser},
	{"IDE", platform.Editor},
	{"TextEditor", platform.Editor},
	{"InstantMessaging", platform.Messenger},
	{"Chat", platform.Messenger},
	{"Email", platform.Messenger},
	{"FileManager", platform.Files},
}

func (e entry) app(id string) platform.App {
	app := platform.App{ID: id, Name: cmp.Or(e["Name"], id)}
	for _, known := range kinds {
		if slices.Contains(strings.Split(e["Categories"], ";"), known.category) {
			app.Kind = cmp.Or(app.Kind, known.kind)
		}
	}
	return app
}
