package action

import (
	"regexp"
	"strings"
)

var (
	wordStart      = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)
	credentialWord = regexp.MustCompile(`(^|[^a-z0-9])(authorization|cookie|credential|password|secret|signature|token|(private|api)[^a-z0-9]?key)s?($|[^a-z])`)
)

// NamesCredential reports whether a whole word of a key says that its value is a secret. No
// parameter has such a name, and a caller that sends one has been handed too much.
func NamesCredential(key string) bool {
	return credentialWord.MatchString(strings.ToLower(wordStart.ReplaceAllString(key, "$1$3 $2$4")))
}
