package macos

import (
	"cmp"
	"context"
	"errors"
	"image"
	"os"
	"slices"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// Values of CGWindowListOption.
const listAll, listShown, listNoDesktop = 0, 1, 16

var (
	errNoWindow = errors.New("the window has closed")
	errNoList   = errors.New("the window server does not answer")
)

// surfaces returns nil only if the window server cannot be asked.
func surfaces(options uint32) []rules.Surface {
	infos := sys.CGWindowListCopyWindowInfo(options|listNoDesktop, 0).Own()
	if infos == 0 {
		return nil
	}
	list, owners := []rules.Surface{}, map[int]rules.Program{}
	for _, info := range infos.Items() {
		pid, box := int(info.At("kCGWindowOwnerPID").Number()), info.At("kCGWindowBounds")
		if _, known := owners[pid]; !known {
			owners[pid] = processOf(pid).Program
		}
		list = append(list, rules.Surface{
			Program: owners[pid], ID: platform.WindowID(info.At("kCGWindowNumber").Number()), Title: info.At("kCGWindowName").Text(),
			Level: int(info.At("kCGWindowLayer").Number()), Alpha: info.At("kCGWindowAlpha").Number(), Shown: info.At("kCGWindowIsOnscreen").Number() != 0,
			Bounds: rules.Rect{X: box.At("X").Number(), Y: box.At("Y").Number(), Width: box.At("Width").Number(), Height: box.At("Height").Number()}.Whole(),
		})
	}
	return list
}

func visibleSurfaces() []rules.Surface { return rules.Visible(surfaces(listShown)) }

func findSurface(id platform.WindowID) (rules.Surface, error) {
	for _, options := range []uint32{listShown, listAll} {
		list := surfaces(options)
		if index := slices.IndexFunc(list, func(s rules.Surface) bool { return s.ID == id }); index >= 0 {
			return list[index], nil
		}
	}
	return rules.Surface{}, errNoWindow
}

func isFront(pid int) bool {
	if pid == os.Getpid() { // It has windows only if it has the main loop that keeps this current.
		return cocoa.Ask[bool](cocoa.Class("NSRunningApplication").Send("currentApplication"), "isActive")
	}
	return application(pid).is("AXFrontmost")
}

// keyWindow returns the window or sheet that has a program's focus.
func keyWindow(app element) element {
	if top := app.follow("AXFocusedUIElement").follow("AXTopLevelUIElement"); top.get("AXRole").Text() == "AXSheet" {
		return top
	}
	return app.follow("AXFocusedWindow")
}

// focus returns the window and the process that keys go to. Either is zero when in doubt.
func focus(shown []rules.Surface) (platform.WindowID, int) {
	pid := os.Getpid()
	if !slices.ContainsFunc(shown, func(s rules.Surface) bool { return s.PID == pid }) || !isFront(pid) {
		pid = rules.KeyProcess(shown, systemWide().follow("AXFocusedApplication").pid(), isFront)
	}
	if pid == os.Getpid() {
		index := slices.IndexFunc(shown, func(s rules.Surface) bool { return s.PID == pid && s.Window().Kind == platform.Normal })
		if index >= 0 {
			return shown[index].ID, pid
		}
	} else if found := rules.SurfacesOf(pid, keyWindow(application(pid)).outline(), shown); len(found) > 0 {
		return found[0].ID, pid
	}
	return 0, pid
}

func (d *desktop) Windows() ([]platform.Window, error) {
	defer cocoa.Pool()()
	displays, err := d.Displays()
	shown := visibleSurfaces()
	if err != nil || shown == nil {
		return nil, cmp.Or(err, errNoList)
	}
	focused, pid := focus(shown)
	d.programs.front.Store(int64(pid))
	return rules.Stack(shown, focused, displays), nil
}

// maxWindows bounds how many of one program's windows are asked about.
const maxWindows = 100

// HiddenWindows lists minimised windows and those of hidden apps. Accessibility does not list a
// window on another Space, and the window server does not tell one from a closed window.
func (*desktop) HiddenWindows() ([]platform.Window, error) {
	defer cocoa.Pool()()
	all := surfaces(listAll)
	if all == nil {
		return nil, errNoList
	}
	var (
		candidates = rules.MayBeHidden(all)
		asked      = map[int]bool{}
		confirmed  sync.Map
		asking     sync.WaitGroup
	)
	for _, s := range candidates {
		if asked[s.PID] {
			continue
		}
		asked[s.PID] = true
		asking.Go(func() { // Side by side, so that programs that hang cost one wait between them.
			defer cocoa.Pool()()
			windows, _ := windowsOf(application(s.PID), true)
			for _, window := range windows {
				for _, found := range rules.SurfacesOf(s.PID, window.outline(), candidates) {
					if _, taken := confirmed.LoadOrStore(found.ID, true); !taken {
						break
					}
				}
			}
		})
	}
	asking.Wait()
	var hidden []platform.Window
	for _, s := range slices.Backward(candidates) {
		if _, found := confirmed.Load(s.ID); found {
			hidden = append(hidden, s.Window())
		}
	}
	return hidden, nil
}

// windowsOf returns a program's hidden windows, or else its shown ones.
func windowsOf(app element, hidden bool) ([]element, axError) {
	windows, status := app.list("AXWindows", maxWindows)
	allHidden := len(windows) > 0 && app.is("AXHidden")
	return slices.DeleteFunc(windows, func(w element) bool { return hidden != (allHidden || w.is("AXMinimized")) }), status
}

func (*desktop) KeyboardTaken() (bool, error) {
	defer cocoa.Pool()()
	shown := visibleSurfaces()
	if shown == nil {
		return true, errNoList
	}
	return secureInput() || rules.TakesAllKeys(shown), nil
}

func (*desktop) WindowAt(point image.Point) (platform.WindowID, error) {
	defer cocoa.Pool()()
	shown := visibleSurfaces()
	if shown == nil {
		return 0, errNoList
	}
	return rules.Hit(shown, point, func() int { return systemWide().at(point).pid() })
}

// Hold cannot freeze anything: no public call does. A window can still move between fn's checks and its events.
func (*desktop) Hold(fn func() error) error { return fn() }

// drainGap lets events that the window server has taken reach their program.
const drainGap = 4 * time.Millisecond

// Drain has nothing better to go by than answers from the program's main thread, which also
// handles its input. The first may overtake that input, so it waits for two.
func (*desktop) Drain(ctx context.Context, window platform.WindowID) error {
	defer cocoa.Pool()()
	if window == 0 {
		return nil
	}
	s, _ := findSurface(window) // If it has closed, there is no program to wait for.
	app := application(s.PID)
	for answers := 0; answers < 2 && app != 0; {
		if err := pause(ctx, drainGap); err != nil {
			return err
		}
		if _, status := app.copy("AXFrontmost"); status != axNoAnswer || !running(s.PID) {
			answers++
		}
	}
	return nil
}
