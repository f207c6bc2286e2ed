package pad

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// gtk is GTK 3, whose functions here take and return only pointers and integers.
type gtk uintptr

func (g gtk) call(name string, arguments ...any) uintptr {
	function, err := purego.Dlsym(uintptr(g), name)
	if err != nil {
		panic(err)
	}
	var (
		words  []uintptr
		pinner runtime.Pinner
	)
	defer pinner.Unpin()
	for _, argument := range arguments {
		if text, ok := argument.(string); ok {
			argument = unsafe.Pointer(&append([]byte(text), 0)[0])
		}
		switch argument := argument.(type) {
		case int:
			words = append(words, uintptr(argument))
		case uintptr:
			words = append(words, argument)
		case unsafe.Pointer:
			pinner.Pin(argument)
			words = append(words, uintptr(argument))
		}
	}
	result, _, _ := purego.SyscallN(function, words...)
	return result
}

// text copies a C string.
func (g gtk) text(address uintptr) string {
	copied := make([]byte, g.call("strlen", address)+1)
	g.call("strcpy", unsafe.Pointer(&copied[0]), address)
	return string(copied[:len(copied)-1])
}

// callback returns a handler that lets the event go on, or a task that runs once.
func callback(do func()) uintptr { return purego.NewCallback(func() uintptr { do(); return 0 }) }

func (g gtk) on(object uintptr, signal string, do func()) {
	g.call("g_signal_connect_data", object, signal, callback(do), 0, 0, 0)
}

func show(o Options) error {
	runtime.LockOSThread()
	library, err := purego.Dlopen("libgtk-3.so.0", purego.RTLD_NOW)
	if err != nil {
		return fmt.Errorf("the test window needs GTK 3: %w", err)
	}
	g := gtk(library)
	if g.call("g_set_prgname", o.Class); int32(g.call("gtk_init_check", 0, 0)) == 0 {
		return errors.New("the test window cannot open the display")
	}
	g.call("gdk_set_program_class", o.Class)
	for _, setting := range []string{"gtk-cursor-blink", "gtk-enable-animations"} {
		g.call("gtk_settings_set_long_property", g.call("gtk_settings_get_default"), setting, 0, "pad")
	}
	window := g.call("gtk_window_new", 0)
	g.call("gtk_window_set_title", window, o.Class)
	var origin image.Point // Wayland tells a window only its own coordinates.
	if screen := g.call("gdk_screen_get_default"); o.Area.Empty() {
		origin = o.Area.Min
		g.call("gtk_window_fullscreen_on_monitor", window, screen, g.call("gdk_screen_get_monitor_at_point", screen, origin.X, origin.Y))
	} else {
		g.call("gtk_window_move", window, o.Area.Min.X, o.Area.Min.Y)
		g.call("gtk_window_set_default_size", window, o.Area.Dx(), o.Area.Dy())
	}
	if o.Colour != "" {
		const byTheUser = 800
		style := g.call("gtk_css_provider_new")
		g.call("gtk_css_provider_load_from_data", style, "window { background: "+o.Colour+"; }", -1, 0)
		g.call("gtk_style_context_add_provider", g.call("gtk_widget_get_style_context", window), style, byTheUser)
	} else {
		g.fill(window)
	}
	g.on(window, "destroy", func() { g.call("gtk_main_quit") })
	g.call("gdk_event_handler_set", purego.NewCallback(func(event uintptr) { g.watch(event, origin) }), 0, 0)
	g.call("gtk_widget_show_all", window)
	g.call("gtk_main")
	return nil
}

func (g gtk) fill(window uintptr) {
	const vertical, wrapAnywhere = 1, 1
	box, scrolled := g.call("gtk_box_new", vertical, 0), g.call("gtk_scrolled_window_new", 0, 0)
	title, password, save, body := g.call("gtk_entry_new"), g.call("gtk_entry_new"), g.call("gtk_button_new_with_label", "Save"), g.call("gtk_text_view_new")
	for name, widget := range map[string]uintptr{"Title": title, "Password": password, "Body": body} {
		g.call("atk_object_set_name", g.call("gtk_widget_get_accessible", widget), name)
	}
	g.call("gtk_entry_set_visibility", password, 0)
	g.call("gtk_entry_set_text", password, Secret)
	g.call("gtk_text_view_set_wrap_mode", body, wrapAnywhere)
	g.call("gtk_text_view_set_monospace", body, 1)
	g.on(title, "changed", func() { reportText("title", g.text(g.call("gtk_entry_get_text", title))) })
	g.on(save, "clicked", func() { reportEvent("save") })
	g.follow(body)
	for _, pair := range [][2]uintptr{{scrolled, body}, {box, title}, {box, password}, {box, save}, {window, box}} {
		g.call("gtk_container_add", pair[0], pair[1])
	}
	g.call("gtk_box_pack_start", box, scrolled, 1, 1, 0)
	g.call("gtk_widget_grab_focus", body)
	const textWindow, after = 2, 1
	g.call("g_signal_connect_data", body, "realize", callback(func() { // Otherwise the last move is held back until something is painted.
		g.call("gdk_window_set_event_compression", g.call("gtk_text_view_get_window", body, textWindow), 0)
	}), 0, 0, after)
}

