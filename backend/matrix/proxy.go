package matrix

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"deskbridge/backend/userfile"

	"golang.org/x/net/http/httpguts"
)

// Proxy says how to pass an identity-aware proxy in front of the homeserver.
type Proxy struct {
	CloudflareAccess bool   `json:"cloudflareAccess"`
	HeadersFile      string `json:"headersFile"` // Absolute. It is read at each start, and never copied.
}

// Or completes a choice for one run with the saved one.
func (p Proxy) Or(saved Proxy) Proxy {
	return Proxy{p.CloudflareAccess || saved.CloudflareAccess, cmp.Or(p.HeadersFile, saved.HeadersFile)}
}

// gate holds a proxy's credentials.
type gate struct {
	headers http.Header
	access  *accessTokens // Nil without Cloudflare Access.
}

func (p Proxy) open(homeserver string) (*gate, error) {
	g := &gate{}
	if p.HeadersFile != "" {
		var err error
		if g.headers, err = readHeaders(p.HeadersFile); err != nil {
			return nil, fmt.Errorf("cannot use the headers file %s: %w", p.HeadersFile, err)
		}
	}
	if !p.CloudflareAccess {
		return g, nil
	}
	if g.headers.Get(accessHeader) != "" {
		return nil, fmt.Errorf("the headers file has %s, which Cloudflare Access would set too; use one or the other", accessHeader)
	}
	var err error
	g.access, err = newAccessTokens(homeserver)
	return g, err
}

const maxHeadersSize = 64 << 10

func readHeaders(path string) (http.Header, error) {
	if err := userfile.CheckPrivate(path); err != nil {
		return nil, err
	}
	saved, err := userfile.Read(path, maxHeadersSize)
	if err != nil {
		return nil, err
	}
	return parseHeaders(saved)
}

// ownHeaders belong to Matrix and to HTTP itself.
var ownHeaders = []string{"Authorization", "Host", "Content-Type", "Content-Length", "Transfer-Encoding", "Connection"}

// parseHeaders never quotes a value in an error.
func parseHeaders(saved []byte) (http.Header, error) {
	object, err := userfile.JSONObject(saved)
	if err != nil {
		return nil, err
	}
	var members map[string]any
	if err := json.Unmarshal(object, &members); err != nil || len(members) == 0 {
		return nil, errors.New("it names no header")
	}
	headers := http.Header{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name := http.CanonicalHeaderKey(strings.TrimSpace(key))
		value, _ := members[key].(string)
		switch value = strings.TrimSpace(value); {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, errors.New("one of its keys is not the name of a header")
		case slices.Contains(ownHeaders, name):
			return nil, fmt.Errorf("the header %s is needed for Matrix itself; have the proxy take another", name)
		case headers[name] != nil:
			return nil, fmt.Errorf("it names %s twice", name)
		case value == "" || !httpguts.ValidHeaderFieldValue(value):
			return nil, fmt.Errorf("the value of %s must be one line of text in quotes", name)
		}
		headers.Set(name, value)
	}
	return headers, nil
}

// gatedTransport adds a gate's credentials to the requests for one origin, and to no others.
type gatedTransport struct {
	*gate
	next   http.RoundTripper
	origin *url.URL
}

func (g *gate) around(next http.RoundTripper, origin *url.URL) http.RoundTripper {
	return gatedTransport{g, next, origin}
}

func (t gatedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.origin.Scheme || request.URL.Host != t.origin.Host {
		return t.next.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.headers)
	if t.access == nil {
		return t.next.RoundTrip(request)
	}
	token, err := t.access.get(request.Context())
	if err != nil {
		return nil, err
	}
	request.Header.Set(accessHeader, token)
	response, err := t.next.RoundTrip(request)
	if err == nil && turnsAway(response.StatusCode) && !strings.Contains(response.Header.Get("Content-Type"), "json") {
		t.access.refused(token)
	}
	return response, err
}

// CloseIdleConnections is what http.Client's method of that name calls.
func (t gatedTransport) CloseIdleConnections() {
	(&http.Client{Transport: t.next}).CloseIdleConnections()
}
