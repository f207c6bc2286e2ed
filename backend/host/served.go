package host

import (
	"strings"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
	"deskbridge/backend/matrix"
	"deskbridge/backend/peers"
	"deskbridge/backend/remote"
	"deskbridge/backend/settings"
)

var deviceTokens = settings.Preference[remote.Tokens]{Name: "device_tokens", Secret: true}

// served is the bridge as other computers and devices meet it. Nothing here widens a grant.
type served struct{ b *Bridge }

func (s served) identify(door string, matches func(settings.Caller) bool) (agentapi.Caller, bool) {
	c, known := s.b.find(matches)
	if !known {
		return agentapi.Caller{}, false
	}
	s.b.mu.Lock()
	back := time.Since(s.b.seen[idOf(c)]) >= peers.OfflineAfter
	s.b.seen[idOf(c)] = time.Now()
	s.b.mu.Unlock()
	if back {
		s.b.host.options.Changed()
	}
	return agentapi.Caller{ID: idOf(c), Name: nameOf(c), Door: door}, true
}

func (s served) ByKey(key string) (agentapi.Caller, bool) {
	paired := s.b.pairedNetwork() != nil
	return s.identify("lan", func(c settings.Caller) bool {
		return paired && c.Kind == settings.Peer && c.Key == key && c.Controller == matrix.Pin{}
	})
}

func (s served) ByToken(token string) (agentapi.Caller, bool) {
	tokens, _ := deviceTokens.Get(s.b.host.store) // With none, nobody is let in.
	id, held := tokens.Holder(token)
	held = held && s.b.pairedNetwork() != nil
	return s.identify("lan", func(c settings.Caller) bool { return held && c.Kind == settings.Device && c.Key == id })
}

func (s served) Anyone() (agentapi.Caller, bool) { return s.identify("lan", isAnyone) }

func (s served) byPin(pin matrix.Pin) (agentapi.Caller, bool) {
	return s.identify("matrix", func(c settings.Caller) bool { return c.Kind == settings.Peer && c.Controller == pin })
}

func (s served) Transport() remote.Transport {
	reach := s.b.reach()
	t := remote.Transport{Mode: reach.Mode, LANBaseURL: reach.LANBaseURL, AgentBaseURL: reach.LANBaseURL}
	if reach.GatewayURL != "" {
		t.AgentBaseURL, t.Gateway = reach.GatewayURL, &remote.Gateway{URL: reach.GatewayURL, ExpectedHost: strings.TrimPrefix(reach.GatewayURL, "https://")}
	}
	if server := s.b.currentServer(); server != nil && reach.Mode == remote.LocalOnly {
		t.AgentBaseURL = server.BaseURL
	}
	return t
}

func (s served) DeviceInvitation() *remote.Invitation {
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	return s.b.invited.device
}

func deviceOf(c settings.Caller) remote.Device {
	return remote.Device{ID: c.Key, Name: c.Name, CreatedAt: c.Paired.UTC().Format(time.RFC3339), Caller: idOf(c)}
}

func (s served) Devices() (list []remote.Device) {
	for _, c := range settings.OfKind(s.b.admitted(), settings.Device) {
		list = append(list, deviceOf(c))
	}
	return list
}

func (s served) Revoke(caller consent.CallerID) error {
	_, err := s.b.host.Unpair(string(caller), settings.Device)
	return err
}

func (s served) Stop() { s.b.Stop() }

func (s served) Release(caller consent.CallerID) { s.b.endAuthority(hasID(caller)) }

// Overview is what a phone shows.
type Overview struct {
	Computer    string     `json:"computer"`
	Stopped     bool       `json:"stopped"`
	Apps        []string   `json:"apps"`
	Folders     int        `json:"folders"`
	AllActivity bool       `json:"allActivity"`
	Activity    []Activity `json:"activity"`
}

// overviewRuns is how many of the newest runs it has.
const overviewRuns = 30

func (s served) Overview(caller consent.CallerID) any {
	view := s.b.authority.View()
	grant := view.Caller(caller).Grant
	overview := Overview{Computer: s.b.host.network().Name, Stopped: view.Paused, Apps: []string{}, AllActivity: grant.Activity, Activity: []Activity{}}
	if view.Paused || caller == agentapi.Anyone && grant.Empty() {
		return overview
	}
	overview.Apps, overview.Folders = append(overview.Apps, grant.Apps...), len(grant.Folders)
	for _, run := range s.b.feed.List() {
		if (grant.Activity || run.CallerID == caller) && len(overview.Activity) < overviewRuns {
			shown := describeActivity(run)
			shown.Problem, shown.Pictures = "", 0 // An error can quote what a caller sent or saw.
			overview.Activity = append(overview.Activity, shown)
		}
	}
	return overview
}
