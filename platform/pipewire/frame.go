//go:build linux

package pipewire

import (
	"runtime"
	"time"

	"deskbridge/platform"

	"golang.org/x/sys/unix"
)

// The compositor gets frameLimit to send a frame. It is asked again after firstRetry, and then after twice as long each time.
const frameLimit, firstRetry = 10 * time.Second, 100 * time.Millisecond

func monotonic() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // That clock always exists.
	return time.Duration(now.Nano())
}

// Frame passes use a frame that was painted after the call. It must not keep it. With timed, the
// compositor's own stamp is taken for when that was, which also rules out a frame that was held up on its way.
//
// A compositor sends frames only on change, and drops some when the computer is busy, the last of a
// run among them. It also sends one whenever a stream starts. So the stream is stopped and
// started until a new frame has come.
func (s *Stream) Frame(timed bool, use func(platform.Pixels)) error {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	asked := monotonic()
	used := func() bool {
		pixels := s.pixelsOf(s.newest)
		if pixels.Data == nil || s.arrived < asked || timed && s.stamp < asked {
			return false
		}
		use(pixels)
		return true
	}
	restarted := func() bool {
		paused := s.state == statePaused
		if paused {
			s.take()
			s.drop()
		}
		pw.setActive(s.stream, paused)
		return paused
	}
	for wait := firstRetry; monotonic()-asked < frameLimit && s.until(frameLimit, restarted); wait *= 2 {
		if s.until(wait, used) {
			return nil
		}
	}
	return errEnded
}

// until calls done, with the loop held still, now and after each change. It reports whether that returned true in time.
func (s *Stream) until(within time.Duration, done func() bool) bool {
	runtime.LockOSThread() // The lock is a thread's.
	defer runtime.UnlockOSThread()
	for limit := time.After(within); s.loop != 0; {
		pw.lock(s.loop)
		over := s.state == stateFailed || s.state == stateUnconnected
		finished := !over && done()
		if pw.unlock(s.loop); finished || over {
			return finished
		}
		select {
		case <-s.changed:
		case <-limit:
			return false
		}
	}
	return false
}
