package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"net/http"
	"runtime/debug"
	"slices"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/agentmcp"
	"deskbridge/backend/peers"
	"deskbridge/backend/remote"
	"deskbridge/backend/settings"
)

// ServerMode says who can reach the agent server.
type ServerMode string

// The modes.
const (
	ServerOff   ServerMode = "off"
	ServerLocal ServerMode = "local"
	ServerLAN   ServerMode = "lan" // Paired computers and devices too.
)

// ErrNoSuchMode means that a mode is none of those.
var ErrNoSuchMode = errors.New("the server's mode is off, local or lan")

var (
	serverMode   = settings.Preference[ServerMode]{Name: "server_mode"}
	desktopToken = settings.Preference[string]{Name: "desktop_token", Secret: true}
)

func (h *Host) mode() (ServerMode, error) {
	mode, err := serverMode.Get(h.store)
	return cmp.Or(mode, ServerOff), err
}

// SetServer saves the mode. A bridge in this process follows at once, and one in another as far as it narrows.
func (h *Host) SetServer(mode ServerMode) error {
	if !slices.Contains([]ServerMode{ServerOff, ServerLocal, ServerLAN}, mode) {
		return ErrNoSuchMode
	}
	defer h.options.Changed()
	if mode != ServerOff {
		if err := h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) { return withLocal(callers), nil }); err != nil {
			return err
		}
	}
	if err := serverMode.Set(h.store, mode); err != nil {
		return err
	}
	bridge, err := h.Bridge()
	if err != nil {
		return h.narrowElsewhere(request{Mode: mode})
	}
	if bridge.narrowServer(mode); mode == ServerOff {
		return nil
	}
	if _, admitted := bridge.find(settings.Caller.IsLocal); !admitted {
		callers, err := h.store.Callers()
		if err != nil {
			return err
		}
		bridge.admit(settings.OfKind(callers, settings.Local))
	}
	return errors.Join(bridge.followGrants(), bridge.followServer())
}

// narrowServer shuts what a mode does not have.
func (b *Bridge) narrowServer(mode ServerMode) {
	if mode != ServerLAN {
		b.shutNetwork()
	}
	if mode == ServerOff {
		b.dismiss(settings.Caller.IsLocal)
	}
}

// followServer opens what the saved mode has.
func (b *Bridge) followServer() error {
	mode, err := b.host.mode()
	if err == nil && mode == ServerLAN {
		err = b.openNetwork(true)
	}
	if err == nil && mode != ServerOff {
		err = b.openServer()
	}
	return err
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
	server := b.currentServer()
	if server == nil {
		return nil
	}
	token, err := b.host.Token()
	if err != nil {
		token = rand.Text() // The old one must end all the same.
	}
	defer b.peers.Release()
	return errors.Join(err, server.SetToken(token), b.authority.RevokeLease(agentapi.Local), b.authority.RevokeShell(agentapi.Local))
}

// newRoutes returns all that is served, on whichever door.
func (b *Bridge) newRoutes() http.Handler {
	routes := http.NewServeMux()
	if b.api == nil {
		routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
			agentapi.Fail(w, http.StatusServiceUnavailable, "Deskbridge has not been started on that computer.")
		})
	} else {
		routes = agentapi.Routes(b.api, agentmcp.Handler(b.api, Version()))
		remote.Serve(routes, served{b})
		peers.Serve(routes, served{b})
	}
	remote.ServePairing(routes, served{b})
	peers.ServePairing(routes, b.selfOnLAN, b.peerInvitation)
	return routes
}

func (b *Bridge) currentServer() *agentapi.Server {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.server
}

func (b *Bridge) openServer() error {
	b.doors.Lock()
	defer b.doors.Unlock()
	h := b.host
	if b.currentServer() != nil || b.closed {
		return nil
	}
	token, err := h.Token()
	if err != nil {
		return err
	}
	server, err := agentapi.Listen(b.api, b.routes, h.store.Dir, token, b.reach())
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
