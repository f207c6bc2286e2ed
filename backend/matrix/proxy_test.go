package matrix

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"
)

func TestFaultyHeadersAreRefusedWithoutQuotingAValue(t *testing.T) {
	for text, cause := range map[string]string{
		`X-Key: hunter2`: "no JSON object", `{"X-Key": hunter2}`: "broken at line 1", `{}`: "names no header", `{"X-Key": ["hunter2"]}`: "one line of text",
		`{"X-Key": "hunter2\r\nHost: x"}`: "one line of text", `{"X-Key: hunter2": "x"}`: "not the name", `{"authorization": "hunter2"}`: "needed for Matrix",
		`{"x-key": "a", "X-KEY": "hunter2"}`: "twice",
	} {
		_, err := parseHeaders([]byte(text))
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCredentialsGoToOneOriginOnly(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Got", r.Header.Get("X-Key")) })
	homeserver, other := httptest.NewServer(echo), httptest.NewServer(echo)
	defer homeserver.Close()
	defer other.Close()
	origin, _ := url.Parse(homeserver.URL)
	client := http.Client{Transport: (&gate{headers: http.Header{"X-Key": {"secret"}}}).around(http.DefaultTransport, origin)}
	for address, want := range map[string]string{homeserver.URL: "secret", other.URL: ""} {
		response, err := client.Get(address)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.Header.Get("Got"))
	}
}

func FuzzHeaders(f *testing.F) {
	f.Add([]byte("\ufeff{\"a\": \"b\", // c\r\n}"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		headers, _ := parseHeaders(saved)
		for name, values := range headers {
			require.True(t, httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(values[0]))
			require.NotContains(t, ownHeaders, name)
		}
	})
}
