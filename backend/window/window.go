// Package window runs the Wails program. [Run] opens the window, and the exported methods of
// [Window] are all that its page can call.
package window

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// Window is what the page is bound to.
type Window struct {
	storage string
	ctx     context.Context //nolint:containedctx // Wails gives bound methods no context.
	changed chan struct{}
	page    func() context.Context // For calls into Wails; it waits until the window is up.

	mu         sync.Mutex
	opened     *host.Host
	cancelStep context.CancelFunc // Of the wizard's step in progress.
}

// Run shows the window until the person closes it, which also ends the bridge.
func Run(assets fs.FS, storage string) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // Wails panics when there is no display.
			err = fmt.Errorf("cannot open a window (%v); start it inside your desktop session, or use the deskbridge command", fault)
		}
	}()
	// With some graphics drivers this renderer leaves the window blank, and Stop out of reach.
	if err := os.Setenv("WEBKIT_DISABLE_DMABUF_RENDERER", "1"); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	w := &Window{storage: storage, ctx: ctx, changed: make(chan struct{}, 1)}
	started := make(chan context.Context, 1)
	w.page = sync.OnceValue(func() context.Context { return <-started })
	defer w.close()
	defer cancel()
	return wails.Run(&options.App{
		Title: "Deskbridge", Width: 600, Height: 720, MinWidth: 440, MinHeight: 480,
		AssetServer: &assetserver.Options{Assets: assets},
		Linux:       &linux.Options{ProgramName: consent.OwnApp, WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		OnStartup: func(page context.Context) {
			started <- page
			go w.announceChanges()
		},
		Bind: []any{w},
	})
}

// announceInterval keeps a busy agent from making the page redraw without pause.
const announceInterval = 50 * time.Millisecond

func (w *Window) announceChanges() {
	for {
		select {
		case <-w.changed:
			runtime.EventsEmit(w.page(), "changed")
			time.Sleep(announceInterval)
		case <-w.ctx.Done():
			return
		}
	}
}

func (w *Window) noteChange() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// host opens the storage folder on first use, so that the page can show a failure and try again.
func (w *Window) host() (*host.Host, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var err error
	if w.opened == nil {
		w.opened, err = host.Open(host.Options{Storage: w.storage, Program: "the Deskbridge window", Log: slog.Default(), Changed: w.noteChange})
	}
	return w.opened, err
}

func (w *Window) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.opened != nil {
		if err := w.opened.Close(); err != nil {
			slog.Error("Could not close the storage folder", "cause", err)
		}
	}
}
