package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/userfile"
)

const extensionID = "mmlmfjhmonkocbjadbfplnigmagldckm"

// ExtensionURL is the store page of Playwright's extension.
const ExtensionURL = "https://chromewebstore.google.com/detail/playwright-extension/" + extensionID

// Choice is the browser that the person chose. What is empty is found by itself.
type Choice struct {
	Executable  string `json:"executable"`
	UserDataDir string `json:"userDataDir"` // This and the profile apply only to the extension.
	Profile     string `json:"profile"`     // A folder in it, such as Default.
}

// Installed is a browser on this computer.
type Installed struct {
	Name        string    `json:"name"`
	Executable  string    `json:"executable"`
	UserDataDir string    `json:"userDataDir"`
	Profiles    []Profile `json:"profiles"`
}

// Profile is one of a browser's.
type Profile struct {
	Folder    string `json:"folder"`
	Name      string `json:"name"`
	Extension bool   `json:"extension"` // It is installed there.
}

// Findings say what the browser needs of this computer, and what is there.
type Findings struct {
	Node        string      `json:"node"` // Its version.
	NodeProblem string      `json:"nodeProblem"`
	Version     string      `json:"version"`    // Of Playwright MCP.
	Downloaded  bool        `json:"downloaded"` // Otherwise the first start does that.
	Browsers    []Installed `json:"browsers"`

	// What each mode would use if the person chose nothing, by name. It is empty if there is none.
	AutomaticBrowser string `json:"automaticBrowser"`
	AutomaticProfile string `json:"automaticProfile"`
	HasExtension     bool   `json:"hasExtension"` // The profile that is used has it.
}

// Survey starts no browser, and downloads nothing.
func (b *Browser) Survey(ctx context.Context, choice Choice) Findings {
	login := b.options.Environment()
	found := Findings{Version: Version, Downloaded: b.installer.installed(), Browsers: findBrowsers(login)}
	var err error
	if _, found.Node, err = findNode(ctx, login); err != nil {
		found.NodeProblem = err.Error()
	}
	first, _ := Choice{}.find(found.Browsers, action.SeparateBrowser)
	found.AutomaticBrowser = first.Name
	if own, profile := (Choice{}).find(found.Browsers, action.ExtensionBrowser); profile.Extension {
		found.AutomaticProfile = own.Name + ": " + profile.Name
	}
	_, profile := choice.find(found.Browsers, action.ExtensionBrowser)
	found.HasExtension = profile.Extension
	return found
}

// brand is where one browser is on each system: its program, and its data under the user's folder for that.
type brand struct {
	name                    string
	commands                []string
	linuxData               string
	macApp, macData         string
	windowsDir, windowsFile string
}

var brands = []brand{
	{"Chrome", []string{"google-chrome", "google-chrome-stable"}, "google-chrome", "Google Chrome", "Google/Chrome", "Google/Chrome", "chrome.exe"},
	{"Brave", []string{"brave-browser", "brave"}, "BraveSoftware/Brave-Browser", "Brave Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "brave.exe"},
	{"Edge", []string{"microsoft-edge", "microsoft-edge-stable"}, "microsoft-edge", "Microsoft Edge", "Microsoft Edge", "Microsoft/Edge", "msedge.exe"},
	{"Chromium", []string{"chromium", "chromium-browser"}, "chromium", "Chromium", "Chromium", "Chromium", "chrome.exe"},
}

func (m brand) places(login []string) (programs []string, data string) {
	config, _ := os.UserConfigDir() // Without it, no profile is found.
	switch runtime.GOOS {
	case "darwin":
		for _, base := range []string{"/", os.Getenv("HOME")} {
			programs = append(programs, filepath.Join(base, "Applications", m.macApp+".app", "Contents", "MacOS", m.macApp))
		}
		return programs, filepath.Join(config, m.macData)
	case "windows":
		for _, base := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			programs = append(programs, filepath.Join(os.Getenv(base), m.windowsDir, "Application", m.windowsFile))
		}
		return programs, filepath.Join(os.Getenv("LocalAppData"), m.windowsDir, "User Data")
	default:
		for _, command := range m.commands {
			programs = append(programs, lookPath(command, searchPath(login)))
		}
		return programs, filepath.Join(config, m.linuxData)
	}
}

