package window

import (
	"log/slog"
	"time"

	"github.com/ebitengine/purego"
)

// revivalPause keeps a page that dies as it loads from taking a whole processor.
const revivalPause = 500 * time.Millisecond

// reviveWebView loads the page again whenever the process that draws it has died. WebKitGTK would
// leave the window blank, with neither a card nor Stop in it.
func reviveWebView() {
	library, err := purego.Dlopen("libwebkit2gtk-4.1.so.0", purego.RTLD_NOW)
	if err != nil {
		slog.Warn("The page will not come back if it crashes", "cause", err)
		return
	}
	var (
		viewType func() uintptr
		signal   func(name string, of uintptr) uint32
		addHook  func(signal, detail uint32, hook, data, free uintptr) uint64
		object   func(value uintptr) uintptr
		keep     func(object uintptr)
		reload   func(view uintptr)
	)
	for name, function := range map[string]any{
		"webkit_web_view_get_type": &viewType, "g_signal_lookup": &signal, "g_signal_add_emission_hook": &addHook,
		"g_value_get_object": &object, "g_object_ref": &keep, "webkit_web_view_reload": &reload,
	} {
		purego.RegisterLibFunc(function, library, name)
	}
	died := purego.NewCallback(func(_, _, arguments, _ uintptr) int32 {
		slog.Warn("The window's page crashed, and is loaded again")
		view := object(arguments)
		keep(view) // The window may close during the pause.
		time.AfterFunc(revivalPause, func() { onMainThread(func() { reload(view) }) })
		return 1 // The hook stays.
	})
	onMainThread(func() { addHook(signal("web-process-terminated", viewType()), 0, died, 0, 0) })
}
