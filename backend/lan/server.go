package lan

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"deskbridge/backend/agentapi"

	"golang.org/x/net/netutil"
)

// DefaultPort is used unless the person chooses another, or it is taken.
const DefaultPort = 7423

const maxConnections = 256

// liveness has either end drop a connection ten seconds after the other fell silent, which halts its runs.
var liveness = &http.HTTP2Config{SendPingTimeout: 5 * time.Second, PingTimeout: 5 * time.Second}

// Options say where and as whom to listen.
type Options struct {
	Identity Identity
	Name     string
	Address  netip.Addr // May be zero.
	Port     int
	// Gateway returns the origin of an HTTPS proxy in front of the server, or "".
	Gateway func() string
	// Handler is given the requests that come from a private address, and from no other site.
	Handler http.Handler
	// Moved is called when the computer may be on another network than before.
	Moved func()
}

// Server follows this computer from one network to the next.
type Server struct {
	options Options
	end     context.CancelCauseFunc
	done    chan struct{}

	mu      sync.Mutex
	at      netip.AddrPort // Zero while there is a problem.
	problem error
}

// lookInterval is how often the network is looked at.
const lookInterval = 5 * time.Second

// Serve returns once it listens, or knows why it cannot yet.
func Serve(options Options) *Server {
	s := &Server{options: options, done: make(chan struct{})}
	var life context.Context
	life, s.end = context.WithCancelCause(context.Background())
	shut := s.listen(life)
	go func() {
		defer close(s.done)
		defer func() { shut() }()
		for {
			before := time.Now().Round(0)
			select {
			case <-life.Done():
				return
			case <-time.After(lookInterval):
			}
			was, _ := s.Address()
			now, _ := choose(options.Address)
			slept := time.Since(before) > 4*lookInterval // It can wake elsewhere with the same address.
			if slept || now.address != was.Addr() {
				options.Moved()
				shut()
				shut = s.listen(life)
				options.Moved()
			}
		}
	}()
	return s
}

// Address returns where it listens, or why it does not.
func (s *Server) Address() (netip.AddrPort, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.at, s.problem
}

// Close halts every request, and lets each answer.
func (s *Server) Close() {
	s.end(agentapi.ErrServerStopped)
	<-s.done
}

func (s *Server) listen(life context.Context) (shut func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var (
		at       attachment
		listener net.Listener
	)
	if at, s.problem = choose(s.options.Address); s.problem == nil {
		if listener, s.problem = net.Listen("tcp4", fmt.Sprint(at.address, ":", s.options.Port)); s.problem != nil {
			listener, s.problem = net.Listen("tcp4", fmt.Sprint(at.address, ":0"))
		}
	}
	if s.at = (netip.AddrPort{}); s.problem != nil {
		return func() {}
	}
	s.at = netip.MustParseAddrPort(listener.Addr().String())
	server := agentapi.NewHTTPServer(s.guard("https://" + s.at.String()))
	server.HTTP2, server.TLSConfig = liveness, s.options.Identity.config()
	server.BaseContext = func(net.Listener) context.Context { return life }
	forPeers := s.options.Identity.config()
	forPeers.ClientAuth = tls.RequireAnyClientCert // A browser that was asked would show a chooser.
	server.TLSConfig.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		return map[string]*tls.Config{peerHost: forPeers}[hello.ServerName], nil
	}
	go server.ServeTLS(netutil.LimitListener(listener, maxConnections), "", "") //nolint:errcheck // It ends with shut.

	// A network with no multicast can still be reached by address.
	announcer, silent := announce(at, int(s.at.Port()), s.options.Name, s.options.Identity.Key())
	return func() {
		if silent == nil {
			_ = announcer.Shutdown()
		}
		agentapi.Shut(server)
	}
}

// PeerKey returns the key that a request's client has proved to hold, or "" if it is no peer.
func PeerKey(r *http.Request) string {
	if r.TLS == nil || len(r.TLS.PeerCertificates) == 0 {
		return ""
	}
	return keyOf(r.TLS.PeerCertificates[0])
}

func (s *Server) guard(own string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		isOurs := func(origin string) bool {
			return origin != "" && slices.Contains([]string{strings.TrimSuffix(own, ":443"), s.options.Gateway()}, strings.TrimSuffix(strings.ToLower(origin), ":443"))
		}
		switch client, _ := netip.ParseAddrPort(r.RemoteAddr); {
		case !IsPrivate(client.Addr()) && !client.Addr().IsLoopback():
			agentapi.Fail(w, http.StatusForbidden, "Only private networks can use this server.")
		case PeerKey(r) == "" && !isOurs("https://"+r.Host):
			agentapi.Fail(w, http.StatusForbidden, "The Host header must be the address that Deskbridge shows.")
		case r.Header["Origin"] != nil && !isOurs(r.Header.Get("Origin")):
			agentapi.Fail(w, http.StatusForbidden, "Other sites' pages cannot use this server.")
		default:
			s.options.Handler.ServeHTTP(w, r)
		}
	}
}