func findBrowsers(login []string) []Installed {
	found := []Installed{}
	for _, m := range brands {
		programs, data := m.places(login)
		if i := slices.IndexFunc(programs, isProgram); i >= 0 {
			found = append(found, Installed{Name: m.name, Executable: programs[i], UserDataDir: data, Profiles: profilesIn(data)})
		}
	}
	return found
}

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil && filepath.IsAbs(path)
}

func profilesIn(data string) []Profile {
	const maxState = 16 << 20
	var state struct {
		Profile struct {
			Known map[string]struct{ Name string } `json:"info_cache"`
		}
	}
	text, _ := userfile.Read(filepath.Join(data, "Local State"), maxState)
	_ = json.Unmarshal(text, &state) // A browser that has never run has no profile.
	profiles := []Profile{}
	for _, folder := range slices.Sorted(maps.Keys(state.Profile.Known)) {
		_, err := os.Stat(filepath.Join(data, folder, "Extensions", extensionID))
		profiles = append(profiles, Profile{Folder: folder, Name: cmp.Or(state.Profile.Known[folder].Name, folder), Extension: err == nil})
	}
	return profiles
}

// Checked returns the choice with absolute paths, or says which of its parts is not there.
func (c Choice) Checked() (_ Choice, err error) {
	if c.Executable != "" {
		given := c.Executable
		if c.Executable, err = exec.LookPath(given); err != nil || !filepath.IsAbs(c.Executable) {
			c.Executable, _ = userfile.Absolute(given)
		}
		if !isProgram(c.Executable) {
			return c, fmt.Errorf("%s is not a program; name the browser's executable", given)
		}
	}
	if c.UserDataDir != "" {
		c.UserDataDir, _ = userfile.Absolute(c.UserDataDir)
		if info, err := os.Stat(c.UserDataDir); err != nil || !info.IsDir() {
			return c, fmt.Errorf("%s is not a folder; name the one that holds the browser's profiles", c.UserDataDir)
		}
	}
	if c.Profile != "" && (filepath.Base(c.Profile) != c.Profile || !filepath.IsLocal(c.Profile)) {
		return c, fmt.Errorf("%s is not a profile; name its folder alone, such as Default", c.Profile)
	}
	return c, nil
}

// ErrNoBrowser means that none is installed where it would be looked for.
var ErrNoBrowser = errors.New("no Chrome, Brave, Edge or Chromium was found; install one, or name its executable")

// find returns the first browser that fits the choice. For the extension, one with a fitting profile that has it comes first.
func (c Choice) find(installed []Installed, mode action.BrowserMode) (first Installed, _ Profile) {
	for _, b := range installed {
		if cmp.Or(c.Executable, b.Executable) != b.Executable || cmp.Or(c.UserDataDir, b.UserDataDir) != b.UserDataDir {
			continue
		}
		for _, p := range b.Profiles {
			if mode == action.ExtensionBrowser && p.Extension && cmp.Or(c.Profile, p.Folder) == p.Folder {
				return b, p
			}
		}
		if first.Executable == "" {
			first = b
		}
	}
	return first, Profile{}
}

// resolve fills in what the person left open.
func (c Choice) resolve(installed []Installed, mode action.BrowserMode) (Choice, error) {
	if mode == action.SeparateBrowser {
		c = Choice{Executable: c.Executable}
	}
	c, err := c.Checked()
	if err != nil {
		return c, err
	}
	b, profile := c.find(installed, mode)
	switch {
	case c.Executable != "":
	case b.Executable == "":
		return c, ErrNoBrowser
	case mode == action.ExtensionBrowser && !profile.Extension:
		return c, errors.New("no browser profile has Playwright's extension; add it from " + ExtensionURL)
	}
	c.Executable, c.Profile = cmp.Or(c.Executable, b.Executable), cmp.Or(c.Profile, profile.Folder, "Default")
	return c, nil
}
