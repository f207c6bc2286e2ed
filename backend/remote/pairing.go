package remote

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
)

// Invitation is a code with which one device can pair.
type Invitation struct {
	Code    string
	Expires time.Time

	accept func(ctx context.Context, name, address string) (Paired, error)
	spent  atomic.Bool
}

// Invite makes a code. A device that brings it is put to accept, which asks the person and saves it.
func Invite(life time.Duration, accept func(ctx context.Context, name, address string) (Paired, error)) *Invitation {
	return &Invitation{Code: randomText(24), Expires: time.Now().Add(life).Round(0), accept: accept}
}

// Withdraw ends the code.
func (i *Invitation) Withdraw() { i.spent.Store(true) }

// Open reports whether the code can still be used. A nil invitation's cannot.
func (i *Invitation) Open() bool { return i != nil && !i.spent.Load() && time.Now().Before(i.Expires) }

// PairRequest is what a device sends.
type PairRequest struct {
	Code         string `json:"code" max:"128"`
	DeviceName   string `json:"deviceName" doc:"1 to 80 characters"`
	StayLoggedIn bool   `json:"stayLoggedIn,omitempty" doc:"For the device itself, which decides where it keeps its token"`
}

// Paired is what it gets, once.
type Paired struct {
	Device    Device `json:"device"`
	TokenType string `json:"tokenType"`
	Token     string `json:"token"`
}

const maxDeviceName = 80

func parsePairRequest(body []byte) (asked PairRequest, ok bool) {
	var members action.Object
	if json.Unmarshal(body, &members) != nil || action.Decode(members, &asked) != nil {
		return asked, false
	}
	asked.Code, asked.DeviceName = strings.TrimSpace(asked.Code), strings.TrimSpace(asked.DeviceName)
	length := len([]rune(asked.DeviceName))
	return asked, length > 0 && length <= maxDeviceName && !strings.ContainsFunc(asked.DeviceName, unicode.IsControl)
}

func (s *service) pair(w http.ResponseWriter, r *http.Request, body []byte) {
	client, _ := netip.ParseAddrPort(r.RemoteAddr)
	invitation := s.computer.DeviceInvitation()
	asked, wellFormed := parsePairRequest(body)
	if s.computer.Transport().Mode != PairedLAN {
		agentapi.Fail(w, http.StatusNotFound, "Devices can pair only while Deskbridge is reachable on the network.")
		return
	}
	if !wellFormed {
		agentapi.Fail(w, http.StatusBadRequest, "The body has code, a deviceName of 1 to 80 characters, perhaps stayLoggedIn, and no other keys.")
		return
	}
	const spent = "The code has expired, or has been used. Show a new one at the computer."
	switch wait := s.attempts.admit(client.Addr(), time.Now()); {
	case wait > 0:
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(wait.Seconds())))
		agentapi.Fail(w, http.StatusTooManyRequests, "There have been too many attempts. Try again in a moment.")
	case !invitation.Open():
		agentapi.Fail(w, http.StatusGone, spent)
	case subtle.ConstantTimeCompare([]byte(asked.Code), []byte(invitation.Code)) != 1:
		agentapi.Fail(w, http.StatusUnauthorized, "That is not the code that the computer shows now.")
	case invitation.spent.Swap(true): // Before anything is saved, so that no failure lets it be used again.
		agentapi.Fail(w, http.StatusGone, spent)
	default:
		s.attempts.forgive(client.Addr())
		if paired, err := invitation.accept(r.Context(), asked.DeviceName, client.Addr().String()); err != nil {
			agentapi.Fail(w, http.StatusForbidden, "The pairing was not confirmed at the computer.")
		} else {
			agentapi.WriteJSON(w, http.StatusCreated, paired)
		}
	}
}

// The wait after a failed attempt doubles each time, until its address has been quiet for a while.
const (
	firstWait    = 500 * time.Millisecond
	longestWait  = 30 * time.Second
	forgetAfter  = time.Minute
	maxAddresses = 256
)

// throttle limits the attempts of each address.
type throttle struct {
	mu   sync.Mutex
	last map[netip.Addr]attempt
}

type attempt struct {
	at   time.Time
	wait time.Duration
}

// admit returns how long an address must still wait. If that is zero, the attempt counts as failed until forgive.
func (t *throttle) admit(address netip.Addr, now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.last, func(_ netip.Addr, a attempt) bool { return now.Sub(a.at) >= forgetAfter })
	last, known := t.last[address]
	if left := last.at.Add(last.wait).Sub(now); known && left > 0 {
		return left
	}
	if !known && len(t.last) >= maxAddresses {
		return longestWait
	}
	t.last[address] = attempt{now, min(max(firstWait, 2*last.wait), longestWait)}
	return 0
}

func (t *throttle) forgive(address netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.last, address)
}
