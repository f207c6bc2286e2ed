//go:build linux

package wayland

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"deskbridge/platform"
)

// person tells the person's input from ours. A compositor tells only when input last happened, and
// counts ours too. So whatever happens while we send, or for the length of the echo after, is taken
// for ours, and everything else is the person's.
type person struct {
	listener atomic.Pointer[func(platform.PersonEvent)]
	// lastInput returns a moment at or just before the last input. It returns errKeptAwake if it cannot tell.
	lastInput func() (time.Time, error)
	// echo is how long our events can take to reach the compositor once they are flushed.
	echo time.Duration

	mu        sync.Mutex
	accounted time.Time     // Input until then has been put down to someone.
	sending   time.Time     // Since when we have sent with no gap in which the person could be heard.
	echoing   chan struct{} // Closed when the echo has ended; nil if there is none.
	blind     error
}

func (p *person) prepare(d *Desktop) error {
	if p.lastInput = watchIdling(d); p.lastInput == nil {
		p.lastInput = askMutter(d.bus)
	}
	if p.lastInput == nil {
		return errors.New("the compositor does not tell when the person uses the pointer or keyboard")
	}
	return nil
}

func (p *person) report(event platform.PersonEvent) {
	if listener := p.listener.Load(); listener != nil {
		if event.Time.IsZero() {
			event.Time = time.Now()
		}
		(*listener)(event)
	}
}

// WatchPerson implements [platform.Input]. Most input is reported only by SyncPerson.
func (d *Desktop) WatchPerson(fn func(platform.PersonEvent)) error {
	d.person.listener.Store(&fn)
	return errors.Join(d.access.watchPerson(), d.SyncPerson())
}

// clockGrain is how far two readings of one moment can differ, since compositors count in milliseconds.
const clockGrain = 2 * time.Millisecond

// SyncPerson implements [platform.Input].
func (d *Desktop) SyncPerson() error {
	p := &d.person
	p.mu.Lock()
	defer p.mu.Unlock()
	last, err := p.lastInput()
	if p.blind = nil; errors.Is(err, errKeptAwake) { // Observing goes on.
		p.blind, err = err, nil
	}
	if err == nil && p.echoing == nil && last.After(p.accounted) {
		p.accounted = last.Add(clockGrain)
		p.report(platform.PersonEvent{Time: last})
	}
	return err
}

// own calls send, and puts what it causes down to us.
func (p *person) own(send func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.echoing == nil && time.Since(p.accounted) >= listeningGap {
		p.sending = time.Now()
	}
	err := send()
	if p.echo == 0 {
		p.accounted, _ = p.lastInput() // A failure shows in the next SyncPerson.
	} else {
		p.echoing = make(chan struct{})
		go p.outlast(p.echoing)
	}
	return err
}

// outlast ends an echo, unless more has been sent meanwhile. It goes by the compositor's answers as
// well as the clock, since one that is busy painting takes our events late.
func (p *person) outlast(echoing chan struct{}) {
	defer close(echoing)
	for range 2 {
		_, _ = p.lastInput() // As in own.
		time.Sleep(p.echo / 2)
	}
	_, _ = p.lastInput()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.echoing == echoing {
		p.echoing, p.accounted = nil, time.Now()
	}
}

// checkHeard refuses if, at the last SyncPerson, the person could not have been noticed.
func (p *person) checkHeard() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.blind
}

// With an echo, the person's keys go unheard for as long as we send. So after each longestBurst we
// keep still for listeningGap, which is longer than a typist takes from one event to the next.
const longestBurst, listeningGap = 500 * time.Millisecond, 150 * time.Millisecond

// listen keeps still, if that is due.
func (p *person) listen(ctx context.Context) {
	p.mu.Lock()
	echoing, due := p.echoing, time.Since(p.sending) >= longestBurst
	p.mu.Unlock()
	if echoing == nil || !due {
		return
	}
	select {
	case <-echoing:
		sleep(ctx, listeningGap)
	case <-ctx.Done():
	}
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
