package matrix

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.mau.fi/util/retryafter"
	"maunium.net/go/mautrix"
)

// requestLimit bounds one request, and is longer than a sync's long poll.
const requestLimit = 45 * time.Second

// newClient returns a client that passes the gate, if it is given one.
func newClient(homeserver, token string, gate *gate) (*mautrix.Client, error) {
	client, err := mautrix.NewClient(homeserver, "", token)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{
		Timeout: 5 * time.Second,
		// A long poll is silent, so only probes notice a server or network that went away.
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 2 * time.Second, Interval: 2 * time.Second, Count: 4},
	}
	client.UserAgent = "Deskbridge"
	client.ResponseSizeLimit = 64 << 20
	client.Client = &http.Client{
		Timeout: requestLimit,
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: 4, IdleConnTimeout: 90 * time.Second,
		},
		// A redirect would take the password or token to an address that the person never saw.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if gate != nil {
		client.Client.Transport = gate.around(client.Client.Transport, client.HomeserverURL)
	}
	return client, nil
}

// status returns the HTTP status behind an error, or zero when the server was not reached.
func status(err error) int {
	if failure, ok := errors.AsType[mautrix.HTTPError](err); ok && failure.Response != nil {
		return failure.Response.StatusCode
	}
	return 0
}

// guarded reports whether a request was turned away by something in front of the homeserver.
func guarded(err error) bool {
	return turnsAway(status(err)) && !fromHomeserver(err)
}

// fromHomeserver reports whether a refusal is in Matrix's own words.
func fromHomeserver(err error) bool {
	failure, _ := errors.AsType[mautrix.HTTPError](err)
	return failure.RespError != nil && strings.HasPrefix(failure.RespError.ErrCode, "M_")
}

func turnsAway(status int) bool {
	return slices.Contains([]int{http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusUnauthorized, http.StatusForbidden}, status)
}

// ErrGuarded is wrapped when a proxy in front of the homeserver did not let a request through.
var ErrGuarded = errors.New("a proxy in front of it wants credentials, or refused those given")

// passing reports whether a failed request may succeed unchanged.
func passing(err error) bool {
	if _, ok := errors.AsType[mautrix.HTTPError](err); !ok {
		return false
	}
	code := status(err)
	unrouted := code == http.StatusNotFound && !fromHomeserver(err) // A proxy says so while the server behind it restarts.
	return guarded(err) || unrouted || code < 400 || code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests
}

// The waits between attempts. The longest keeps reconnection within three seconds.
const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 2 * time.Second
)

// pause waits before the next attempt: as long as a rate limit asks, or else longer each time.
func pause(ctx context.Context, err error, attempt int) error {
	wait := min(firstRetry<<min(attempt, 8), longestRetry)
	if failure, ok := errors.AsType[mautrix.HTTPError](err); ok && status(err) == http.StatusTooManyRequests {
		wait = retryafter.Parse(failure.Response.Header.Get("Retry-After"), wait)
		if failure.RespError != nil {
			if milliseconds, ok := failure.RespError.ExtraData["retry_after_ms"].(float64); ok {
				wait = time.Duration(milliseconds) * time.Millisecond
			}
		}
		wait = max(wait, firstRetry)
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
		return err
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return err
	}
}

// retry repeats a request until it succeeds, fails for good, or no time is left.
func retry(ctx context.Context, request func() error) error {
	for attempt := 0; ; attempt++ {
		if err := request(); !passing(err) || pause(ctx, err, attempt) != nil {
			return err
		}
	}
}

// ErrSignedOut means that the homeserver no longer accepts the device.
var ErrSignedOut = errors.New("this computer was signed out of Matrix, so it must sign in and be paired again")

// explain turns a failed request of the signed-in device into words for the person.
func (c *Channel) explain(err error) error {
	if tokenRefused(err) || errors.Is(err, mautrix.MForbidden) || errors.Is(err, mautrix.MUserDeactivated) {
		return ErrSignedOut
	}
	return describe(c.Device.Homeserver, err)
}

func tokenRefused(err error) bool { return status(err) == http.StatusUnauthorized && !guarded(err) }

// describe names the cause of a failed request, without the URL and its tokens.
func describe(homeserver string, err error) error {
	failure, ok := errors.AsType[mautrix.HTTPError](err)
	switch {
	case !ok:
		return err
	case guarded(err):
		return fmt.Errorf("cannot reach the homeserver %s (HTTP %d): %w", homeserver, status(err), ErrGuarded)
	case failure.RespError != nil:
		return fmt.Errorf("the homeserver %s answered %s: %.200s", homeserver, failure.RespError.ErrCode, failure.RespError.Err)
	case failure.Response != nil:
		return fmt.Errorf("%s did not answer as a Matrix homeserver does (HTTP %d); check the address", homeserver, failure.Response.StatusCode)
	}
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err
	}
	if cause, ok := errors.AsType[accessError](err); ok {
		return cause
	}
	return fmt.Errorf("cannot reach the homeserver %s (%w); check the address and your network", homeserver, err)
}
