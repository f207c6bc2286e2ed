//go:build linux

// Package freedesktop is what Linux desktops share whatever their display server: desktop files,
// icons, sandboxes and the screen lock. Start with [Launcher] and [WatchLock].
package freedesktop

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/shlex"

	"deskbridge/platform"
)

// Launcher implements [platform.Launcher]. An application's id is that of its desktop file, without
// ".desktop". The zero value is ready.
type Launcher struct {
	mu      sync.Mutex
	entries map[string]entry
	stamps  map[string]time.Time // Of the folders that were read.
}

// dataDirs lists the XDG data folders, the one that counts most first. Flatpak's and Snap's are
// added, since only a desktop session has them in its environment.
func dataDirs() []string {
	home := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local/share"))
	return slices.Concat([]string{home}, filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")),
		[]string{filepath.Join(home, "flatpak/exports/share"), "/var/lib/flatpak/exports/share", "/var/lib/snapd/desktop"})
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// current returns the entries by id, read again if a folder has changed. The map is never changed.
func (l *Launcher) current() map[string]entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh := l.entries != nil
	for dir, stamp := range l.stamps {
		fresh = fresh && modified(dir).Equal(stamp)
	}
	if !fresh {
		l.entries, l.stamps = map[string]entry{}, map[string]time.Time{}
		for _, dir := range slices.Backward(dataDirs()) {
			l.read(filepath.Join(dir, "applications"), "")
		}
	}
	return l.entries
}

func (l *Launcher) read(dir, prefix string) {
	l.stamps[dir] = modified(dir)
	files, _ := os.ReadDir(dir) // Most of these folders do not exist.
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if id, isEntry := strings.CutSuffix(prefix+file.Name(), ".desktop"); isEntry {
			text, _ := os.ReadFile(path)
			if l.entries[id] = parseEntry(string(text)); l.entries[id]["Type"] != "Application" || l.entries[id]["Hidden"] == "true" {
				delete(l.entries, id) // It hides any of that id in a later folder too.
			}
		} else if file.IsDir() {
			l.read(path, id+"-")
		}
	}
}

// Installed implements [platform.Launcher].
func (l *Launcher) Installed() []platform.App {
	entries := l.current()
	var apps []platform.App
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		if e := entries[id]; e["NoDisplay"] != "true" && e["Terminal"] != "true" {
			apps = append(apps, e.app(id))
		}
	}
	return apps
}

// interpreter matches window classes that name a runtime, which many applications share.
var interpreter = regexp.MustCompile(`(?i)^((python|perl|ruby|node|java|wish|tclsh|gjs|mono|dotnet|electron|wine)[0-9.]*|tk|toplevel|_*main_*\.py|-c|sun-awt-.*)$`)

// Identify implements [platform.Launcher]. A sandbox's word counts first, since a program inside
// one can give its windows any name.
func (l *Launcher) Identify(window platform.Window) platform.App {
	entries := l.current()
	sandbox := SandboxOf(window.PID)
	if _, installed := entries[window.AppID]; installed && (sandbox == "" || strings.HasPrefix(window.AppID, sandbox+".")) {
		return entries[window.AppID].app(window.AppID)
	}
	if sandbox != "" {
		return entries[sandbox].app(sandbox)
	}
	names := slices.DeleteFunc([]string{window.Instance, window.Class}, func(name string) bool { return name == "" || interpreter.MatchString(name) })
	// A declared class before an id; an instance, which tells a browser's web apps apart, before a class.
	for _, nameOf := range []func(id string) string{func(id string) string { return entries[id]["StartupWMClass"] }, func(id string) string { return id }} {
		for _, name := range names {
			var matches []string
			for id := range entries {
				if strings.EqualFold(nameOf(id), name) {
					matches = append(matches, id)
				}
			}
			if len(matches) > 0 { // Of several, the shortest is the application and not one of its helpers.
				id := slices.MinFunc(matches, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
				return entries[id].app(id)
			}
		}
	}
	if window.AppID == "" && slices.Contains(names, window.Class) {
		return entry{}.app(window.Class)
	}
	return entry{}.app(window.AppID)
}

// maxIconSize is in bytes.
const maxIconSize = 512 << 10

// Icon implements [platform.Launcher], from the theme that every application installs into.
func (l *Launcher) Icon(id string) string {
	name := l.current()[id]["Icon"]
	paths := []string{name}
	if !filepath.IsAbs(name) {
		paths = nil
		for _, folder := range []string{"icons/hicolor/64x64/apps", "icons/hicolor/48x48/apps", "icons/hicolor/scalable/apps", "icons/hicolor/128x128/apps", "icons/hicolor/256x256/apps", "icons/hicolor/512x512/apps", "pixmaps"} {
			for _, dir := range dataDirs() {
				paths = append(paths, filepath.Join(dir, folder, name+".png"), filepath.Join(dir, folder, name+".svg"))
			}
		}
	}
	for _, path := range paths {
		kind := map[string]string{".png": "png", ".svg": "svg+xml"}[filepath.Ext(path)]
		if info, err := os.Stat(path); err == nil && kind != "" && info.Mode().IsRegular() && info.Size() <= maxIconSize {
			if data, err := os.ReadFile(path); err == nil {
				return "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
			}
		}
	}
	return ""
}

// fieldCode matches the placeholders of an Exec line. We pass no files, so each stands for nothing.
var fieldCode = regexp.MustCompile(`%.`)

func (e entry) command() (arguments []string, err error) {
	words, err := shlex.Split(e["Exec"])
	for _, word := range words {
		expanded := fieldCode.ReplaceAllStringFunc(word, func(code string) string { return map[string]string{"%%": "%", "%c": e["Name"]}[code] })
		if expanded != "" || word == "" {
			arguments = append(arguments, expanded)
		}
	}
	return arguments, err
}

// Launch implements [platform.Launcher].
func (l *Launcher) Launch(id string, environment []string) error {
	e, installed := l.current()[id]
	if !installed || e["Terminal"] == "true" {
		return errors.New("it has no desktop file that starts a window")
	}
	arguments, err := e.command()
	if err != nil || len(arguments) == 0 {
		return fmt.Errorf("its desktop file has a faulty command: %q", e["Exec"])
	}
	command := exec.Command(arguments[0], arguments[1:]...)
	command.Dir, command.SysProcAttr = cmp.Or(e["Path"], os.Getenv("HOME")), &syscall.SysProcAttr{Setsid: true}
	// Chromium, Electron, Firefox and Qt build a tree only if they are asked to at their start.
	command.Env = append(slices.Clone(environment), "ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")
	if err := command.Start(); err != nil {
		return err
	}
	go command.Wait() //nolint:errcheck // How the application ends is its own affair.
	return nil
}