// GTK lays a paragraph out again on every key, so typed text is broken into short ones.
const paragraphLength, paragraphBreak = 100, "\u2029"

func (g gtk) follow(view uintptr) {
	const beforeRedrawing = 100
	var (
		buffer     = g.call("gtk_text_view_get_buffer", view)
		start, end = unsafe.Pointer(new([16]uint64)), unsafe.Pointer(new([16]uint64)) // Room for a GtkTextIter each.
		unreported bool
	)
	report := callback(func() {
		g.call("gtk_text_buffer_get_bounds", buffer, start, end)
		text := g.call("gtk_text_buffer_get_text", buffer, start, end, 1)
		reportText("body", strings.ReplaceAll(g.text(text), paragraphBreak, ""))
		g.call("g_free", text)
		unreported = false
	})
	g.on(buffer, "changed", func() {
		if !unreported {
			g.call("g_idle_add_full", beforeRedrawing, report, 0, 0)
		}
		unreported = true
	})
	g.on(view, "key-release-event", func() {
		g.call("gtk_text_buffer_get_iter_at_mark", buffer, start, g.call("gtk_text_buffer_get_insert", buffer))
		if int32(g.call("gtk_text_iter_get_line_offset", start)) >= paragraphLength {
			g.call("gtk_text_buffer_insert_at_cursor", buffer, paragraphBreak, -1)
		}
	})
}

func wayOf(dx, dy float64) string {
	switch {
	case dy < 0:
		return "up"
	case dy > 0:
		return "down"
	case dx < 0:
		return "left"
	case dx > 0:
		return "right"
	}
	return "nowhere"
}

func (g gtk) watch(event uintptr, origin image.Point) {
	const (
		motion, press, double, release, key, enter, scroll = 3, 4, 5, 7, 8, 10, 31
		shiftMask, controlMask                             = 1, 4
	)
	number := func(getter string) int {
		var value uint32
		g.call(getter, event, unsafe.Pointer(&value))
		return int(value)
	}
	at := func() image.Point {
		var x, y float64
		g.call("gdk_event_get_root_coords", event, unsafe.Pointer(&x), unsafe.Pointer(&y))
		return origin.Add(image.Pt(int(x), int(y)))
	}
	switch kind := int32(g.call("gdk_event_get_event_type", event)); kind {
	case motion, enter:
		reportText("hover", at().String())
	case press, release:
		reportButton(map[int32]string{press: "press", release: "release"}[kind], number("gdk_event_get_button"), at())
	case double:
		reportEvent("double")
	case scroll:
		var (
			direction uint32
			dx, dy    float64
		)
		// On Wayland each step comes as a distance, and again as a made-up step, in which GTK swaps left and right.
		if int32(g.call("gdk_event_get_scroll_deltas", event, unsafe.Pointer(&dx), unsafe.Pointer(&dy))) != 0 {
			reportEvent("scroll " + wayOf(dx, dy))
		} else if int32(g.call("gdk_event_get_pointer_emulated", event)) == 0 {
			g.call("gdk_event_get_scroll_direction", event, unsafe.Pointer(&direction))
			reportEvent("scroll " + []string{"up", "down", "left", "right"}[direction])
		}
	case key:
		if symbol, state := number("gdk_event_get_keyval"), number("gdk_event_get_state"); symbol < 0xffe1 || symbol > 0xffee { // No modifier.
			reportKey(state&controlMask != 0, state&shiftMask != 0, g.text(g.call("gdk_keyval_name", symbol)))
		}
	}
	g.call("gtk_main_do_event", event)
}
