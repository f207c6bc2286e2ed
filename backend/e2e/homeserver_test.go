//go:build linux

package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const dendriteConfig = `
version: 2
global:
  server_name: localhost
  private_key: server.pem
  disable_federation: true
  trusted_third_party_id_servers: []
  jetstream: {storage_path: jetstream}
client_api: {registration_disabled: false, guests_disabled: true, rate_limiting: {enabled: false}}
user_api: {bcrypt_cost: 4, account_database: {connection_string: "file:accounts.db"}}
media_api: {base_path: media, max_file_size_bytes: 20971520, database: {connection_string: "file:media.db"}}
federation_api: {key_perspectives: [], database: {connection_string: "file:federation.db"}}
key_server: {database: {connection_string: "file:keys.db"}}
mscs: {database: {connection_string: "file:mscs.db"}}
relay_api: {database: {connection_string: "file:relay.db"}}
room_server: {database: {connection_string: "file:rooms.db"}}
sync_api: {database: {connection_string: "file:sync.db"}}
`

func startDendrite(folder, bind string) (stop func(), err error) {
	program, err := inRepository("build/tool", "github.com/matrix-org/dendrite/cmd/dendrite@v0.13.8")
	if err != nil {
		return nil, err
	}
	key := pem.EncodeToMemory(&pem.Block{
		Type: "MATRIX PRIVATE KEY", Headers: map[string]string{"Key-ID": "ed25519:test"}, Bytes: []byte(rand.Text() + "padpad"),
	})
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	server := exec.Command(program, "-config", "config.yaml", "-http-bind-address", bind+":"+port, "-really-enable-open-registration")
	server.Dir, server.SysProcAttr = folder, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err = errors.Join(free.Close(), os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "server.pem"), key, 0o600),
		os.WriteFile(filepath.Join(folder, "config.yaml"), []byte(dendriteConfig), 0o600))
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	stop = func() { _ = errors.Join(server.Process.Kill(), server.Wait()) }
	homeserver = "http://127.0.0.1:" + port
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		if _, err = request(context.Background(), "", "GET", "/_matrix/client/versions", nil); err == nil {
			return stop, nil
		}
	}
	stop()
	return nil, fmt.Errorf("the homeserver did not start: %w", err)
}

func request(ctx context.Context, token, method, path string, body any) ([]byte, error) {
	var content io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(encoded)
	}
	asked, err := http.NewRequestWithContext(ctx, method, homeserver+path, content)
	if err != nil {
		return nil, err
	}
	if token != "" {
		asked.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := http.DefaultClient.Do(asked)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s %s", method, path, reply.Status, answer)
	}
	return answer, err
}

const password = "correct horse"

// account is a signed-in user of the homeserver.
type account struct {
	User   string `json:"user_id"`
	Device string `json:"device_id"`
	Token  string `json:"access_token"`
}

func register(t testing.TB, name string) (a account) {
	answer, err := request(t.Context(), "", "POST", "/_matrix/client/v3/register", object{
		"username": name + "." + strings.ToLower(rand.Text()[:6]), "password": password, "auth": object{"type": "m.login.dummy"},
	})
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(answer, &a))
	return a
}

// gateway stands between the bridge and the homeserver, to make trouble.
type gateway struct {
	*httptest.Server
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newGateway(t testing.TB) *gateway {
	target, err := url.Parse(homeserver)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	g := &gateway{}
	g.set(nil)
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := *g.intercept.Load(); intercept == nil || !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(g.Close)
	return g
}

// set has requests offered to intercept first, which returns true if it has answered.
func (g *gateway) set(intercept func(http.ResponseWriter, *http.Request) bool) {
	g.intercept.Store(&intercept)
}

// answer gives that status to requests whose path has that part.
func (g *gateway) answer(pathPart string, status int) {
	g.set(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, pathPart) {
			return false
		}
		w.WriteHeader(status)
		return true
	})
}
