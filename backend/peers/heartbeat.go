package peers

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
)

const (
	beatLimit = beatInterval + 15*time.Second
	beatGap   = 50 * time.Millisecond // However fast it answers.
	// A heartbeat to a Matrix device that is away waits on its homeserver, and is answered on its return.
	awayInterval = 10 * time.Minute
)

// keepWatching sends heartbeats until the peer is unpaired, and shows the cards that they bring back.
func (p *peer) keepWatching() {
	var (
		seen     *string // The card of the last heartbeat, if that was answered.
		withdraw = func() {}
		retry    = time.Second
	)
	defer func() { withdraw() }()
	for p.life.Err() == nil {
		connection := p.currentConnection()
		beat, err := p.beat(connection, seen)
		if err != nil || seen == nil || beat.CardID != *seen {
			withdraw()
			withdraw = p.show(beat)
		}
		problem, _ := errors.AsType[*agentapi.Problem](err)
		switch seen = nil; {
		case connection.Err() != nil:
			p.closeConnections()
			p.rest(beatInterval)
		case problem != nil:
			if p.note(problem); p.described().OnMatrix() && p.Info().State == agentapi.Offline {
				retry = awayInterval
			}
			p.rest(retry)
			retry = min(2*retry, beatInterval)
		default:
			p.note(nil)
			seen, retry = &beat.CardID, time.Second
		}
		action.Sleep(p.life, beatGap)
	}
}

func (p *peer) rest(length time.Duration) {
	select {
	case <-time.After(length):
	case <-p.wake:
	case <-p.life.Done():
	}
}

var errSilent = action.Errorf(action.Unavailable, "It does not answer.")

func (p *peer) beat(ctx context.Context, seen *string) (beat Beat, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, beatLimit, errSilent)
	defer cancel()
	path := watchPath
	if seen != nil {
		path += "?seen=" + url.QueryEscape(*seen)
	}
	if err := p.client.Do(ctx, http.MethodGet, path, nil, &beat); err != nil {
		return Beat{}, err
	}
	_ = p.settle(ctx) // The next heartbeat or call tries again.
	return beat, nil
}

// show puts a heartbeat's card, if it has one, to the person here, and sends back what they say.
func (p *peer) show(beat Beat) (withdraw func()) {
	if beat.CardID == "" {
		return func() {}
	}
	ctx, cancel := context.WithCancel(p.life)
	go func() {
		name := p.described().Name
		answer, err := p.options.Ask(ctx, name, beat.Card)
		if err != nil {
			return // The card runs out there, unless someone there answers it.
		}
		limited, cancel := context.WithTimeout(p.life, beatLimit)
		defer cancel()
		if err := p.client.Do(limited, http.MethodPost, answerPath, verdict{beat.CardID, answer}, &agentapi.Reply{}); err != nil {
			p.options.Log.Warn("Your answer was not taken", "by", name, "cause", err)
		}
	}()
	return cancel
}
