package browser

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzProblemIsOneShortLine(f *testing.F) {
	f.Add("### Error\nTimeoutError: \x1b[2mwaiting\x1b[22m\n  at /home/a/b.js")
	f.Fuzz(func(t *testing.T, text string) {
		problem := reply{text: text}.problem()
		require.NotContains(t, problem, "\n")
		require.LessOrEqual(t, utf8.RuneCountInString(problem), 601)
	})
}
