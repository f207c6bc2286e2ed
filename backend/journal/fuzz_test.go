package journal

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAuditCSVHoldsNoFormula(f *testing.F) {
	f.Add("a;=1;;@b\n\"")
	f.Fuzz(func(t *testing.T, caller string) {
		var written strings.Builder
		require.NoError(t, WriteAuditCSV(&written, []AuditEntry{{Caller: caller}}))
		rows, err := csv.NewReader(strings.NewReader(written.String())).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 2)
		for cell := range strings.SplitSeq(rows[1][1], ";") {
			require.NotRegexp(t, `^\s*[-=+@]`, cell)
		}
	})
}
