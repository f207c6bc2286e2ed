package window

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"deskbridge/platform/freedesktop"
	"deskbridge/platform/native"

	"github.com/ebitengine/purego"
)

// trayExists reports whether some panel shows status icons. Stock GNOME has none.
func trayExists() bool {
	const watcher = "org.kde.StatusNotifierWatcher"
	bus, err := freedesktop.SessionBus()
	if err != nil {
		return false
	}
	defer bus.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var shown bool
	return bus.Object(watcher, "/StatusNotifierWatcher").
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, watcher, "IsStatusNotifierHostRegistered").Store(&shown) == nil && shown
}

// gtk has the calls that Wails does not offer. Its library is the one that is loaded already.
var gtk = sync.OnceValue(func() (g struct {
	idleAdd                                     func(callback, data uintptr) uint32
	toplevels                                   func() uintptr
	item                                        func(list uintptr, index uint32) uintptr
	free, show, hide, iconify, deiconify        func(uintptr)
	stick, unstick                              func(uintptr)
	title                                       func(uintptr) string
	surface                                     func(uintptr) uintptr
	state, isActive                             func(uintptr) int32
	setFocusOnMap, setKeepAbove, setUrgencyHint func(uintptr, int32)
},
) {
	registerGTK(map[string]any{
		"g_idle_add": &g.idleAdd, "gtk_window_list_toplevels": &g.toplevels, "g_list_nth_data": &g.item, "g_list_free": &g.free,
		"gtk_widget_show": &g.show, "gtk_widget_hide": &g.hide, "gtk_window_iconify": &g.iconify, "gtk_window_deiconify": &g.deiconify,
		"gtk_window_stick": &g.stick, "gtk_window_unstick": &g.unstick, "gtk_window_get_title": &g.title, "gtk_widget_get_window": &g.surface,
		"gdk_window_get_state": &g.state, "gtk_window_is_active": &g.isActive, "gtk_window_set_focus_on_map": &g.setFocusOnMap,
		"gtk_window_set_keep_above": &g.setKeepAbove, "gtk_window_set_urgency_hint": &g.setUrgencyHint,
	})
	return g
})

func registerGTK(functions map[string]any) {
	library, err := purego.Dlopen("libgtk-3.so.0", purego.RTLD_NOW)
	if err != nil {
		slog.Error("Cards will not be raised", "cause", err)
		return
	}
	for name, function := range functions {
		purego.RegisterLibFunc(function, library, name)
	}
}

var (
	mainThreadWork = make(chan func(), 16)
	doNext         = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(uintptr) int32 {
			(<-mainThreadWork)()
			return 0 // Once only.
		})
	})
)

func onMainThread(do func()) {
	if g := gtk(); g.idleAdd != nil {
		mainThreadWork <- do
		g.idleAdd(doNext(), 0)
	}
}

// eachWindow goes through all of this process's, menus and dialogs included. Call it on the main thread.
func eachWindow(do func(window uintptr)) {
	g := gtk()
	list := g.toplevels()
	defer g.free(list)
	for i := uint32(0); g.item(list, i) != 0; i++ {
		do(g.item(list, i))
	}
}

func withWindow(do func(window uintptr)) {
	onMainThread(func() {
		eachWindow(func(window uintptr) {
			if gtk().title(window) == title {
				do(window)
			}
		})
	})
}

// raiseQuietly puts the window above all others, on every workspace, and leaves the focus where it is.
// Wayland has no such thing, and a window that appears there takes the focus. So the notification and the tray must do.
func raiseQuietly() (lower func()) {
	if native.IsWayland() {
		return func() {}
	}
	const iconified = 1 << 1
	var (
		g            = gtk()
		wasMinimised bool // Used on the main thread.
	)
	withWindow(func(window uintptr) {
		g.setFocusOnMap(window, 0)
		// A window manager focuses a window that is restored, and not one that is new.
		if wasMinimised = g.state(g.surface(window))&iconified != 0; wasMinimised {
			g.hide(window)
			g.deiconify(window)
		}
		g.show(window) // First, since a window manager clears the state of a window that was hidden.
		g.setKeepAbove(window, 1)
		g.stick(window)
		g.setUrgencyHint(window, 1-g.isActive(window))
	})
	return func() {
		withWindow(func(window uintptr) {
			g.setUrgencyHint(window, 0)
			g.unstick(window)
			g.setKeepAbove(window, 0)
			if g.setFocusOnMap(window, 1); wasMinimised {
				g.iconify(window)
			}
		})
	}
}
