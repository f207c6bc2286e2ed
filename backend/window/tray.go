//go:build !darwin || cgo

package window

import (
	"runtime"
	"sync"

	"fyne.io/systray"
)

// tray is the icon with its menu. Nothing in it widens access, since any program can operate it.
type tray struct {
	mu           sync.Mutex
	status, stop *systray.MenuItem // Nil until it is up.
	shown        Headline
	wanted       Headline
}

func (t *tray) open(actions trayActions) {
	ready := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if runtime.GOOS == "linux" { // Elsewhere it would be shown beside the icon.
			systray.SetTitle(title)
		}
		systray.SetIcon(trayIcon(Idle))
		t.status = systray.AddMenuItem(title, "")
		t.status.Disable()
		systray.AddSeparator()
		t.stop = addItem("Stop", actions.stop)
		addItem("Open Deskbridge", actions.show)
		systray.AddSeparator()
		addItem("Quit Deskbridge", actions.quit)
		t.draw()
	}
	if runtime.GOOS == "darwin" {
		start, _ := systray.RunWithExternalLoop(ready, nil)
		onMainThread(start)
		return
	}
	go func() {
		runtime.LockOSThread() // On Windows, its messages go to the thread that made it.
		systray.Run(ready, nil)
	}()
}

func addItem(label string, chosen func()) *systray.MenuItem {
	item := systray.AddMenuItem(label, "")
	go func() {
		for range item.ClickedCh {
			chosen()
		}
	}()
	return item
}

func (t *tray) follow(headline Headline) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = Headline{Tone: headline.Tone, Title: headline.Title, CanStop: headline.CanStop}
	t.draw()
}

func (t *tray) draw() {
	if t.status == nil || t.wanted == t.shown {
		return
	}
	t.shown = t.wanted
	systray.SetIcon(trayIcon(t.shown.Tone))
	systray.SetTooltip(title + ": " + t.shown.Title)
	t.status.SetTitle(t.shown.Title)
	if t.shown.CanStop {
		t.stop.Enable()
	} else {
		t.stop.Disable()
	}
}

// close takes the icon away, which the other systems do by themselves when the program ends.
func (t *tray) close() {
	if runtime.GOOS == "windows" {
		systray.Quit()
	}
}
