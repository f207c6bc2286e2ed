package reference

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the files in docs")

func indented(t *testing.T, value any) []byte {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	require.NoError(t, encoder.Encode(value))
	return file.Bytes()
}

func TestDocsAreThoseOfTheCatalogue(t *testing.T) {
	for name, want := range map[string][]byte{"actions.md": Page(), "api/openapi.json": indented(t, OpenAPI()), "api/postman.json": indented(t, Postman())} {
		path := filepath.Join("../../docs", name)
		if *update {
			require.NoError(t, os.WriteFile(path, want, 0o644))
		}
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got), "docs/%s is out of date; run build/task reference", name)
	}
}
