package agentapi

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"deskbridge/backend/action"
)

// DiscoveryFile is in the storage folder while the server runs.
const DiscoveryFile = "agent-server.json"

// Discovery is what that file tells clients.
type Discovery struct {
	Version                int    `json:"version"`
	PID                    int    `json:"pid"`
	Port                   int    `json:"port"`
	BaseURL                string `json:"baseUrl"`
	MCPURL                 string `json:"mcpUrl"`
	RESTBaseURL            string `json:"restBaseUrl"`
	AuthenticationRequired bool   `json:"authenticationRequired"`
	Token                  string `json:"token"`
	Reach
}

// Reach says who beyond this computer can reach the API.
type Reach struct {
	Mode       string `json:"mode"`
	LANBaseURL string `json:"lanBaseUrl,omitempty"`
	GatewayURL string `json:"gatewayUrl,omitempty"`
}

// NewClient returns a client of the server of a storage folder. It reads the discovery file for each
// call, and so follows a restart and a new token. It sends nothing unless running says that a
// Deskbridge holds the folder: after a crash, the port may be anyone's.
func NewClient(storage string, running func() bool) *Client {
	// Idle connections go before the server would drop them, since a command is never sent twice.
	return &Client{Name: "Deskbridge", Transport: discovered{storage, running, &http.Transport{IdleConnTimeout: 3 * time.Second, DisableCompression: true}}}
}

type discovered struct {
	storage string
	running func() bool
	http    *http.Transport
}

var errNotRunning = action.Errorf(action.Unavailable,
	"Deskbridge's agent server is not running. The person at the computer can open Deskbridge, turn on Local agents and press Start, "+
		"or run: deskbridge server local && deskbridge run")

func (d discovered) RoundTrip(request *http.Request) (response *http.Response, err error) {
	var server Discovery
	if saved, err := os.ReadFile(filepath.Join(d.storage, DiscoveryFile)); err != nil || json.Unmarshal(saved, &server) != nil || !d.running() {
		return nil, errNotRunning
	}
	if request.URL, err = url.Parse(server.BaseURL + request.URL.RequestURI()); err != nil {
		return nil, errNotRunning
	}
	request.Header.Set("Authorization", "Bearer "+server.Token)
	response, err = d.http.RoundTrip(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return nil, errNotRunning
	}
	return response, err
}
