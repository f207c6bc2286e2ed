package remote

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"strings"
)

// Tokens has the SHA-256 of each device's token, by the device's id.
type Tokens map[string][]byte

func randomText(size int) string {
	secret := make([]byte, size)
	_, _ = rand.Read(secret) // It never fails.
	return base64.RawURLEncoding.EncodeToString(secret)
}

// NewToken returns a new device's id and token, and what is kept of the token.
func NewToken() (id, token string, digest []byte) {
	id = strings.ToLower(rand.Text())
	token = id + "." + randomText(32)
	sum := sha256.Sum256([]byte(token))
	return id, token, sum[:]
}

// Holder returns the id of the device that has a token.
func (t Tokens) Holder(token string) (id string, known bool) {
	id, _, _ = strings.Cut(token, ".")
	sum := sha256.Sum256([]byte(token))
	return id, subtle.ConstantTimeCompare(t[id], sum[:]) == 1
}
