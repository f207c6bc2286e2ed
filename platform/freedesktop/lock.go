//go:build linux

package freedesktop

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

// ScreenLock follows what logind and the desktop's screen saver say about the lock. A desktop may
// have either, both or neither.
type ScreenLock struct {
	buses  []*dbus.Conn
	locked func()

	mu      sync.Mutex
	sources map[string]bool // Whether each says locked.
}

// askLimit bounds the first question to each source.
const askLimit = 500 * time.Millisecond

// WatchLock calls locked each time the screen locks, until Close.
func WatchLock(locked func()) *ScreenLock {
	l := &ScreenLock{locked: locked, sources: map[string]bool{}}
	ctx, cancel := context.WithTimeout(context.Background(), askLimit)
	defer cancel()
	if bus, err := SessionBus(); err == nil {
		l.followScreenSavers(ctx, bus)
	}
	if bus, err := dbus.ConnectSystemBus(); err == nil {
		l.followLogind(ctx, bus)
	}
	return l
}

// SessionBus connects to the session's bus, and never starts one.
func SessionBus() (*dbus.Conn, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, err
	}
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	if err != nil {
		_ = bus.Close()
		return nil, err
	}
	return bus, nil
}

func (l *ScreenLock) listen(bus *dbus.Conn, handle func(*dbus.Signal), match ...dbus.MatchOption) {
	l.buses = append(l.buses, bus)
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	_ = bus.AddMatchSignal(match...) // A bus that refuses has nothing to tell us.
	go func() {
		for signal := range signals {
			handle(signal)
		}
	}()
}

func (l *ScreenLock) followScreenSavers(ctx context.Context, bus *dbus.Conn) {
	l.listen(bus, func(signal *dbus.Signal) {
		var active bool
		if name, ok := strings.CutSuffix(signal.Name, ".ScreenSaver.ActiveChanged"); ok && dbus.Store(signal.Body, &active) == nil {
			l.set(name, active)
		}
	}, dbus.WithMatchMember("ActiveChanged"))
	for _, desktop := range []string{"org.freedesktop", "org.gnome", "org.cinnamon", "org.mate", "org.xfce"} {
		var active bool
		name := desktop + ".ScreenSaver"
		saver := bus.Object(name, dbus.ObjectPath("/"+strings.ReplaceAll(name, ".", "/")))
		if saver.CallWithContext(ctx, name+".GetActive", dbus.FlagNoAutoStart).Store(&active) == nil && active {
			l.set(desktop, true)
		}
	}
}

func (l *ScreenLock) followLogind(ctx context.Context, bus *dbus.Conn) {
	const logind, session = "org.freedesktop.login1", "org.freedesktop.login1.Session"
	var path dbus.ObjectPath
	if bus.Object(logind, "/org/freedesktop/login1").CallWithContext(ctx, logind+".Manager.GetSession", dbus.FlagNoAutoStart, "auto").Store(&path) != nil {
		_ = bus.Close()
		return
	}
	note := func(properties map[string]dbus.Variant) {
		if hint, ok := properties["LockedHint"].Value().(bool); ok {
			l.set(logind, hint)
		}
	}
	l.listen(bus, func(signal *dbus.Signal) {
		if signal.Name == session+".Lock" { // A request, which not every locker follows with the hint.
			l.locked()
		} else if len(signal.Body) > 1 {
			changed, _ := signal.Body[1].(map[string]dbus.Variant)
			note(changed)
		}
	}, dbus.WithMatchSender(logind), dbus.WithMatchObjectPath(path))
	var properties map[string]dbus.Variant
	if bus.Object(logind, path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.GetAll", 0, session).Store(&properties) == nil {
		note(properties)
	}
}

func (l *ScreenLock) set(source string, locked bool) {
	l.mu.Lock()
	if delete(l.sources, source); locked {
		l.sources[source] = true
	}
	l.mu.Unlock()
	if locked {
		l.locked()
	}
}

// Locked reports whether any source says that the screen is locked.
func (l *ScreenLock) Locked() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.sources) > 0
}

// Close ends the watch.
func (l *ScreenLock) Close() {
	for _, bus := range l.buses {
		_ = bus.Close()
	}
}
