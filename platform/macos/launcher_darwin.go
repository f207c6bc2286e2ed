package macos

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego/objc"
)

// Launcher implements [platform.Launcher]. Ids are bundle ids.
type Launcher struct{}

func workspace() object { return cocoa.Class("NSWorkspace").Send("sharedWorkspace") }

// locate returns the URL of an installed application, or nil.
func locate(id string) object {
	return workspace().Send("URLForApplicationWithBundleIdentifier:", cocoa.String(id))
}

func describeAt(id string, path object) platform.App {
	if path == 0 {
		return rules.Describe(id, "")
	}
	return rules.Describe(id, cocoa.Class("NSFileManager").Send("defaultManager").Send("displayNameAtPath:", path).Text())
}

func describeApp(id string) platform.App { return describeAt(id, locate(id).Send("path")) }

// Installed implements [platform.Launcher].
func (Launcher) Installed() []platform.App {
	if load() != nil {
		return nil
	}
	defer cocoa.Pool()()
	folders := []string{"/Applications", "/System/Applications", "/System/Library/CoreServices/Applications"}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, "Applications"))
	}
	paths := []string{"/System/Library/CoreServices/Finder.app"}
	for _, folder := range folders {
		for _, name := range rules.Bundles(os.DirFS(folder)) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	apps := map[string]platform.App{}
	for _, path := range slices.Backward(paths) { // Of two copies, the first names the app.
		info := sys.CFBundleCopyInfoDictionaryInDirectory(cocoa.Class("NSURL").Send("fileURLWithPath:", cocoa.String(path))).Own()
		program := rules.Program{Bundle: info.At("CFBundleIdentifier").Text()}
		if id := program.AppID(); id != "" && !program.IsOwn() && info.At("LSBackgroundOnly").Number() == 0 {
			apps[id] = describeAt(id, cocoa.String(path))
		}
	}
	return slices.SortedFunc(maps.Values(apps), func(a, b platform.App) int { return strings.Compare(a.ID, b.ID) })
}

// Identify implements [platform.Launcher]. A program without a bundle goes by its executable's name.
func (Launcher) Identify(window platform.Window) platform.App {
	id := rules.Program{Bundle: window.AppID, Executable: window.Class}.AppID()
	if id == "" || window.AppID == "" || load() != nil {
		return rules.Describe(id, "")
	}
	defer cocoa.Pool()()
	if p := processOf(window.PID); p.Bundle == id && p.folder != "" {
		return describeAt(id, cocoa.String(p.folder))
	}
	return describeApp(id)
}

// iconSide is in points.
const iconSide = 32

// Icon implements [platform.Launcher].
func (Launcher) Icon(id string) string {
	if load() != nil {
		return ""
	}
	defer cocoa.Pool()()
	path := locate(id).Send("path")
	if path == 0 {
		return ""
	}
	picture := workspace().Send("iconForFile:", path).Send("CGImageForProposedRect:context:hints:", &rules.Rect{Width: iconSide, Height: iconSide}, object(0), object(0))
	if picture == 0 {
		return ""
	}
	const asPNG = 4 // NSBitmapImageFileTypePNG
	file := cocoa.Make("NSBitmapImageRep", "initWithCGImage:", picture).Send("representationUsingType:properties:", asPNG, cocoa.New("NSDictionary"))
	data := make([]byte, cocoa.Ask[int](file, "length"))
	if len(data) == 0 {
		return ""
	}
	file.Send("getBytes:length:", data, len(data))
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(data)
}

// refusalLimit is how long the system gets to refuse a launch. A slow one goes on, and the caller waits for its window.
const refusalLimit = 2 * time.Second

// Launch implements [platform.Launcher]. The app is started by the system, so it has its own
// permissions and not Deskbridge's. One that is running is asked to show a window.
func (Launcher) Launch(id string, environment []string) error {
	if err := load(); err != nil {
		return err
	}
	defer cocoa.Pool()()
	url := locate(id)
	if url == 0 || (rules.Program{Bundle: id}).AppID() == "" {
		return errors.New("no installed app has that bundle id")
	}
	variables, settings := cocoa.New("NSMutableDictionary"), cocoa.Class("NSWorkspaceOpenConfiguration").Send("configuration")
	for name, value := range rules.Inheritable(environment) {
		variables.Send("setObject:forKey:", cocoa.String(value), cocoa.String(name))
	}
	settings.Send("setEnvironment:", variables)
	settings.Send("setAddsToRecentItems:", false)
	ctx, cancel := context.WithTimeout(context.Background(), refusalLimit)
	defer cancel()
	_, err := cocoa.Await(ctx, func(handler objc.Block) {
		workspace().Send("openApplicationAtURL:configuration:completionHandler:", url, settings, handler)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}
