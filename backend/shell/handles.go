package shell

import (
	"cmp"
	"time"

	"deskbridge/backend/action"
)

// command is a started command. The Shell's lock guards what changes.
type command struct {
	id, owner, request string
	params             action.Execute
	process            *process
	started            time.Time
	done               chan struct{}
	release            func() bool // Stops it from being held by its caller's command life.

	inline, killed, timedOut bool
	ended                    time.Time
	exitCode                 int
}

func (c *command) state() action.CommandState {
	switch {
	case c.ended.IsZero():
		return action.Running
	case c.killed:
		return action.Killed
	default:
		return action.Finished
	}
}

func (c *command) describe() action.Handle {
	return action.Handle{
		ID: c.id, Owner: c.owner, Request: c.request, Command: c.params.Command, State: c.state(), Inline: c.inline,
		Elapsed: cmp.Or(c.ended, time.Now()).Sub(c.started),
	}
}

// kill signals the command, and reports whether it was still running.
func (c *command) kill(force bool) bool {
	if !c.ended.IsZero() {
		return false
	}
	c.killed = true
	c.process.signal(force)
	return true
}

// Another caller's handle fails exactly like one that never was.
var errUnknownHandle = action.Errorf(action.NotFound, "Unknown shell handle. A handle is forgotten once its final output has been read, "+
	"and when shell access is revoked or Deskbridge restarts.")

func (s *Shell) find(owner string, named action.Kill) *command {
	for _, c := range s.commands {
		if c.owner == owner && (c.id == named.Handle || c.request == named.Request && named.Request != "") {
			return c
		}
	}
	return nil
}

// Handles describes every caller's commands, oldest first.
func (s *Shell) Handles() []action.Handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	var handles []action.Handle
	for _, c := range s.commands {
		handles = append(handles, c.describe())
	}
	return handles
}

// Check returns the output of one of the caller's commands.
func (s *Shell) Check(call action.Call, params action.Check) (action.Output, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.find(call.Owner, action.Kill{Handle: params.Handle})
	if c == nil {
		return action.Output{}, errUnknownHandle
	}
	return s.output(c, params)
}

func (s *Shell) output(c *command, params action.Check) (action.Output, error) {
	out := action.Output{
		Handle: c.id, State: c.state(), ExitCode: c.exitCode, Limited: c.params.MaxRuntimeSeconds > 0, TimedOut: c.timedOut,
		Forget: func() { s.forget(c) },
	}
	var stdoutErr error
	out.Stdout, stdoutErr = c.process.stdout.from(params.Offset, out.State == action.Running)
	stderr, stderrErr := c.process.stderr.from(params.StderrOffset, out.State == action.Running)
	if c.params.SeparateStderr {
		out.Stderr = &stderr
	}
	return out, cmp.Or(stdoutErr, stderrErr)
}

// Kill signals one of the caller's commands, without waiting for it to end. A request that has no
// command is no error: its state is action.NoSuch.
func (s *Shell) Kill(call action.Call, params action.Kill) (action.Handle, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.find(call.Owner, params)
	switch {
	case c == nil && params.Handle != "":
		return action.Handle{}, errUnknownHandle
	case c == nil:
		return action.Handle{State: action.NoSuch}, nil
	case c.kill(params.Force):
		return action.Handle{ID: c.id, State: action.Killed}, nil
	default:
		return action.Handle{ID: c.id, State: action.Finished}, nil
	}
}
