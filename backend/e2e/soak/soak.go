// Package soak gives the fault tests their size and their seed. They are short unless
// DESKBRIDGE_SOAK is set, as build/task soak does.
package soak

import (
	"cmp"
	"crypto/sha256"
	"math/rand/v2"
	"os"
	"testing"
)

// Size returns how much a test is to do.
func Size(short, long int) int {
	if os.Getenv("DESKBRIDGE_SOAK") != "" {
		return long
	}
	return short
}

// Random returns the same choices for the same test and DESKBRIDGE_SEED, which is any text.
func Random(t testing.TB) *rand.Rand {
	seed := cmp.Or(os.Getenv("DESKBRIDGE_SEED"), "1")
	t.Log("DESKBRIDGE_SEED is", seed)
	return rand.New(rand.NewChaCha8(sha256.Sum256([]byte(t.Name() + seed))))
}
