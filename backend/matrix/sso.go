package matrix

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
)

// SignInWithSSO creates a device, which is not saved yet. It gives visit the address for the
// person's browser, and waits until that comes back or ctx ends. The provider and user may be empty.
func (s *Server) SignInWithSSO(ctx context.Context, user, provider string, visit func(address string)) error {
	path, err := s.redirectPath(provider)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("open a port for the browser to return to: %w", err)
	}
	// Any page can send the browser to this port, so the path is the secret.
	callback, tokens := "/"+rand.Text(), make(chan string, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+callback, func(w http.ResponseWriter, r *http.Request) { takeLoginToken(w, r, tokens) })
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // It ends with Close.
	defer server.Close()

	visit(s.client.BuildURLWithQuery(path, map[string]string{"redirectUrl": "http://" + listener.Addr().String() + callback}))
	select {
	case token := <-tokens:
		return describe(s.device.Homeserver, s.signIn(ctx, user, &mautrix.ReqLogin{Type: mautrix.AuthTypeToken, Token: token}))
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) redirectPath(provider string) (mautrix.ClientURLPath, error) {
	path := mautrix.ClientURLPath{"v3", "login", "sso", "redirect"}
	if provider == "" {
		return path, nil
	}
	index := slices.IndexFunc(s.Providers, func(p Provider) bool { return strings.EqualFold(p.ID, provider) || strings.EqualFold(p.Name, provider) })
	if index >= 0 {
		return append(path, s.Providers[index].ID), nil
	}
	if len(s.Providers) == 0 { // The homeserver keeps its list to itself.
		return append(path, provider), nil
	}
	var ids []string
	for _, p := range s.Providers {
		ids = append(ids, p.ID)
	}
	return nil, fmt.Errorf("%s has no SSO provider %q; it has %s", s.device.Homeserver, provider, strings.Join(ids, ", "))
}

func takeLoginToken(w http.ResponseWriter, r *http.Request, tokens chan<- string) {
	w.Header().Set("Cache-Control", "no-store")
	token := r.URL.Query().Get("loginToken")
	if token == "" {
		http.Error(w, "The homeserver sent no login token. Try the sign-in again.", http.StatusBadRequest)
		return
	}
	const page = "Go back to Deskbridge to finish signing in. You can close this tab.\n"
	w.Header().Set("Content-Length", fmt.Sprint(len(page)))
	_, _ = io.WriteString(w, page)
	_ = http.NewResponseController(w).Flush() // The port closes as soon as the token is used.
	select {
	case tokens <- token:
	default:
	}
}
