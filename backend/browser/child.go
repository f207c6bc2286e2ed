package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"deskbridge/backend/action"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shirou/gopsutil/v4/process"
)

// child is one run of Playwright MCP. It has no keeper, as a command has: that would adopt and kill
// the person's own browser. It ends by itself when its standard input closes, however we died.
type child struct {
	mode   action.BrowserMode
	life   context.Context //nolint:containedctx // Its cause says why the child ended.
	cancel context.CancelCauseFunc
	told   atomic.Bool   // To end, as opposed to being lost.
	ready  chan struct{} // Closed once a tab is attached. The fields below are then set.
	gone   chan struct{}

	session *mcp.ClientSession
	work    string // Its working folder.
	token   string
}

func newChild(mode action.BrowserMode) *child {
	c := &child{mode: mode, ready: make(chan struct{}), gone: make(chan struct{})}
	c.life, c.cancel = context.WithCancelCause(context.Background())
	return c
}

// end ends the child so that only a start brings it back.
func (c *child) end(why error) {
	c.told.Store(true)
	c.cancel(why)
}

func (c *child) stopped() bool { return c.told.Load() }

func (c *child) wasReady() bool {
	select {
	case <-c.ready:
		return true
	default:
		return false
	}
}

var errLost = action.Errorf(action.Interrupted, "The connection to the browser was lost. The next call makes a new one.")

// supervise sees a child through its life, once the one before it has let go of the profile.
func (b *Browser) supervise(c, previous *child) {
	defer close(c.gone)
	if previous != nil {
		<-previous.gone
	}
	command, err := b.prepare(c)
	defer os.RemoveAll(c.work)
	if err == nil {
		err = c.run(command)
	}
	if err != nil {
		c.end(action.Errorf(action.Unavailable, "The browser could not be started: %s.", strings.TrimSuffix(c.hide(err.Error()), ".")))
	}
}

const (
	// maxMessage bounds one reply of the child's, which may hold a picture of a whole page.
	maxMessage = 64 << 20
	// exitLimit is the time that a browser gets to save its profile.
	exitLimit = 3 * time.Second
)

// run returns when the child has ended, with an error if it never became ready.
func (c *child) run(command *exec.Cmd) error {
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	var complaints head
	command.Stderr, command.WaitDelay = &complaints, time.Second
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // Whatever its status, it is gone.
		close(exited)
	}()
	err := c.attach(&mcp.IOTransport{Reader: output, Writer: input, MaxLineLength: maxMessage})
	var browsers []*process.Process
	if c.mode == action.SeparateBrowser {
		browsers = childrenOf(command.Process.Pid)
	}
	if err == nil {
		close(c.ready)
		select {
		case <-c.life.Done():
		case <-exited:
			c.cancel(errLost)
		}
	}
	_ = input.Close() // It may have closed with the child.
	select {
	case <-exited:
	case <-time.After(exitLimit):
		_ = command.Process.Kill()
		<-exited
	}
	finish(browsers)
	if _, line, found := strings.Cut(complaints.String(), "Error: "); err != nil && found {
		return errors.New(firstLine(line))
	}
	return err
}

// attach returns once the browser has a tab that can be used.
func (c *child) attach(transport mcp.Transport) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "Deskbridge"}, nil)
	if c.session, err = client.Connect(c.life, transport, nil); err != nil {
		return err
	}
	r, err := c.exchange(c.life, listTabs)
	// With a token, the extension attaches its own connection page, and drops the session when that navigates.
	if _, web := action.WebAddress(r.current().URL); err == nil && !r.failed && !web && r.current().URL != blankPage {
		r, err = c.exchange(c.life, tool{name: "browser_tabs", arguments: arguments{"action": "new"}})
	}
	switch {
	case err != nil || !r.failed:
		return err
	case strings.HasPrefix(r.problem(), "Browser is already in use"):
		return errors.New("its profile is open already, in another Deskbridge or in a browser; close that first")
	}
	return errors.New(r.problem())
}

func childrenOf(pid int) []*process.Process {
	parent, err := process.NewProcess(int32(pid))
	if err != nil {
		return nil
	}
	children, _ := parent.Children() // Without them, a browser still ends when its pipe closes.
	return children
}

// finish kills the browsers that outlive their pipe. IsRunning knows a process from a later one with its id.
func finish(browsers []*process.Process) {
	deadline := time.Now().Add(exitLimit)
	for _, p := range browsers {
		for alive(p) && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
		}
		if alive(p) {
			_ = p.Kill() // It may just have ended.
		}
	}
}

func alive(p *process.Process) bool {
	running, _ := p.IsRunning()
	status, _ := p.Status()
	return running && (len(status) == 0 || status[0] != process.Zombie)
}

// head keeps the start of what is written to it.
type head struct{ kept bytes.Buffer }

func (h *head) Write(data []byte) (int, error) {
	const limit = 8 << 10
	h.kept.Write(data[:min(len(data), limit-h.kept.Len())])
	return len(data), nil
}

func (h *head) String() string { return h.kept.String() }

// hide takes the extension's token out of a text.
func (c *child) hide(text string) string {
	if c.token == "" {
		return text
	}
	return strings.ReplaceAll(text, c.token, "[redacted]")
}

// call is exchange for a child that is ready. Any fault of the connection ends it.
func (c *child) call(ctx context.Context, t tool) (reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(context.Cause(c.life)) })()
	r, err := c.exchange(ctx, t)
	switch {
	case err != nil && ctx.Err() != nil:
		return r, context.Cause(ctx)
	case err != nil || r.Lost || r.failed && r.Tabs == nil:
		c.cancel(errLost)
		return r, context.Cause(c.life)
	}
	return r, nil
}

func (c *child) exchange(ctx context.Context, t tool) (reply, error) {
	given := arguments{"terms": t.terms}
	for name, value := range t.arguments {
		if value != "" && value != 0 || name == "text" {
			given[name] = value
		}
	}
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: t.name, Arguments: given})
	if err != nil {
		return reply{}, err
	}
	r := reply{failed: result.IsError}
	for _, content := range result.Content {
		if content, ok := content.(*mcp.TextContent); ok {
			r.text += c.hide(content.Text)
		}
	}
	encoded, _ := json.Marshal(result.StructuredContent) // It came as JSON.
	return r, json.Unmarshal([]byte(c.hide(string(encoded))), &r)
}
