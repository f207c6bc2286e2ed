package matrix

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
)

// discoveryLimit bounds each request that looks for a homeserver.
const discoveryLimit = 10 * time.Second

// Discover returns the base URL of a homeserver, given as a URL or as a server name such as
// "example.org". A name is looked up in its well-known file first, a URL only if it is no
// homeserver itself. No credential is sent, so a proxy that turns us away counts as the homeserver.
func Discover(ctx context.Context, server string) (string, error) {
	homeserver, err := discover(ctx, server)
	if errors.Is(err, ErrGuarded) {
		err = nil
	}
	return homeserver, err
}

func discover(ctx context.Context, server string) (string, error) {
	base, err := Normalize(server)
	if err != nil {
		return "", err
	}
	var direct error
	if strings.Contains(server, "://") {
		if direct = probe(ctx, base); direct == nil {
			return base, nil
		}
	}
	if delegated, found := wellKnown(ctx, base); found {
		return delegated, probe(ctx, delegated)
	}
	if direct == nil {
		direct = probe(ctx, base)
	}
	return base, direct
}

// Normalize returns a homeserver's address in the form in which addresses are saved and compared.
func Normalize(server string) (string, error) {
	normal := normalForm(server)
	if normal == "" || normalForm(normal) != normal { // What is saved must read the same again.
		return "", fmt.Errorf("%q is not a homeserver; give a name such as example.org, or a URL such as https://matrix.example.org", server)
	}
	return normal, nil
}

func normalForm(server string) string {
	text := strings.TrimSpace(server)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(address.Host), map[string]string{"https": ":443", "http": ":80"}[address.Scheme])
	return (&url.URL{Scheme: address.Scheme, Host: host}).String() + strings.TrimRight(address.EscapedPath(), "/")
}

func wellKnown(ctx context.Context, base string) (homeserver string, found bool) {
	client, err := newClient(base, "", nil)
	if err != nil {
		return "", false
	}
	defer client.Client.CloseIdleConnections()
	// This request carries no secret, and sites often redirect it.
	client.Client.CheckRedirect = func(next *http.Request, before []*http.Request) error {
		if next.URL.Scheme != "https" && before[0].URL.Scheme == "https" || len(before) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, discoveryLimit)
	defer cancel()
	address := url.URL{Scheme: client.HomeserverURL.Scheme, Host: client.HomeserverURL.Host, Path: "/.well-known/matrix/client"}
	var file mautrix.ClientWellKnown
	if _, err := client.MakeRequest(ctx, http.MethodGet, address.String(), nil, &file); err != nil {
		return "", false
	}
	homeserver, err = Normalize(file.Homeserver.BaseURL)
	return homeserver, err == nil
}

func probe(ctx context.Context, homeserver string) error {
	client, err := newClient(homeserver, "", nil)
	if err != nil {
		return err
	}
	defer client.Client.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(ctx, discoveryLimit)
	defer cancel()
	if client.HomeserverURL.Scheme == "http" && public(ctx, client.HomeserverURL.Hostname()) {
		return fmt.Errorf("%s would carry your password over the internet unencrypted; use its https address", homeserver)
	}
	_, err = client.Versions(ctx)
	return describe(homeserver, err)
}

// sharedSpace is where overlay networks such as Tailscale put their hosts.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// public reports whether a host may lie beyond this computer and its private networks.
func public(ctx context.Context, host string) bool {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return err != nil || slices.ContainsFunc(addresses, func(address netip.Addr) bool {
		address = address.Unmap()
		return !address.IsLoopback() && !address.IsPrivate() && !address.IsLinkLocalUnicast() && !sharedSpace.Contains(address)
	})
}
