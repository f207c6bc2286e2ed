package win32

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"deskbridge/platform"
)

// program is what is known of a process.
type program struct {
	path     string
	packaged string // The application user model id that its package gives it.
	elevated bool
}

const explorer = "explorer.exe"

// fileName returns the last part of a path, in lower case.
func fileName(path string) string { return strings.ToLower(path[strings.LastIndexByte(path, '\\')+1:]) }

// host matches programs that run many applications.
var host = regexp.MustCompile(`^(applicationframehost|rundll32|dllhost|mmc|mshta|[wc]script|msedgewebview2|electron|node|dotnet|(py|python|java|ruby|perl|wish)[0-9.]*w?)\.exe$`)

// appID is a package's id, or else the program's file name. A host's window must say what it runs,
// and cannot pass for a program.
func (p program) appID(declared func() string) string {
	name := fileName(p.path)
	if !host.MatchString(name) {
		return cmp.Or(p.packaged, name)
	}
	if id := declared(); !strings.HasSuffix(strings.ToLower(id), ".exe") {
		return id
	}
	return ""
}

// shortcut is an entry of the Start menu.
type shortcut struct {
	name, item        string // As shown, and as the shell parses it.
	target, arguments string
}

// updater matches how an application that updates itself with Squirrel is started.
var updater = regexp.MustCompile(`--processStart[ =]"?([^"]+?\.exe)`)

func (s shortcut) appID() string {
	if started := updater.FindStringSubmatch(s.arguments); started != nil {
		return fileName(started[1])
	}
	switch name := fileName(s.target); {
	case strings.Contains(s.item, "!"):
		return s.item
	case s.item == "Microsoft.Windows.Explorer":
		return explorer
	case strings.HasSuffix(name, ".exe") && !host.MatchString(name):
		return name
	default:
		return ""
	}
}

// index returns the shortcut that starts each application: the one that asks least of it.
func index(shortcuts []shortcut) map[string]shortcut {
	byID := map[string]shortcut{}
	for _, s := range shortcuts {
		id := s.appID()
		if other, known := byID[id]; id != "" && (!known || len(s.arguments) < len(other.arguments)) {
			byID[id] = s
		}
	}
	return byID
}

// kinds has file names, and the names of packages.
var kinds = map[platform.AppKind][]string{
	platform.Terminal:  {"cmd.exe", "powershell.exe", "pwsh.exe", "wsl.exe", "mintty.exe", "putty.exe", "alacritty.exe", "wezterm-gui.exe", "microsoft.windowsterminal"},
	platform.Browser:   {"chrome.exe", "msedge.exe", "firefox.exe", "brave.exe", "opera.exe", "vivaldi.exe"},
	platform.Editor:    {"code.exe", "cursor.exe", "devenv.exe", "idea64.exe", "notepad.exe", "notepad++.exe", "sublime_text.exe", "powershell_ise.exe", "microsoft.windowsnotepad"},
	platform.Messenger: {"outlook.exe", "thunderbird.exe", "slack.exe", "discord.exe", "signal.exe", "telegram.exe", "element.exe", "msteams", "microsoft.outlookforwindows"},
	platform.Files:     {explorer},
}

func (s shortcut) app(id string) platform.App {
	app := platform.App{ID: id, Name: cmp.Or(s.name, strings.TrimSuffix(id, ".exe"))}
	name := strings.ToLower(id)
	if strings.Contains(id, "!") {
		name, _, _ = strings.Cut(name, "_")
	}
	for kind, names := range kinds {
		if slices.Contains(names, name) {
			app.Kind = kind
		}
	}
	return app
}
