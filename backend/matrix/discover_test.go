package matrix

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddressesThatMeanTheSameCompareEqual(t *testing.T) {
	for _, server := range []string{"example.org", " Example.ORG\n", "https://example.org/", "HTTPS://example.org:443//", "https://example.org/#/login"} {
		normal, err := Normalize(server)
		require.NoError(t, err)
		assert.Equal(t, "https://example.org", normal)
	}
	for _, server := range []string{"", "ftp://example.org", "https://me:secret@example.org", "two words"} {
		_, err := Normalize(server)
		assert.Error(t, err, server)
	}
}

func TestPlainHTTPIsForPrivateNetworksOnly(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1": false, "::1": false, "192.168.1.4": false, "100.100.1.1": false, "203.0.113.9": true} {
		assert.Equal(t, want, public(t.Context(), address), address)
	}
}

func TestPasswordFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request was passed on") }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = w.Write([]byte(`{"flows": [{"type": "m.login.password"}]}`))
			return
		}
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	}))
	defer redirecting.Close()
	server, err := Reach(t.Context(), redirecting.URL, Proxy{})
	require.NoError(t, err)
	defer server.Close()
	assert.ErrorContains(t, server.SignInWithPassword(t.Context(), "me", "secret"), "HTTP 307")
}
