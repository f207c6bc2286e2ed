package host

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"runtime/debug"
	"slices"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/agentmcp"
	"deskbridge/backend/settings"
)

// ServerMode says who can reach the agent server.
type ServerMode string

// The modes.
const (
	ServerOff   ServerMode = "off"
	ServerLocal ServerMode = "local"
)

// ErrNoSuchMode means that a mode is none of those.
var ErrNoSuchMode = errors.New("the server's mode is off or local")

var (
	serverMode   = settings.Preference[ServerMode]{Name: "server_mode"}
	desktopToken = settings.Preference[string]{Name: "desktop_token", Secret: true}
)

func (h *Host) serving() (bool, error) {
	mode, err := serverMode.Get(h.store)
	return mode == ServerLocal, err
}

// SetServer saves the mode. A bridge in this process follows at once, and one in another only if the server is turned off.
func (h *Host) SetServer(mode ServerMode) error {
	if mode != ServerOff && mode != ServerLocal {
		return ErrNoSuchMode
	}
	defer h.options.Changed()
	if mode == ServerLocal {
		if err := h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) { return withLocal(callers), nil }); err != nil {
			return err
		}
	}
	if err := serverMode.Set(h.store, mode); err != nil {
		return err
	}
	bridge, err := h.Bridge()
	switch {
	case err != nil && mode == ServerOff:
		return h.narrowElsewhere(request{Dismiss: string(agentapi.Local)})
	case err != nil:
		return nil
	case mode == ServerOff:
		bridge.dismiss(settings.Caller.IsLocal)
		return nil
	}
	callers, err := h.store.Callers()
	if err != nil {
		return err
	}
	bridge.admit(slices.DeleteFunc(callers, func(c settings.Caller) bool { return !c.IsLocal() }))
	return errors.Join(bridge.followGrants(), bridge.openServer())
}

// Token returns the desktop token, which it makes the first time.
func (h *Host) Token() (string, error) {
	h.tokens.Lock()
	defer h.tokens.Unlock()
	token, err := desktopToken.Get(h.store)
	if err != nil || token != "" {
		return token, err
	}
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // It never fails.
	token = hex.EncodeToString(secret)
	return token, desktopToken.Set(h.store, token)
}

// RegenerateToken ends the desktop token, with all that it has started and been allowed, wherever the bridge runs.
func (h *Host) RegenerateToken() error {
	if err := desktopToken.Clear(h.store); err != nil {
		return err
	}
	if bridge, err := h.Bridge(); err == nil {
		return bridge.followToken()
	}
	return h.narrowElsewhere(request{NewToken: true})
}

func (b *Bridge) followToken() error {
	b.doors.Lock()
	defer b.doors.Unlock()
	b.mu.Lock()
	server := b.server
	b.mu.Unlock()
	if server == nil {
		return nil
	}
	token, err := b.host.Token()
	if err != nil {
		token = rand.Text() // The old one must end all the same.
	}
	return errors.Join(err, server.SetToken(token), b.authority.RevokeLease(agentapi.Local), b.authority.RevokeShell(agentapi.Local))
}

func (b *Bridge) openServer() error {
	b.doors.Lock()
	defer b.doors.Unlock()
	h := b.host
	b.mu.Lock()
	open := b.server != nil
	b.mu.Unlock()
	if open || b.closed {
		return nil
	}
	token, err := h.Token()
	if err == nil && b.local == nil {
		b.local, err = agentapi.New(b.engine, h.store.DB, h.options.Log, h.store.Functions)
	}
	if err != nil {
		return err
	}
	server, err := agentapi.Listen(b.local, agentmcp.Handler(b.local, Version()), h.store.Dir, token)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.server = server
	return err
}

func (b *Bridge) shutServer() {
	b.doors.Lock()
	defer b.doors.Unlock()
	b.mu.Lock()
	server := b.server
	b.server = nil
	b.mu.Unlock()
	if server != nil {
		server.Close()
	}
}

// Client returns a client of the agent server of a storage folder, which it does not open.
func Client(storage string) (*agentapi.Client, error) {
	dir, err := settings.Locate(storage)
	return agentapi.NewClient(dir, func() bool { return answers(dir) }), err
}

// ServeMCP serves one MCP session on standard input and output.
func ServeMCP(ctx context.Context, storage string) error {
	client, err := Client(storage)
	if err != nil {
		return err
	}
	debug.SetGCPercent(gcPercent)
	return agentmcp.ServeStdio(ctx, client, Version())
}
