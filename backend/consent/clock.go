package consent

import "time"

// Instant is a reading of both clocks. Neither is enough alone: the wall clock can be set back,
// and the monotonic one stands still while the computer sleeps.
type Instant struct {
	Wall      time.Time
	Monotonic time.Duration
}

// Clock reads the time.
type Clock func() Instant

// SystemClock returns the computer's clock.
func SystemClock() Clock {
	start := time.Now()
	return func() Instant {
		now := time.Now()
		return Instant{Wall: now.Round(0), Monotonic: now.Sub(start)}
	}
}

// Passed reports whether the wall clock has come to a time. A timer would miss what the computer slept through.
func (a *Authority) Passed(deadline time.Time) bool { return !a.clock().Wall.Before(deadline) }

// term is a span of authority that ends by whichever clock comes first. The zero term never began.
type term struct {
	until Instant
	live  bool
}

func begin(now Instant, length time.Duration) term {
	return term{until: Instant{Wall: now.Wall.Add(length), Monotonic: now.Monotonic + length}, live: true}
}

// left returns the time that remains. A term that was seen to end stays ended, whatever the clocks do next.
func (t *term) left(now Instant) time.Duration {
	left := min(t.until.Wall.Sub(now.Wall), t.until.Monotonic-now.Monotonic)
	if t.live = t.live && left > 0; !t.live {
		return 0
	}
	return left
}

func (t *term) end(now Instant) {
	if t.left(now) > 0 {
		*t = term{until: now}
	}
}
