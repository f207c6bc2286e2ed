package matrix

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"golang.org/x/net/http/httpguts"
)

const accessHeader = "Cf-Access-Token"

const (
	// accessLoginLimit is the time to sign in to Access in the browser.
	accessLoginLimit = 5 * time.Minute
	// accessLoginPause keeps a bridge that is turned away from opening one browser tab after another.
	accessLoginPause = time.Minute
	// accessMargin is how long before its end a token is replaced.
	accessMargin = 10 * time.Second
)

// accessError is a complete message about Cloudflare Access.
type accessError struct{ error }

// accessTokens gets Cloudflare Access tokens from cloudflared, and keeps them in memory only.
type accessTokens struct {
	program, app string
	fetching     singleflight.Group
	lastLogin    time.Time // Used by one fetch at a time.

	mu      sync.Mutex
	token   string
	expires time.Time
	stop    context.CancelFunc // Ends the fetch in progress.
}

func newAccessTokens(homeserver string) (*accessTokens, error) {
	// A program started from the macOS Dock has neither of Homebrew's folders in its PATH.
	for _, name := range []string{"cloudflared", "/opt/homebrew/bin/cloudflared", "/usr/local/bin/cloudflared"} {
		if program, err := exec.LookPath(name); err == nil {
			return &accessTokens{program: program, app: homeserver, stop: func() {}}, nil
		}
	}
	return nil, errors.New("signing in through Cloudflare Access needs the cloudflared program; install it and try again")
}

// get returns a live token. A sign-in in the browser goes on when ctx ends, for the next request.
func (a *accessTokens) get(ctx context.Context) (string, error) {
	a.mu.Lock()
	token, expires := a.token, a.expires
	a.mu.Unlock()
	if time.Until(expires) > accessMargin {
		return token, nil
	}
	select {
	case fetched := <-a.fetching.DoChan("", func() (any, error) { return a.fetch() }):
		token, _ = fetched.Val.(string)
		return token, fetched.Err
	case <-ctx.Done():
		return "", accessError{fmt.Errorf("waiting for you to sign in to Cloudflare Access in the browser: %w", ctx.Err())}
	}
}

func (a *accessTokens) fetch() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), accessLoginLimit)
	defer cancel()
	a.mu.Lock()
	a.stop = cancel
	a.mu.Unlock()
	token, expires, err := a.ask(ctx)
	if err != nil && time.Since(a.lastLogin) > accessLoginPause {
		login := exec.CommandContext(ctx, a.program, "access", "login", "--quiet", a.app)
		login.Stderr = os.Stderr // It prints the address to open there.
		if err = login.Run(); err == nil {
			token, expires, err = a.ask(ctx)
		}
		a.lastLogin = time.Now()
	}
	if err != nil {
		return "", accessError{fmt.Errorf("cloudflared got no Access token (%w); run cloudflared access login %s", err, a.app)}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.token, a.expires = token, expires
	return token, nil
}

// ask returns the token that cloudflared has.
func (a *accessTokens) ask(ctx context.Context) (token string, expires time.Time, err error) {
	printed, err := exec.CommandContext(ctx, a.program, "access", "token", "-app="+a.app).Output()
	if err != nil {
		return "", expires, err
	}
	token = strings.TrimSpace(string(printed))
	if expires = expiryOf(token); time.Until(expires) <= 0 {
		return "", expires, errors.New("it has none that is still valid")
	}
	return token, expires, nil
}

// expiryOf returns a time long past for what is no token. Some versions print a complaint in place of one.
func expiryOf(token string) time.Time {
	var claims struct{ Exp float64 }
	if parts := strings.Split(token, "."); len(parts) == 3 && httpguts.ValidHeaderFieldValue(token) {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &claims)
	}
	return time.Unix(int64(claims.Exp), 0)
}

// refused forgets a token that Access has turned away.
func (a *accessTokens) refused(token string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.token == token {
		a.expires = time.Time{}
	}
}

// close ends a sign-in to Access that is still waiting for the browser.
func (g *gate) close() {
	if g.access != nil {
		g.access.mu.Lock()
		defer g.access.mu.Unlock()
		g.access.stop()
	}
}
