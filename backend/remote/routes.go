package remote

import (
	"embed"
	"io/fs"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
)

// The modes of the server, as its clients read them.
const (
	LocalOnly = "local"
	PairedLAN = "paired-lan"
	OpenLAN   = "yolo-lan"
)

// Transport says how the server is reached. It holds no secret.
type Transport struct {
	Name                   string   `json:"name"`
	Version                int      `json:"version"`
	Mode                   string   `json:"mode" enum:"local,paired-lan,yolo-lan"`
	AuthenticationRequired bool     `json:"authenticationRequired"`
	AgentBaseURL           string   `json:"agentBaseURL"`
	LANBaseURL             string   `json:"lanBaseURL,omitempty"`
	Transport              string   `json:"transport" enum:"loopback-http,lan-https,https-gateway"`
	TransportEncrypted     bool     `json:"transportEncrypted"`
	Gateway                *Gateway `json:"gateway,omitempty"`
	Pairing                struct {
		Available bool   `json:"available"`
		ExpiresAt string `json:"expiresAt,omitempty"`
	} `json:"pairing"`
	Endpoints map[string]string `json:"endpoints"`
}

// Gateway is an HTTPS proxy in front of the server.
type Gateway struct {
	URL          string `json:"url"`
	ExpectedHost string `json:"expectedHost"`
}

// Device is a paired device.
type Device struct {
	ID        string           `json:"id"`
	Name      string           `json:"name"`
	CreatedAt string           `json:"createdAt"`
	Caller    consent.CallerID `json:"-"`
}

// Computer is what the routes need of the bridge.
type Computer interface {
	// Transport returns the mode and the addresses.
	Transport() Transport
	// DeviceInvitation returns the last one, or nil.
	DeviceInvitation() *Invitation
	Devices() []Device
	Revoke(caller consent.CallerID) error
	// Overview returns what the page shows to a caller.
	Overview(caller consent.CallerID) any
	Stop()
}

type service struct {
	computer Computer
	attempts throttle
}

// DevicesPath lists the devices, and with an id after it revokes one.
const DevicesPath = "/api/v1/remote/devices"

// ServePairing adds the routes that need no caller, the page among them.
func ServePairing(routes *http.ServeMux, computer Computer) {
	s := &service{computer: computer, attempts: throttle{last: map[netip.Addr]attempt{}}}
	routes.HandleFunc("GET "+agentapi.StatusPath, s.status)
	routes.Handle("POST "+agentapi.PairPath, agentapi.WithJSON(s.pair))
	routes.HandleFunc("GET "+PagePath, servePage)
	routes.HandleFunc("GET "+PagePath+"/assets/{name}", servePage)
}

// Serve adds those that need one.
func Serve(routes *http.ServeMux, computer Computer) {
	s := &service{computer: computer}
	routes.HandleFunc("GET "+DevicesPath, s.devices)
	routes.HandleFunc("DELETE "+DevicesPath+"/{id}", s.revoke)
	routes.HandleFunc("GET /api/v1/remote/overview", func(w http.ResponseWriter, r *http.Request) {
		agentapi.WriteJSON(w, http.StatusOK, computer.Overview(agentapi.CallerOf(r.Context()).ID))
	})
	routes.Handle("POST /api/v1/remote/stop", agentapi.WithJSON(func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		computer.Stop()
		agentapi.WriteJSON(w, http.StatusOK, agentapi.Reply{OK: true})
	}))
}

func (s *service) status(w http.ResponseWriter, _ *http.Request) {
	t := s.computer.Transport()
	t.Name, t.Version, t.AuthenticationRequired, t.TransportEncrypted = "deskbridge", 1, t.Mode != OpenLAN, t.Mode != LocalOnly
	switch {
	case t.Gateway != nil:
		t.Transport = "https-gateway"
	case t.Mode == LocalOnly:
		t.Transport = "loopback-http"
	default:
		t.Transport = "lan-https"
	}
	if invitation := s.computer.DeviceInvitation(); t.Mode == PairedLAN && invitation.Open() {
		t.Pairing.Available, t.Pairing.ExpiresAt = true, invitation.Expires.UTC().Format(time.RFC3339)
	}
	t.Endpoints = map[string]string{"pair": agentapi.PairPath, "devices": DevicesPath, "commands": "/api/v1/commands"}
	agentapi.WriteJSON(w, http.StatusOK, t)
}

// DeviceList is the reply of DevicesPath.
type DeviceList struct {
	Devices []Device `json:"devices"`
}

// known returns the devices that a caller may know of: all, if it holds a token.
func (s *service) known(caller consent.CallerID) []Device {
	all := s.computer.Devices()
	if caller == agentapi.Local || slices.ContainsFunc(all, func(d Device) bool { return d.Caller == caller }) {
		return all
	}
	return nil
}

func (s *service) devices(w http.ResponseWriter, r *http.Request) {
	agentapi.WriteJSON(w, http.StatusOK, DeviceList{append([]Device{}, s.known(agentapi.CallerOf(r.Context()).ID)...)})
}

func (s *service) revoke(w http.ResponseWriter, r *http.Request) {
	caller := agentapi.CallerOf(r.Context()).ID
	known := s.known(caller)
	switch index := slices.IndexFunc(known, func(d Device) bool { return d.ID == r.PathValue("id") }); {
	case index < 0:
		agentapi.Fail(w, http.StatusNotFound, "No device has that id.")
	case caller != agentapi.Local && caller != known[index].Caller:
		agentapi.Fail(w, http.StatusForbidden, "A device can revoke only itself.")
	case s.computer.Revoke(known[index].Caller) != nil:
		agentapi.Fail(w, http.StatusInternalServerError, "The change could not be saved. Remove the device at the computer.")
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

// PagePath is where the page is.
const PagePath = "/connect"

// page is built from frontend/src/phone.
//
//go:embed all:page
var page embed.FS

func servePage(w http.ResponseWriter, r *http.Request) {
	file := "phone.html"
	if name := r.PathValue("name"); name != "" {
		file = "assets/" + name
	}
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; form-action 'none'; frame-ancestors 'none'; base-uri 'none'")
	built, _ := fs.Sub(page, "page") // The name is valid.
	http.ServeFileFS(w, r, built, file)
}
