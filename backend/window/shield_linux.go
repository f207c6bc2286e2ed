package window

import (
	"fmt"
	"os"
	"sync"
	"time"

	"deskbridge/platform/freedesktop"
	"deskbridge/platform/native"
	"deskbridge/platform/shield"

	"github.com/ebitengine/purego"
)

// offerShield lets Wayland drivers keep agents from this process's windows. Without that, none may be shown.
func offerShield() error {
	if !native.IsWayland() {
		return nil
	}
	// Through XWayland, nothing that we paint or are told would be in step with the compositor. Wails
	// chooses that by itself in a session of no stated type.
	if os.Getenv("GDK_BACKEND") != "" || os.Getenv("XDG_SESSION_TYPE") != "wayland" {
		_ = os.Setenv("GDK_BACKEND", "wayland") // The name is valid.
	}
	bus, err := freedesktop.SessionBus() // It lasts as long as the process.
	if err == nil {
		err = shield.Offer(bus, &gtkShield{veiled: map[uintptr]int64{}})
	}
	if err != nil {
		return fmt.Errorf("a Wayland session needs a session bus, through which agents are kept from this window: %w", err)
	}
	return nil
}

var gdk = sync.OnceValue(func() (g struct {
	display                          func() uintptr
	sync, handle, redraw             func(uintptr)
	seat, pointer, child, clock, ref func(uintptr) uintptr
	unref                            func(uintptr)
	under                            func(device, x, y uintptr) uintptr
	kind, isMapped                   func(uintptr) int32
	frames                           func(clock uintptr) int64
	setOpacity                       func(widget uintptr, opacity float64)
	setHandler                       func(handler, data, free uintptr)
},
) {
	registerGTK(map[string]any{
		"gdk_display_get_default": &g.display, "gdk_display_sync": &g.sync, "gtk_main_do_event": &g.handle, "gtk_widget_queue_draw": &g.redraw,
		"gdk_display_get_default_seat": &g.seat, "gdk_seat_get_pointer": &g.pointer, "gtk_bin_get_child": &g.child,
		"gtk_widget_get_frame_clock": &g.clock, "g_object_ref": &g.ref, "g_object_unref": &g.unref, "gdk_device_get_window_at_position": &g.under,
		"gdk_event_get_event_type": &g.kind, "gtk_widget_get_mapped": &g.isMapped, "gdk_frame_clock_get_frame_counter": &g.frames,
		"gtk_widget_set_opacity": &g.setOpacity, "gdk_event_handler_set": &g.setHandler,
	})
	return g
})

// gtkShield implements shield.Window. Its fields belong to the main thread.
type gtkShield struct {
	filtering bool
	deafUntil time.Time
	ignored   bool

	veiled      map[uintptr]int64 // Each window's count of frames when it was veiled.
	veiledSince time.Time
	veilUntil   time.Time
	holders     int
	undrawn     int // How many windows Veil took for not being drawn.
}

// settled runs do on the main thread, once that has handled all that the compositor has sent so far.
func settled(do func()) {
	for _, step := range []func(){func() { gdk().sync(gdk().display()) }, do} { // Events come before idle work.
		done := make(chan struct{})
		onMainThread(func() {
			defer close(done)
			step()
		})
		<-done
	}
}

func (s *gtkShield) filter(event uintptr) {
	const press, key, dropStart, scroll, touchBegin, touchpadPinch = 4, 8, 26, 31, 37, 42
	kind := gdk().kind(event)
	// Releases pass, so that nothing that the person holds stays down.
	isInput := kind >= press && kind <= press+2 || kind == key || kind == dropStart || kind == scroll || kind >= touchBegin && kind <= touchpadPinch
	if isInput && time.Now().Before(s.deafUntil) {
		s.ignored = true
		return
	}
	gdk().handle(event)
}

func (s *gtkShield) reach() shield.Reach {
	g := gdk()
	r := shield.Reach{Ignored: s.ignored}
	if pointer := g.pointer(g.seat(g.display())); pointer != 0 {
		r.Hovered = g.under(pointer, 0, 0) != 0
	}
	eachWindow(func(window uintptr) { r.Focused = r.Focused || gtk().isActive(window) != 0 })
	return r
}

