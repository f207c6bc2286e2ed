package rules

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"deskbridge/platform"
)

// OwnBundle is Deskbridge's bundle id.
const OwnBundle = "app.deskbridge.Deskbridge"

const (
	ownExecutable = "deskbridge-app"
	windowServer  = "WindowServer"
)

// Program is a running process.
type Program struct {
	PID        int
	Bundle     string // Its bundle id, if it has one.
	Executable string // Without the folder.
}

// IsOwn reports whether it is this Deskbridge or another one's window.
func (p Program) IsOwn() bool {
	return p.PID == os.Getpid() || strings.EqualFold(p.Bundle, OwnBundle) || strings.EqualFold(p.Executable, ownExecutable)
}

// fits compares without case, as macOS does. A * in a pattern stands for any text.
func fits(id string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(id))
		return matched
	})
}

// IsPrompt reports whether it asks for passwords or permissions on the system's behalf.
func (p Program) IsPrompt() bool {
	return fits(p.Bundle, "com.apple.SecurityAgent*", "com.apple.LocalAuthentication*", "com.apple.UserNotificationCenter",
		"com.apple.coreservices.uiagent", "com.apple.accessibility.universalAccessAuthWarn", "com.apple.loginwindow",
		"com.apple.NetAuthAgent", "com.apple.AuthKitUI*", "com.apple.security.*") ||
		fits(p.Executable, "SecurityAgent", "coreautha", "UserNotificationCenter", "loginwindow")
}

// isShell reports whether it draws the menu bar, the Dock, banners or the like.
func (p Program) isShell() bool {
	return p.Executable == windowServer || fits(p.Bundle, "com.apple.dock*", "com.apple.notificationcenterui",
		"com.apple.controlcenter", "com.apple.systemuiserver", "com.apple.WindowManager", "com.apple.wallpaper*",
		"com.apple.TextInputUI*", "com.apple.screencaptureui")
}

// interpreter matches executables that name a runtime, which many applications share.
var interpreter = regexp.MustCompile(`(?i)^(pythonw?|pypy|perl|ruby|node|deno|bun|java|wish|tclsh|mono|mono-sgen|dotnet|electron|osascript|lua|php|r|julia|wine(64)?(-preloader)?|(ba|z)?sh)[0-9.]*$`)

// AppID returns the id that a grant would name, or "" if the program cannot be granted.
func (p Program) AppID() string {
	switch {
	case p.IsPrompt() || p.isShell():
		return ""
	case fits(p.Bundle, "org.python.python*", "com.apple.python*", "com.github.Electron", "net.java.openjdk.*", "com.oracle.java.*",
		"com.azul.zulu.*", "com.tcltk.wish", "com.apple.JavaApplicationLauncher"):
		return ""
	case p.Bundle == "" && interpreter.MatchString(p.Executable):
		return ""
	}
	return cmp.Or(p.Bundle, p.Executable)
}

var kinds = map[platform.AppKind][]string{
	platform.Terminal: {
		"com.apple.Terminal", "com.googlecode.iterm2", "com.mitchellh.ghostty", "net.kovidgoyal.kitty", "org.alacritty", "io.alacritty",
		"com.github.wez.wezterm", "dev.warp.*", "co.zeit.hyper", "org.tabby",
	},
	platform.Editor: {
		"com.microsoft.VSCode*", "com.vscodium", "com.todesktop.230313mzl4w4u92", "com.exafunction.windsurf", "dev.zed.*", "com.apple.dt.Xcode",
		"com.jetbrains.*", "com.google.android.studio", "com.sublimetext.*", "com.barebones.bbedit", "com.panic.Nova", "org.gnu.Emacs",
		"org.vim.MacVim", "com.apple.TextEdit", "com.apple.ScriptEditor2", "com.apple.Automator", "com.apple.shortcuts",
	},
	platform.Browser: {
		"com.apple.Safari*", "com.google.Chrome*", "org.chromium.Chromium", "org.mozilla.firefox*", "org.mozilla.nightly", "com.microsoft.edgemac*",
		"com.brave.Browser*", "company.thebrowser.*", "com.operasoftware.*", "com.vivaldi.Vivaldi", "app.zen-browser.zen",
	},
	platform.Messenger: {
		"com.apple.MobileSMS", "com.apple.mail", "com.tinyspeck.slackmacgap", "com.hnc.Discord", "im.riot.app", "org.whispersystems.signal-desktop",
		"ru.keepcoder.Telegram", "com.tdesktop.Telegram", "net.whatsapp.WhatsApp", "com.microsoft.teams*", "com.microsoft.Outlook",
		"org.mozilla.thunderbird",
	},
	platform.Files: {"com.apple.finder"},
}

// Describe returns the application with that id, which a person knows by its bundle's file name.
func Describe(id, fileName string) platform.App {
	app := platform.App{ID: id, Name: cmp.Or(strings.TrimSuffix(fileName, ".app"), id)}
	for kind, patterns := range kinds {
		if fits(id, patterns...) {
			app.Kind = kind
		}
	}
	return app
}

// maxFolderDepth reaches Utilities and a maker's own folder.
const maxFolderDepth = 2

// Bundles lists the applications in a folder, but not the helpers inside them.
func Bundles(folder fs.FS) (paths []string) {
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		isApp := strings.HasSuffix(name, ".app")
		if isApp {
			paths = append(paths, name)
		}
		if err != nil || entry.IsDir() && (isApp || strings.Count(name, "/") >= maxFolderDepth) {
			return fs.SkipDir
		}
		return nil
	})
	return paths
}

// IsChromium tells by its resources whether a bundle is built on Chromium, as Electron apps are.
func IsChromium(bundle fs.FS) bool {
	found, _ := fs.Glob(bundle, "Contents/Frameworks/*.framework/Resources/*_100_percent.pak")
	return len(found) > 0
}

// Inheritable returns an environment without the variables by which macOS tells a process who it is.
func Inheritable(environment []string) map[string]string {
	variables := map[string]string{}
	for _, setting := range environment {
		if name, value, valid := strings.Cut(setting, "="); valid && name != "" && !strings.HasPrefix(name, "__CF") && !strings.HasPrefix(name, "XPC_") {
			variables[name] = value
		}
	}
	return variables
}
