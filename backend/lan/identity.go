// Package lan is HTTPS on the local network. [Serve] listens on one private address and announces
// it by mDNS, [Browse] finds others, and [Dialer] reaches one whose key is pinned.
package lan

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// Identity is this computer's TLS key, with the certificate that it has signed for itself. Both are in DER.
type Identity struct {
	Certificate []byte `json:"certificate"`
	PrivateKey  []byte `json:"privateKey"`
}

// NewIdentity makes one. Its key is on P-256, since browsers take no Ed25519.
func NewIdentity() (i Identity, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return i, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Deskbridge"}, DNSNames: []string{peerHost},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(30, 0, 0), // Peers pin the key, and read no date.
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	if i.Certificate, err = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key); err != nil {
		return i, err
	}
	i.PrivateKey, err = x509.MarshalPKCS8PrivateKey(key)
	return i, err
}

// Key returns what others pin, or "" for an empty identity.
func (i Identity) Key() string {
	certificate, err := x509.ParseCertificate(i.Certificate)
	if err != nil {
		return ""
	}
	return keyOf(certificate)
}

// CertificateHash returns the SHA-256 of the certificate, as a browser shows it.
func (i Identity) CertificateHash() string {
	return strings.ToUpper(fmt.Sprintf("% x", sha256.Sum256(i.Certificate)))
}

func keyOf(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return hex.EncodeToString(sum[:])
}

// peerHost is the server name with which a peer asks to prove its own key. No browser can resolve it.
const peerHost = "peer.deskbridge.invalid"

func (i Identity) config() *tls.Config {
	key, _ := x509.ParsePKCS8PrivateKey(i.PrivateKey) // With none, each handshake fails.
	return &tls.Config{
		MinVersion: tls.VersionTLS13, NextProtos: []string{"h2", "http/1.1"}, SessionTicketsDisabled: true,
		Certificates: []tls.Certificate{{Certificate: [][]byte{i.Certificate}, PrivateKey: key}},
	}
}
