package lan

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// ErrOtherKey means that whatever is at a peer's address is not the computer that was paired.
var ErrOtherKey = errors.New("the computer at its address has another key than the one that was paired; if it was set up anew, pair it again")

const (
	connectLimit = 2 * time.Second
	lookUpWait   = 500 * time.Millisecond
	maxLookUps   = 4 // Addresses that claim one key.
)

// Dialer is an [http.RoundTripper] to one computer, over TLS 1.3 with both keys proved.
type Dialer struct {
	identity Identity
	moved    func(address string)
	http     *http.Transport

	mu           sync.Mutex
	key, address string
}

// NewDialer returns a dialer that tries the address first, then looks the key up by mDNS, and calls
// moved if it is found elsewhere. With no key, it pins the first that it meets at the address.
func NewDialer(identity Identity, key, address string, moved func(address string)) *Dialer {
	d := &Dialer{identity: identity, key: key, address: address, moved: moved}
	d.http = &http.Transport{DialTLSContext: d.dial, ForceAttemptHTTP2: true, HTTP2: liveness, DisableCompression: true, IdleConnTimeout: 3 * time.Second}
	return d
}

// RoundTrip takes a request whose URL has only a path.
func (d *Dialer) RoundTrip(request *http.Request) (*http.Response, error) {
	request.URL = (&url.URL{Scheme: "https", Host: peerHost}).ResolveReference(request.URL)
	return d.http.RoundTrip(request)
}

// CloseIdleConnections is as an [http.Transport]'s.
func (d *Dialer) CloseIdleConnections() { d.http.CloseIdleConnections() }

// Key returns the pinned key.
func (d *Dialer) Key() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.key
}

func (d *Dialer) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	d.mu.Lock()
	key, last := d.key, d.address
	d.mu.Unlock()
	conn, err := d.connect(ctx, last)
	if err == nil || key == "" {
		return conn, err
	}
	announced, _ := Browse(ctx, lookUpWait) // The first failure says more.
	tried := 0
	for _, found := range announced {
		if found.Key != key || found.Address == last || tried == maxLookUps {
			continue
		}
		tried++
		if conn, err := d.connect(ctx, found.Address); err == nil {
			d.mu.Lock()
			d.address = found.Address
			d.mu.Unlock()
			d.moved(found.Address)
			return conn, nil
		}
	}
	return nil, err
}

func (d *Dialer) connect(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	plain, err := new(net.Dialer).DialContext(ctx, "tcp4", address)
	if err != nil {
		return nil, err
	}
	// A command that has been given up must not be delivered once the network is back.
	_ = plain.(*net.TCPConn).SetLinger(0) //nolint:forcetypeassert // It is TCP.
	config := d.identity.config()
	config.ServerName, config.InsecureSkipVerify, config.VerifyConnection = peerHost, true, d.verify // The pin takes the place of a chain.
	conn := tls.Client(plain, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = plain.Close()
		return nil, err
	}
	return conn, nil
}

func (d *Dialer) verify(state tls.ConnectionState) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := keyOf(state.PeerCertificates[0])
	if d.key != "" && d.key != key {
		return ErrOtherKey
	}
	d.key = key
	return nil
}
