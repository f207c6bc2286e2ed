package rules

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseNumber(f *testing.F) {
	f.Add(" 0x1p-2 ")
	f.Add("NaN")
	f.Fuzz(func(t *testing.T, text string) {
		if number, err := ParseNumber(text, -1, 100); err == nil {
			require.True(t, number >= -1 && number <= 100)
		}
	})
}
