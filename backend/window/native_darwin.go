package window

import (
	"sync"

	"github.com/ebitengine/purego/objc"
)

// trayExists is always true: the menu bar takes status items.
func trayExists() bool { return true }

func send(receiver objc.ID, selector string, arguments ...any) objc.ID {
	return receiver.Send(objc.RegisterName(selector), arguments...)
}

var (
	mainThreadWork = make(chan func(), 16)
	doNext         = sync.OnceValue(func() objc.Block { return objc.NewBlock(func(objc.Block) { (<-mainThreadWork)() }) })
)

func onMainThread(do func()) {
	mainThreadWork <- do
	send(send(objc.ID(objc.GetClass("NSOperationQueue")), "mainQueue"), "addOperationWithBlock:", doNext())
}

func withWindow(do func(app, window objc.ID)) {
	onMainThread(func() {
		app := send(objc.ID(objc.GetClass("NSApplication")), "sharedApplication")
		windows := send(app, "windows")
		for i := range uintptr(send(windows, "count")) {
			if window := send(windows, "objectAtIndex:", i); objc.Send[bool](window, objc.RegisterName("isKindOfClass:"), objc.GetClass("WailsWindow")) {
				do(app, window)
			}
		}
	})
}

// raiseQuietly puts the window above all others, on every Space, and does not activate the app.
func raiseQuietly() (lower func()) {
	const (
		normalLevel, floatingLevel         = 0, 3
		allSpaces, overFullScreenApps uint = 1 << 0, 1 << 8
	)
	var behaviour objc.ID // Used on the main thread.
	withWindow(func(app, window objc.ID) {
		behaviour = send(window, "collectionBehavior")
		send(app, "unhideWithoutActivation")
		if objc.Send[bool](window, objc.RegisterName("isMiniaturized")) {
			send(window, "deminiaturize:", objc.ID(0))
		}
		send(window, "setCollectionBehavior:", allSpaces|overFullScreenApps)
		send(window, "setLevel:", floatingLevel)
		send(window, "orderFrontRegardless")
	})
	return func() {
		withWindow(func(_, window objc.ID) {
			send(window, "setLevel:", normalLevel)
			send(window, "setCollectionBehavior:", behaviour)
		})
	}
}
