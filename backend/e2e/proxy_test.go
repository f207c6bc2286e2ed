//go:build linux

package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// offerSSO makes the gateway a homeserver with SSO, which Dendrite lacks. Each provider signs in its own user.
func (g *gateway) offerSSO(users map[string]account) {
	var tokens sync.Map
	g.set(func(w http.ResponseWriter, r *http.Request) bool {
		const login = "/_matrix/client/v3/login"
		switch provider, redirecting := strings.CutPrefix(r.URL.Path, login+"/sso/redirect"); {
		case r.Method == http.MethodGet && r.URL.Path == login:
			fmt.Fprint(w, encode(object{"flows": []object{
				{"type": "m.login.password"},
				{"type": "m.login.token"},
				{"type": "m.login.sso", "identity_providers": []object{{"id": "work", "name": "Work"}, {"id": "other", "name": hostile}}},
			}}))
		case redirecting:
			token := rand.Text()
			tokens.Store(token, users[strings.TrimPrefix(provider, "/")].User)
			http.Redirect(w, r, r.URL.Query().Get("redirectUrl")+"?loginToken="+url.QueryEscape(token), http.StatusFound)
		case r.URL.Path == login:
			body, _ := io.ReadAll(r.Body)
			if user, known := tokens.LoadAndDelete(gjson.GetBytes(body, "token").Str); known {
				body = []byte(encode(object{"type": "m.login.password", "password": password, "identifier": object{"type": "m.id.user", "user": user}}))
			}
			r.Body, r.ContentLength = io.NopCloser(strings.NewReader(string(body))), int64(len(body))
			return false
		default:
			return false
		}
		return true
	})
}

// demand turns away, as an identity-aware proxy does, each request whose header does not pass.
func (g *gateway) demand(header string, passes func(string) bool) {
	g.set(func(w http.ResponseWriter, r *http.Request) bool {
		if passes(r.Header.Get(header)) {
			return false
		}
		http.Error(w, "<h1>Sign in</h1>", http.StatusUnauthorized)
		return true
	})
}

// provide puts a shell script of that name first on the computer's PATH.
func (c *computer) provide(name, script string) {
	folder := filepath.Join(c.home, "bin")
	require.NoError(c.t, os.MkdirAll(folder, 0o700))
	require.NoError(c.t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\ncd\n"+script+"\n"), 0o700))
	c.env = append(slices.Clone(c.env), "PATH="+folder+":"+os.Getenv("PATH"))
}

func (c *computer) writeFile(name, text string) string {
	path := filepath.Join(c.home, name)
	require.NoError(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(c.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *computer) readFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.home, name))
	return string(text)
}

// provideCloudflared gives a stand-in that has a token only after a login. issue sets the one that a login gets.
func (c *computer) provideCloudflared(g *gateway) (issue func()) {
	c.provide("cloudflared", `echo "$*" >> cloudflared.log
case "$*" in "access token -app=`+g.URL+`") cat token ;; "access login --quiet `+g.URL+`") cp issued token ;; *) exit 2 ;; esac`)
	issue = func() {
		claims := encode(object{"exp": time.Now().Add(time.Hour).Unix(), "id": rand.Text()})
		token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".signature"
		c.writeFile("issued", token+"\n")
		_ = os.Remove(filepath.Join(c.home, "token"))
		g.demand("cf-access-token", func(given string) bool { return given == token })
	}
	issue()
	return issue
}

// visit is the person's browser: it follows redirects, and returns the last page.
func (c *computer) visit(address string) string {
	response, err := http.Get(address)
	require.NoError(c.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return string(page)
}

func (c *computer) devicesOf(user account) int {
	listed, err := request(c.t.Context(), user.Token, "GET", "/_matrix/client/v3/devices", nil)
	require.NoError(c.t, err)
	return len(gjson.GetBytes(listed, "devices").Array()) - 1 // One came with the registration.
}
