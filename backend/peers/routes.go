package peers

import (
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
	"deskbridge/backend/lan"
)

// PairPath is the one route of a peer that is not yet known.
const PairPath = "/api/v1/peer/pair"

const (
	watchPath   = "/api/v1/peer/watch"
	answerPath  = "/api/v1/peer/answer"
	releasePath = "/api/v1/peer/release"
)

// ServePairing adds the route that takes the steps of a pairing on the LAN.
func ServePairing(routes *http.ServeMux, self func() Computer, invitation func() *Invitation) {
	routes.Handle("POST "+PairPath, agentapi.WithJSON(func(w http.ResponseWriter, r *http.Request, body []byte) {
		var step Step
		from, _ := netip.ParseAddrPort(r.RemoteAddr)
		other := Computer{Key: lan.PeerKey(r), Address: from.Addr().String()}
		if other.Key == "" || json.Unmarshal(body, &step) != nil {
			agentapi.Fail(w, http.StatusNotFound, "Computers are paired by a person, in Deskbridge's window or at a terminal.")
			return
		}
		agentapi.WriteJSON(w, http.StatusOK, invitation().Answer(r.Context(), self(), other, step))
	}))
}

// ExchangeOnLAN returns an exchange with whichever computer is at an address.
func ExchangeOnLAN(identity lan.Identity, address string) Exchange {
	dialer := lan.NewDialer(identity, "", address, func(string) {})
	client := &agentapi.Client{Transport: dialer, Name: address}
	return func(ctx context.Context, step Step) (answer Step, other Computer, err error) {
		err = client.Do(ctx, http.MethodPost, PairPath, step, &answer)
		return answer, Computer{Key: dialer.Key(), Address: address}, err
	}
}

// Beat answers a heartbeat. Only the delegate's has a card.
type Beat struct {
	CardID string          `json:"cardId,omitempty"`
	Card   json.RawMessage `json:"card,omitempty"`
}

type verdict struct {
	CardID string         `json:"cardId"`
	Answer consent.Answer `json:"answer"`
}

// Controlled is this computer, as those that use it meet it.
type Controlled interface {
	// Beat returns what a caller is to be told now, and a channel that is closed when that may have
	// changed. For one that is no longer paired, known is false.
	Beat(caller consent.CallerID) (beat Beat, changed <-chan struct{}, known bool)
	// AnswerAs takes the answer to a card, if the caller is the delegate.
	AnswerAs(caller consent.CallerID, card string, answer consent.Answer) error
	// Release ends a caller's control, auto-approval and commands.
	Release(caller consent.CallerID)
}

// beatInterval is how long a heartbeat is held while there is no news.
const beatInterval = 30 * time.Second

// NotPaired is what a caller is told once it has been unpaired.
const NotPaired = "This computer or device is not paired here, or no longer. A person can pair it in Deskbridge."

// Serve adds the routes for heartbeats, Stop and delegated approvals.
func Serve(routes *http.ServeMux, computer Controlled) {
	routes.HandleFunc("GET "+watchPath, func(w http.ResponseWriter, r *http.Request) {
		due, query := time.After(beatInterval), r.URL.Query()
		for hold := query.Has("seen"); ; {
			beat, changed, known := computer.Beat(agentapi.CallerOf(r.Context()).ID)
			switch {
			case !known:
				agentapi.Fail(w, http.StatusUnauthorized, NotPaired)
				return
			case r.Context().Err() != nil:
				agentapi.Fail(w, http.StatusServiceUnavailable, "Deskbridge has ended there.")
				return
			case !hold || beat.CardID != query.Get("seen"):
				agentapi.WriteJSON(w, http.StatusOK, beat)
				return
			}
			select {
			case <-changed:
			case <-r.Context().Done():
			case <-due:
				hold = false
			}
		}
	})
	routes.Handle("POST "+releasePath, agentapi.WithJSON(func(w http.ResponseWriter, r *http.Request, _ []byte) {
		computer.Release(agentapi.CallerOf(r.Context()).ID)
		agentapi.WriteJSON(w, http.StatusOK, agentapi.Reply{OK: true})
	}))
	routes.Handle("POST "+answerPath, agentapi.WithJSON(func(w http.ResponseWriter, r *http.Request, body []byte) {
		var given verdict
		err := json.Unmarshal(body, &given)
		if err == nil {
			err = computer.AnswerAs(agentapi.CallerOf(r.Context()).ID, given.CardID, given.Answer)
		}
		if err != nil {
			agentapi.Fail(w, http.StatusForbidden, err.Error())
			return
		}
		agentapi.WriteJSON(w, http.StatusOK, agentapi.Reply{OK: true})
	}))
}
