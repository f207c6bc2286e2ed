// Package shell runs approved commands, and keeps their output under handles. [New] returns the
// capability; a program that uses it must call [RunKeeper] first thing in main.
//
// Each command runs under a keeper: a second copy of the program, which kills everything that the
// command started when the command ends, or when its pipe from us closes, however we died.
package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
)

// maxHandles is shared by all callers.
const maxHandles = 16

// Shell is the capability. It is safe for concurrent use.
type Shell struct {
	keepers     keepers
	environment func() []string
	changed     func()
	running     sync.WaitGroup

	mu       sync.Mutex
	commands []*command // Oldest first.
}

// New returns the capability. It calls changed when a command starts, ends or is forgotten.
func New(changed func()) *Shell {
	s := &Shell{changed: changed}
	s.environment = sync.OnceValue(func() []string { return loginEnvironment(&s.keepers) })
	return s
}

// Prepare starts, in the background, what the first command would otherwise wait for.
func (s *Shell) Prepare() {
	go func() {
		s.environment()
		s.keepers.prepare()
	}()
}

// Environment returns what the person's login shell exports, without Deskbridge's secrets.
func (s *Shell) Environment() []string { return slices.Clone(s.environment()) }

// Close waits until the commands, whose lives must have been ended, are gone.
func (s *Shell) Close() {
	s.keepers.close()
	s.running.Wait()
}

// Dir returns the folder that a command would run in.
func Dir(params action.Execute) string {
	home, _ := os.UserHomeDir() // Without one, the command fails and says so.
	return cmp.Or(params.Dir, home)
}

// CheckRoom refuses a command that could get no handle, so that the person is not asked in vain.
func (s *Shell) CheckRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.room()
	return err
}

// room returns the command that must be dropped for a new one, if any: the one that ended first.
func (s *Shell) room() (*command, error) {
	if len(s.commands) < maxHandles {
		return nil, nil
	}
	var oldest *command
	for _, c := range s.commands {
		if !c.ended.IsZero() && (oldest == nil || c.ended.Before(oldest.ended)) {
			oldest = c
		}
	}
	if oldest == nil {
		return nil, action.Errorf(action.Busy, "%d commands are still running, which is the limit. Wait for one to end, or kill one.", maxHandles)
	}
	return oldest, nil
}

// replyMargin is the part of a request's life that the wait for its command leaves for the reply.
const replyMargin = 9 * time.Second

// Execute starts a command and waits for it. One that outlasts its wait goes on under a handle; one
// that outlasts its step is killed.
func (s *Shell) Execute(call action.Call, params action.Execute) (action.Output, error) {
	c, err := s.start(call, params)
	if err != nil {
		return action.Output{}, err
	}
	var waited <-chan time.Time
	if wait := time.Duration(params.WaitSeconds) * time.Second; wait > 0 {
		if !call.ReplyBy.IsZero() {
			wait = max(time.Second, min(wait, time.Until(call.ReplyBy)-replyMargin))
		}
		waited = time.After(wait)
	}
	var why error
	select {
	case <-c.done:
	case <-waited:
	case <-call.Done():
		if call.ReplyBy.IsZero() { // A caller that has stopped listening can still ask for the handle.
			why = context.Cause(call)
			c.process.abandon()
			s.forget(c)
		}
	}
	if why = cmp.Or(context.Cause(call.CommandLife), why); why != nil {
		return action.Output{}, action.Partly(why, "The command had started, and was killed.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c.inline = false
	return s.output(c, action.Check{})
}

func (s *Shell) start(call action.Call, params action.Execute) (*command, error) {
	order := job{Command: params.Command, Dir: Dir(params), Env: s.environment(), Merge: !params.SeparateStderr}
	if info, err := os.Stat(order.Dir); err != nil || !info.IsDir() {
		return nil, action.Errorf(action.NotFound, "The command was not run: %q is not a folder.", order.Dir)
	}
	defer s.changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	dropped, err := s.room()
	if err := cmp.Or(call.Permit(), context.Cause(call.CommandLife), err); err != nil {
		return nil, err
	}
	process, err := s.keepers.start(order)
	if err != nil {
		return nil, action.Errorf(action.Unavailable, "The command could not be started: %v.", err)
	}
	var id [4]byte
	_, _ = rand.Read(id[:]) // It never fails.
	c := &command{
		id: fmt.Sprintf("shell:%x", id), owner: call.Owner, request: call.Request, params: params,
		process: process, started: time.Now(), inline: true, done: make(chan struct{}),
	}
	c.release = context.AfterFunc(call.CommandLife, func() {
		process.abandon()
		s.forget(c)
	})
	s.drop(dropped)
	s.commands = append(s.commands, c)
	s.running.Go(func() { s.watch(c) })
	return c, nil
}

// graceAfterLimit is how long a command that is past its maximum runtime gets to end by itself.
const graceAfterLimit = time.Second

func (s *Shell) watch(c *command) {
	if limit := time.Duration(c.params.MaxRuntimeSeconds * float64(time.Second)); limit > 0 {
		for force, after := range map[bool]time.Duration{false: limit, true: limit + graceAfterLimit} {
			defer time.AfterFunc(after, func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				c.timedOut = c.kill(force) || c.timedOut
			}).Stop()
		}
	}
	exitCode := c.process.wait()
	s.mu.Lock()
	c.exitCode, c.ended = exitCode, time.Now()
	s.mu.Unlock()
	close(c.done)
	s.changed()
}

func (s *Shell) forget(c *command) {
	defer s.changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(c)
}

func (s *Shell) drop(c *command) {
	if index := slices.Index(s.commands, c); index >= 0 {
		c.release()
		s.commands = slices.Delete(s.commands, index, index+1)
	}
}
