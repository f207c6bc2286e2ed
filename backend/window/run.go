package window

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/settings"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/windows"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

const title = "Deskbridge"

// appIcon is made from frontend/src/icon.svg by build/task pictures.
//
//go:embed icon.png
var appIcon []byte

// Options say how the app starts.
type Options struct {
	Storage string
	// Background starts the bridge at once, and keeps the window in the tray.
	Background bool
}

// wailsFrame is the real window.
type wailsFrame struct {
	page     func() context.Context // For calls into Wails; it waits until the window is up.
	quitting atomic.Bool
	presence
	tray tray
}

// Run shows the window until the person quits, which also ends the bridge.
func Run(assets fs.FS, start Options) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // Wails panics when there is no display.
			err = fmt.Errorf("cannot open a window (%v); start it inside your desktop session, or use the deskbridge command", fault)
		}
	}()
	// With some graphics drivers this renderer leaves the window blank, and Stop out of reach.
	if err := os.Setenv("WEBKIT_DISABLE_DMABUF_RENDERER", "1"); err != nil {
		return err
	}
	if err := offerShield(); err != nil {
		return err
	}
	started := make(chan context.Context, 1)
	f := &wailsFrame{page: sync.OnceValue(func() context.Context { return <-started })}
	w, end := New(start.Storage, f)
	defer end()
	storage, _ := settings.Locate(start.Storage) // The page shows a failure.
	return wails.Run(&options.App{
		Title: title, Width: 620, Height: 720, MinWidth: 440, MinHeight: 480, StartHidden: start.Background,
		AssetServer: &assetserver.Options{Assets: assets},
		Linux:       &linux.Options{ProgramName: consent.OwnApp, Icon: appIcon, WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Windows:     &windows.Options{WindowClassName: consent.OwnApp},
		// Starting the app again brings up the window that is in the tray.
		SingleInstanceLock: &options.SingleInstanceLock{
			UniqueId: fmt.Sprintf("deskbridge-%.8x", sha256.Sum256([]byte(storage))), OnSecondInstanceLaunch: func(options.SecondInstanceData) { f.show() },
		},
		OnStartup: func(page context.Context) {
			started <- page
			go f.begin(w, start.Background)
		},
		OnBeforeClose: func(context.Context) (prevent bool) { return !f.quitting.Load() && f.hideInTray() },
		OnShutdown:    func(context.Context) { f.tray.close() },
		Bind:          []any{w},
	})
}

const quitRepeat = 2 * time.Second

func (f *wailsFrame) begin(w *Window, background bool) {
	// Wails takes these as a click on the close button, which may only hide the window.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	reviveWebView()
	f.prepareNotifications()
	f.tray.open(trayActions{show: f.show, quit: f.Quit, stop: func() { _ = w.Stop() }}) // With no bridge there is nothing to stop.
	if background {
		f.noteHidden()
		if err := w.Start(); err != nil {
			w.noteStartFailure(err)
			f.show()
		}
	}
	w.noteChange()
	for <-signals; ; time.Sleep(quitRepeat) { // GTK drops a request that comes before its loop runs.
		f.Quit()
	}
}

func (f *wailsFrame) Announce() { runtime.EventsEmit(f.page(), "changed") }

func (f *wailsFrame) Follow(status Status) {
	f.tray.follow(status.Headline)
	f.attend(status.Host)
}

func (f *wailsFrame) PickFolder(title string) (string, error) {
	return runtime.OpenDirectoryDialog(f.page(), runtime.OpenDialogOptions{Title: title})
}

func (f *wailsFrame) PickFile(title string) (string, error) {
	return runtime.OpenFileDialog(f.page(), runtime.OpenDialogOptions{Title: title, ShowHiddenFiles: true})
}

func (f *wailsFrame) PickNewFile(title, name string) (string, error) {
	return runtime.SaveFileDialog(f.page(), runtime.SaveDialogOptions{Title: title, DefaultFilename: name})
}

func (f *wailsFrame) Quit() {
	f.quitting.Store(true)
	runtime.Quit(f.page())
}
