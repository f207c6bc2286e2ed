//go:build linux

package freedesktop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"deskbridge/platform"
)

func TestWindowsAreMatchedToDesktopFiles(t *testing.T) {
	home, system := t.TempDir(), t.TempDir()
	t.Setenv("XDG_DATA_HOME", home)
	t.Setenv("XDG_DATA_DIRS", system)
	install := func(dir, name, keys string) {
		path := filepath.Join(dir, "applications", name+".desktop")
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		text := "\ufeff[Desktop Entry]\nType=Application\n" + keys + "\n[Desktop Action new]\nName=New Window\n"
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
	}
	install(system, "browser", "Name = Web\\sBrowser\nName[de]=Netz\nStartupWMClass=Browser\nCategories=Network;WebBrowser;")
	install(system, "browser-private", "StartupWMClass=Browser")
	install(home, "mail-app", "Name=Mail\nStartupWMClass=crx_mail")
	install(system, "kde/editor", "Name=Editor")
	install(system, "python3", "Name=Python")
	install(system, "removed", "Name=Removed")
	install(home, "removed", "Hidden=true")
	install(filepath.Join(home, "flatpak/exports/share"), "org.example.Flat", "Name=Flat")

	var launcher Launcher
	for want, window := range map[platform.App]platform.Window{
		{ID: "browser", Name: "Web Browser", Kind: platform.Browser}: {Instance: "browser (/profile)", Class: "browser"},
		{ID: "mail-app", Name: "Mail"}:                               {Instance: "crx_mail", Class: "Browser"},
		{ID: "kde-editor", Name: "Editor"}:                           {AppID: "kde-editor", Class: "Browser"},
		{ID: "org.example.Flat", Name: "Flat"}:                       {Class: "Org.example.flat"},
		{ID: "Removed", Name: "Removed"}:                             {Class: "Removed"},
		{ID: "org.example.Loose", Name: "org.example.Loose"}:         {AppID: "org.example.Loose", Class: "Loose"},
		{}: {Instance: "python3", Class: "Python3", Title: "browser"},
	} {
		assert.Equal(t, want, launcher.Identify(window))
	}
	assert.NotContains(t, launcher.Installed(), platform.App{ID: "removed", Name: "Removed"})
	install(filepath.Join(home, "flatpak/exports/share"), "more/later", "Name=Later")
	assert.Contains(t, launcher.Installed(), platform.App{ID: "more-later", Name: "Later"})
}

func TestSandboxIsNamedByItsControlGroup(t *testing.T) {
	for group, want := range map[string]string{
		`0::/user.slice/app.slice/app-flatpak-org.example.My\x2dApp-4121.scope`:                    "org.example.My-App",
		"0::/user.slice/app.slice/snap.firefox.firefox-0b5b8a5c-1a2b-4c3d-8e9f-001122334455.scope": "firefox_firefox",
		"0::/user.slice/snap.my-app.web-view.0b5b8a5c-1a2b-4c3d-8e9f-001122334455.scope":           "my-app_web-view",
		"0::/user.slice/app.slice/app-gnome-firefox-77.scope":                                      "",
	} {
		assert.Equal(t, want, sandboxIn(group+"\n"))
	}
}

func FuzzParseEntry(f *testing.F) {
	f.Add("[Desktop Entry]\nName=a\\sb\n# Exec=x\n[Other]\nName=c")
	f.Fuzz(func(t *testing.T, text string) {
		for key := range parseEntry(text) {
			require.Contains(t, text, "[Desktop Entry]")
			require.False(t, strings.ContainsAny(key, "#[=\n"))
		}
	})
}
