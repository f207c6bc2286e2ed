package tesseract

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseWords(f *testing.F) {
	f.Add("level\tpage_num\n5\t1\t1\t1\t1\t1\t10\t20\t30\t40\t96.5\tSave\n5\t1\t1\t1\t2\t1\t10\t70\t30\t40\t-1\t \n")
	f.Fuzz(func(t *testing.T, table string) {
		line := 0
		for _, word := range parseWords(table, 2) {
			require.Len(t, strings.Fields(word.Text), 1)
			require.Contains(t, []int{line, line + 1}, word.Line)
			line = word.Line
		}
	})
}
