//go:build linux

package wayland

import (
	"context"
	"sync"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/wayland/wire"

	"github.com/godbus/dbus/v5"
)

// askMutter returns a person.lastInput for GNOME, or nil elsewhere.
func askMutter(bus *dbus.Conn) func() (time.Time, error) {
	const monitor, answerLimit = "org.gnome.Mutter.IdleMonitor", 10 * time.Second
	lastInput := func() (time.Time, error) {
		ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
		defer cancel()
		var milliseconds uint64
		asked := time.Now()
		err := bus.Object(monitor, "/org/gnome/Mutter/IdleMonitor/Core").CallWithContext(ctx, monitor+".GetIdletime", dbus.FlagNoAutoStart).Store(&milliseconds)
		return asked.Add(-time.Duration(milliseconds) * time.Millisecond), err
	}
	if _, err := lastInput(); err != nil {
		return nil
	}
	return lastInput
}

// idling follows a timer of the compositor's that runs out a millisecond after any input.
type idling struct {
	conn     *wire.Conn
	newTimer func(wire.Handler) wire.Object
	started  sync.Once

	mu       sync.Mutex
	last     time.Time
	restless time.Time // Since when no new timer has run out.
}

// watchIdling returns a person.lastInput, or nil if the compositor has no idle timers.
func watchIdling(d *Desktop) func() (time.Time, error) {
	const getTimer, getNotification, getInputNotification, timeout = 0, 1, 2, 1
	i := &idling{conn: d.conn}
	if offers := d.conn.Globals("ext_idle_notifier_v1"); len(offers) > 0 {
		notifier, request := d.conn.Bind(offers[0], 2, nil), getNotification
		if offers[0].Version >= 2 { // No program can hold this one up.
			request = getInputNotification
		}
		i.newTimer = func(handler wire.Handler) wire.Object { return notifier.Send(request, handler, timeout, d.seat) }
	} else if manager := d.bind(1, "org_kde_kwin_idle"); manager.ID != 0 {
		i.newTimer = func(handler wire.Handler) wire.Object { return manager.Send(getTimer, handler, d.seat, timeout) }
	} else {
		return nil
	}
	return i.lastInput
}

const errKeptAwake platform.Refusal = "A program keeps the screen awake, as a video does, and this desktop then hides the person's input. " +
	"The pointer and keyboard are not used until that ends."

// A timer gets timerLimit to run out. No hand keeps one from that for restlessLimit.
const timerLimit, restlessLimit = 20 * time.Millisecond, time.Second

// lastInput sets a new timer too: while a program keeps the screen awake, the old one just stays silent.
func (i *idling) lastInput() (time.Time, error) {
	const destroy, resumed = 0, 1
	i.started.Do(func() {
		i.newTimer(func(e *wire.Event) {
			i.mu.Lock()
			defer i.mu.Unlock()
			if e.Opcode == resumed {
				i.last = time.Now()
			}
		})
	})
	ranOut := make(chan struct{}, 1)
	probe := i.newTimer(func(*wire.Event) { signal(ranOut) })
	defer probe.Send(destroy)
	err := i.conn.Sync()
	select {
	case <-ranOut:
		signal(ranOut)
	case <-time.After(timerLimit):
		_ = i.conn.Sync() // A busy compositor may answer one before it looks at its timers.
	}
	if err == nil {
		err = i.conn.Sync()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case len(ranOut) > 0:
		i.restless = time.Time{}
	case i.restless.IsZero():
		i.restless, i.last = time.Now(), time.Now()
	case time.Since(i.restless) < restlessLimit:
		i.last = time.Now()
	case err == nil:
		err = errKeptAwake
	}
	return i.last, err
}
