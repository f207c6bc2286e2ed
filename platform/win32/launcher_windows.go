package win32

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"image"
	"image/png"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
	"golang.org/x/sys/windows"
)

// Launcher implements [platform.Launcher] with the shell's folder of applications. The zero value is ready.
type Launcher struct {
	mu        sync.Mutex
	shortcuts atomic.Pointer[map[string]shortcut]
	read      time.Time
}

const (
	appsFolder = `shell:AppsFolder`
	// freshness is how long the list is used for. Reading it takes the shell up to a second.
	freshness = 30 * time.Second
)

func (l *Launcher) current() map[string]shortcut {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.read) > freshness {
		shortcuts, _ := withCOM(context.Background(), single, readShortcuts) // Running applications are known without it.
		l.shortcuts.Store(new(index(shortcuts)))
		l.read = time.Now()
	}
	return *l.shortcuts.Load()
}

var (
	shellItem2    = ole.NewGUID("7e9fb0d3-919f-4307-ab2e-9b1860310c93")
	imageFactory  = ole.NewGUID("bcc18b79-ba16-442f-80c4-8a59c30c463b")
	itemsHandler  = ole.NewGUID("94f60519-2850-4924-aa5a-d15e84868039")
	shellItems    = ole.NewGUID("70629033-e363-4a28-a567-0db78006e6d7")
	linkTarget    = propertyKey{*ole.NewGUID("b9b4b3fc-2b51-4a42-b5d8-324146afcf25"), 2}
	linkArguments = propertyKey{*ole.NewGUID("436f2667-14e2-4feb-b30a-146c53b5b674"), 100}
)

func parseItem(name string, as *ole.GUID) (*object, error) {
	var item *object
	err := check(shell32.call("SHCreateItemFromParsingName", name, 0, as, &item))
	return item, err
}

func readShortcuts() (shortcuts []shortcut, _ error) {
	const (
		bindToHandler, next, getDisplayName, getString = 3, 3, 5, 17
		asShown, asParsed                              = 0, 0x80018001
	)
	folder, err := parseItem(appsFolder, shellItem2)
	if err != nil {
		return nil, err
	}
	defer folder.release()
	items, err := folder.get(bindToHandler, 0, itemsHandler, shellItems)
	if err != nil {
		return nil, err
	}
	defer items.release()
	for {
		var plain *object
		if err := items.call(next, 1, &plain, new(uint32)); err != nil || plain == nil {
			return shortcuts, err
		}
		if item, err := plain.get(queryInterface, shellItem2); err == nil {
			text := func(method int, which any) string { return takeString(fetch[*uint16](item, method, which)) }
			shortcuts = append(shortcuts, shortcut{text(getDisplayName, asShown), text(getDisplayName, asParsed), text(getString, &linkTarget), text(getString, &linkArguments)})
			item.release()
		}
		plain.release()
	}
}

// Installed implements [platform.Launcher].
func (l *Launcher) Installed() (apps []platform.App) {
	for id, s := range l.current() {
		apps = append(apps, s.app(id))
	}
	return apps
}

// Identify implements [platform.Launcher]. It is asked just before input, and so does not wait for a
// newer list, which would give only the name.
func (l *Launcher) Identify(window platform.Window) platform.App {
	if l.shortcuts.Load() == nil {
		l.current()
	}
	return (*l.shortcuts.Load())[window.AppID].app(window.AppID)
}

// Icon implements [platform.Launcher].
func (l *Launcher) Icon(id string) string {
	s, installed := l.current()[id]
	if !installed {
		return ""
	}
	var encoded bytes.Buffer
	icon, err := withCOM(context.Background(), single, func() (image.Image, error) { return readIcon(s) })
	if err != nil || png.Encode(&encoded, icon) != nil {
		return ""
	}
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())
}

func readIcon(s shortcut) (image.Image, error) {
	const getImage, iconOnly, side = 3, 4, 64
	factory, err := parseItem(appsFolder+`\`+s.item, imageFactory)
	if err != nil {
		return nil, err
	}
	defer factory.release()
	icon := image.NewNRGBA(image.Rect(0, 0, side, side))
	bitmap, err := fetch[uintptr](factory, getImage, packed(icon.Rect.Max), iconOnly)
	if err != nil {
		return nil, err
	}
	defer gdi32.call("DeleteObject", bitmap)
	device := gdi32.call("CreateCompatibleDC", 0)
	defer gdi32.call("DeleteDC", device)
	err = gdi32.do("GetDIBits", device, bitmap, 0, side, &icon.Pix[0], describeBitmap(icon.Rect.Max), 0)
	swapRedAndBlue(icon.Pix)
	return icon, err
}

// Launch implements [platform.Launcher]. Explorer starts the application, as a click in the Start menu would.
func (l *Launcher) Launch(id string, environment []string) error {
	s, installed := l.current()[id]
	if !installed {
		return errors.New("it is not in the Start menu")
	}
	folder, err := windows.GetSystemWindowsDirectory()
	if err != nil {
		return err
	}
	command := exec.Command(filepath.Join(folder, explorer), appsFolder+`\`+s.item)
	command.Env = environment
	if err := command.Start(); err != nil {
		return err
	}
	return command.Process.Release()
}
