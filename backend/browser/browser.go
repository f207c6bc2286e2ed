// Package browser operates a Chromium browser through Playwright MCP. [New] returns the capability,
// whose methods that take an [action.Call] are actions of the catalogue. [Browser.Survey] says what is installed.
//
// Each mode has at most one child process, which all callers of that mode share. What a caller last
// observed is remembered here, and checked in the child just before each action.
package browser

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/imaging"
)

// DefaultTimeout bounds one call unless the person chooses otherwise.
const DefaultTimeout = 90 * time.Second

// Options connect the capability to the rest of Deskbridge.
type Options struct {
	Dir     string        // Holds the package, the separate profile and each child's files.
	Timeout time.Duration // Of one call.
	Picture imaging.Options

	Environment func() []string                                       // The login shell's.
	Setup       func(action.BrowserMode) (Choice, string, error)      // The browser and the extension's token, at each launch.
	IsOwn       func(*url.URL) bool                                   // It leads to a server of Deskbridge's.
	OpenFile    func(call action.Call, path string) (*os.File, error) // Only inside the caller's folders.
}

// Browser is the capability. It is safe for concurrent use.
type Browser struct {
	options   Options
	installer installer
	sightings sightings
	children  sync.WaitGroup

	mu      sync.Mutex
	started map[action.BrowserMode]*child // From a start until a stop, even if the child has ended.
}

// New returns the capability, with no browser started.
func New(options Options) *Browser {
	return &Browser{options: options, installer: installer{dir: options.Dir}, started: map[action.BrowserMode]*child{}}
}

// Sweep removes what the children of a killed Deskbridge left. No other may be using the folder.
func (b *Browser) Sweep() { _ = os.RemoveAll(filepath.Join(b.options.Dir, workFolder)) }

// Keep stops the browser of every mode but these, and does not wait for it.
func (b *Browser) Keep(modes []action.BrowserMode) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for mode, c := range b.started {
		if !slices.Contains(modes, mode) {
			c.end(errStopped)
		}
	}
}

// Close returns once every process that the capability started is gone.
func (b *Browser) Close() {
	b.Keep(nil)
	b.children.Wait()
}

var (
	errStopped    = action.Errorf(action.Stopped, "The browser was stopped.")
	errNotStarted = action.Errorf(action.Unavailable, "The browser is not running. Start it, or open a page.")
)

// connect returns the caller's browser once it is ready. One that was lost is launched again; one
// that was never started, or was stopped, only with start.
func (b *Browser) connect(call action.Call, start bool) (*child, error) {
	b.mu.Lock()
	c := b.started[call.Browser]
	if err := call.Permit(); err != nil { // Under the lock, so that no launch follows a revocation.
		b.mu.Unlock()
		return nil, err
	}
	if !start && (c == nil || c.stopped()) {
		b.mu.Unlock()
		return nil, errNotStarted
	}
	if previous := c; c == nil || c.life.Err() != nil {
		c = newChild(call.Browser)
		b.started[call.Browser] = c
		b.children.Go(func() { b.supervise(c, previous) })
	}
	b.mu.Unlock()
	select {
	case <-c.ready:
		return c, nil
	case <-c.life.Done():
		return nil, context.Cause(c.life)
	case <-call.Done():
		if cause := context.Cause(call); action.AsError(cause).Code != action.TimedOut {
			return nil, cause
		}
		return nil, action.Errorf(action.TimedOut, "The browser is still starting, or waits for the person to allow the connection. Try again.")
	}
}

// running returns a mode's browser if it is ready, and otherwise nil.
func (b *Browser) running(mode action.BrowserMode) *child {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c := b.started[mode]; c != nil && c.life.Err() == nil && c.wasReady() {
		return c
	}
	return nil
}

// Status never launches the browser, and does not count as observing it.
func (b *Browser) Status(call action.Call, _ action.None) (action.Page, error) {
	if c := b.running(call.Browser); c != nil {
		if r, err := c.call(call, listTabs); err == nil {
			return b.describe(c, r), nil
		} else if c.life.Err() == nil {
			return action.Page{}, err
		}
	}
	return action.Page{Mode: call.Browser}, nil
}

// Profiles lists the one profile that the caller's grant names.
func (b *Browser) Profiles(call action.Call, _ action.None) (action.Profiles, error) {
	return action.Profiles{Profiles: []action.BrowserMode{call.Browser}, Selected: call.Browser}, nil
}

// Start launches the browser unless it runs.
func (b *Browser) Start(call action.Call, _ action.None) (action.Page, error) {
	return b.perform(call, request{tool: listTabs, starts: true, anyPage: true})
}

// Stop ends the separate browser, or the connection to the person's own.
func (b *Browser) Stop(call action.Call, _ action.None) (action.Page, error) {
	b.mu.Lock()
	c := b.started[call.Browser]
	b.mu.Unlock()
	if c != nil {
		c.end(errStopped)
		<-c.gone
	}
	return action.Page{Mode: call.Browser}, nil
}

// Try starts a mode's browser for the person, and stops it again unless it was running.
func (b *Browser) Try(ctx context.Context, mode action.BrowserMode) error {
	call := action.Call{Context: ctx, Browser: mode, Permit: ctx.Err}
	if b.running(mode) == nil {
		defer b.Stop(call, action.None{}) //nolint:errcheck // It cannot fail.
	}
	_, err := b.Start(call, action.None{})
	return err
}
