// Package userfile handles files and text that a person made or named. See [Absolute], [Read],
// [JSONObject] and [CheckPrivate].
package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ExposedError is a complete message about a file that other users can reach.
type ExposedError struct{ error }

// Absolute is filepath.Abs for a path that a person typed, which may start with a "~" that no
// shell has expanded.
func Absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = filepath.Join(home, path[1:])
	}
	return filepath.Abs(path)
}

// Read returns a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is larger than %d bytes", path, limit)
	}
	return os.ReadFile(path)
}

// JSONObject returns as plain JSON the one object in what a person saved or pasted. It may be in
// UTF-16, have a byte order mark, comments and trailing commas, and have text around it.
func JSONObject(saved []byte) (json.RawMessage, error) {
	text, err := io.ReadAll(transform.NewReader(bytes.NewReader(saved), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	start, end := bytes.IndexByte(text, '{'), bytes.LastIndexByte(text, '}')
	if start < 0 || end < start || bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return nil, errors.New("it holds no JSON object")
	}
	object, err := hujson.Standardize(text[start : end+1])
	if err != nil {
		// The library goes on to quote the text, which may be a secret.
		place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
		return nil, fmt.Errorf("its JSON is broken at %s", place)
	}
	return object, nil
}
