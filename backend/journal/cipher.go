package journal

import (
	"crypto/aes"
	"crypto/cipher"
	"fmt"
)

// KeySize is the length of the store's key in bytes.
const KeySize = 32

// Cipher seals secrets, commands and replies under the store's key, with AES-256-GCM.
type Cipher struct{ aead cipher.AEAD }

// NewCipher returns the cipher for a key.
func NewCipher(key []byte) (*Cipher, error) {
	if len(key) != KeySize {
		return nil, fmt.Errorf("the key has %d bytes in place of %d", len(key), KeySize)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Cipher{aead: aead}, err
}

// Seal encrypts plain.
func (c *Cipher) Seal(plain []byte) []byte {
	return c.aead.Seal(nil, nil, plain, nil)
}

// Open decrypts what Seal returned.
func (c *Cipher) Open(sealed []byte) ([]byte, error) {
	plain, err := c.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, fmt.Errorf("stored data does not match the store's key: %w", err)
	}
	return plain, nil
}

// Unlock gives the database its key. Until then, nothing sealed can be read or written.
func (db *DB) Unlock(c *Cipher) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.cipher = c
}

// Cipher returns what Unlock was given.
func (tx *Tx) Cipher() *Cipher { return tx.db.cipher }
