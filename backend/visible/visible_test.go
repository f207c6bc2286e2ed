package visible

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExactMarksWhatCouldMislead(t *testing.T) {
	assert.Equal(t, []Span{
		{Plain, "rm "},
		{LookAlike, "са"},
		{Plain, "t"},
		{Escaped, `\\`},
		{Plain, "n"},
		{LineBreak, `\n`},
		{Escaped, `\xa0`},
		{Escaped, `\u202e`},
		{Escaped, `\U000e0100`},
		{LookAlike, "\ufffd"},
	}, Exact("rm саt\\n\n\u00a0\u202e\U000e0100\ufffd"))
	assert.Empty(t, LookAlikeWarning("plain\u202e"))
}

// What is shown can be read back into the text, so no two texts are shown alike.
func FuzzExact(f *testing.F) {
	f.Add("echo \"\\x1b\" \x1b[2K\r\t\u2028\u3164é\x85")
	f.Add("a\\\nb\u0085\U0001d159")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		shown := Join(Exact(text))
		require.False(t, strings.ContainsFunc(shown, func(r rune) bool { return !showable(r) }))
		var read []rune
		for shown != "" {
			r, _, rest, err := strconv.UnquoteChar(shown, 0)
			require.NoError(t, err)
			read, shown = append(read, r), rest
		}
		require.Equal(t, text, string(read))
	})
}