func (s *gtkShield) Deafen() (r shield.Reach) {
	settled(func() {
		if !s.filtering {
			s.filtering = true
			gdk().setHandler(purego.NewCallback(s.filter), 0, 0)
		}
		s.deafUntil, s.ignored = time.Now().Add(shield.Lapse), false
		r = s.reach()
	})
	return r
}

// stillDeaf covers events that are on their way through the portal. It is shorter than an agent must wait for the person.
const stillDeaf = 500 * time.Millisecond

func (s *gtkShield) Listen() (r shield.Reach) {
	settled(func() { s.deafUntil, r = time.Now().Add(stillDeaf), s.reach() })
	return r
}

// GTK paints a window only once the compositor has drawn its last frame. One that is left waiting for
// drawLimit is minimised, covered or on another workspace.
const drawLimit, drawPoll = 300 * time.Millisecond, 3 * time.Millisecond

// unpainted counts the windows that have not painted since they were veiled.
func (s *gtkShield) unpainted() (count int) {
	for window, frames := range s.veiled {
		if g := gdk(); g.isMapped(window) != 0 && g.frames(g.clock(window)) == frames {
			count++
		}
	}
	return count
}

// veilNew veils the windows that are shown and not veiled yet, and reports whether there were any.
func (s *gtkShield) veilNew() (found bool) {
	g := gdk()
	eachWindow(func(window uintptr) {
		if _, known := s.veiled[window]; !known && g.isMapped(window) != 0 && g.child(window) != 0 {
			s.veiled[g.ref(window)], s.veiledSince, found = g.frames(g.clock(window)), time.Now(), true
			g.setOpacity(g.child(window), 0)
			g.redraw(window)
		}
	})
	return found
}

// stillShown is how long a window under the pointer is left to be read between pictures, however fast an agent asks for them.
const stillShown = time.Second

func (s *gtkShield) Veil() {
	var wait time.Duration
	settled(func() {
		if s.holders == 0 && s.reach().Hovered {
			wait = min(stillShown, time.Until(s.veilUntil.Add(stillShown)))
		}
	})
	time.Sleep(wait)
	settled(func() {
		s.holders, s.veilUntil = s.holders+1, time.Now().Add(shield.Lapse)
		s.veilNew()
	})
	time.AfterFunc(shield.Lapse, s.lift)
	for waiting := true; waiting; {
		settled(func() {
			s.undrawn = s.unpainted()
			waiting = s.undrawn > 0 && time.Since(s.veiledSince) < drawLimit
		})
		if waiting {
			time.Sleep(drawPoll)
		}
	}
	settled(func() {}) // The compositor then has what was painted last.
}

// stillVeiled keeps a window that the person is not using from flickering through a run of pictures.
const stillVeiled = 700 * time.Millisecond

func (s *gtkShield) Unveil() (held bool) {
	linger := stillVeiled
	settled(func() {
		held = s.holders > 0 && s.unpainted() == s.undrawn && !s.veilNew()
		if r := s.reach(); r.Focused || r.Hovered {
			linger = 0
		}
		if s.holders = max(0, s.holders-1); s.holders == 0 {
			s.veilUntil = time.Now().Add(linger)
		}
	})
	time.AfterFunc(linger, s.lift)
	return held
}

// lift shows the windows' contents again, once that is due. A window that is not being drawn keeps
// its veil until it is, which saves waiting for it each time.
func (s *gtkShield) lift() {
	const undrawnPoll = 100 * time.Millisecond
	onMainThread(func() {
		switch g := gdk(); {
		case time.Now().Before(s.veilUntil):
		case s.unpainted() > 0:
			s.veilUntil = time.Now().Add(undrawnPoll)
			time.AfterFunc(undrawnPoll, s.lift)
		default:
			for window := range s.veiled {
				if child := g.child(window); child != 0 {
					g.setOpacity(child, 1)
				}
				g.unref(window)
			}
			clear(s.veiled)
			s.holders, s.undrawn = 0, 0
		}
	})
}
