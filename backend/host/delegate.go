package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/peers"
	"deskbridge/backend/settings"
	"deskbridge/backend/visible"
)

// SetDelegate names the one peer that may answer this computer's cards, or with "" none. A bridge in
// another process drops its delegate at once, and takes a new one from its next start.
func (h *Host) SetDelegate(name string) error {
	defer h.options.Changed()
	named := func(c settings.Caller) bool { return c.Kind == settings.Peer && selects(name, c) }
	err := h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) {
		if _, err := selected(name, settings.OfKind(callers, settings.Peer)); name != "" && err != nil {
			return nil, fmt.Errorf("no computer named %q may use this one; deskbridge peer lists those that may", name)
		}
		for i, c := range callers {
			callers[i].Delegate = named(c)
		}
		return callers, nil
	})
	if err != nil {
		return err
	}
	bridge, err := h.Bridge()
	if err != nil {
		return h.narrowElsewhere(request{Delegate: &name})
	}
	bridge.setDelegate(named)
	return nil
}

func (b *Bridge) setDelegate(is func(settings.Caller) bool) {
	b.mu.Lock()
	for i, c := range b.callers {
		b.callers[i].Delegate = is(c)
	}
	b.mu.Unlock()
	b.authority.Reshow()
}

// delegated returns the view, if its card is one that the caller may answer as the delegate.
// MindRoom's are never passed on, nor are another computer's.
func (b *Bridge) delegated(caller consent.CallerID) (consent.View, bool) {
	view := b.authority.View()
	if delegate, _ := b.find(hasID(caller)); !delegate.Delegate || view.Card == nil {
		return view, false
	}
	asker, known := b.find(hasID(view.Card.Caller))
	return view, known && asker.Kind != settings.MindRoom
}

// delegateShows reports whether a card goes to a delegate that is online.
func (b *Bridge) delegateShows(card string) bool {
	delegate, _ := b.find(func(c settings.Caller) bool { return c.Delegate })
	view, delegated := b.delegated(idOf(delegate))
	b.mu.Lock()
	defer b.mu.Unlock()
	return delegated && view.Card.ID == card && time.Since(b.seen[idOf(delegate)]) < peers.OfflineAfter
}

func (s served) Beat(caller consent.CallerID) (beat peers.Beat, changed <-chan struct{}, known bool) {
	changed = s.b.authority.NextCard()
	_, known = s.b.find(hasID(caller))
	if view, delegated := s.b.delegated(caller); delegated {
		beat.CardID = view.Card.ID
		beat.Card, _ = json.Marshal(s.b.describeCard(view))
	}
	return beat, changed, known
}

func (s served) AnswerAs(caller consent.CallerID, card string, answer consent.Answer) error {
	if view, delegated := s.b.delegated(caller); !delegated || view.Card.ID != card {
		return errors.New("there is no such request for this computer to answer")
	}
	if answer.AlsoFor == consent.UntilStopped { // Nobody may be here to stop it.
		return consent.ErrNotOffered
	}
	return s.b.authority.Answer(card, answer)
}

// maxCard is far more than a person can read, and little enough that the window still answers.
const maxCard = 4 << 20

// askFor shows a peer's card here.
func (b *Bridge) askFor(ctx context.Context, computer string, sent json.RawMessage) (consent.Answer, error) {
	card, err := readCard(sent)
	if err != nil {
		return consent.Answer{}, err
	}
	card.Computer = computer
	return b.engine.AskFor(ctx, consent.Relayed{Subject: card, Left: time.Duration(card.SecondsLeft) * time.Second})
}

// spanKinds are the only ones that a peer's card keeps, since the window takes a kind as a style.
var spanKinds = []visible.Kind{visible.Plain, visible.Escaped, visible.LineBreak, visible.LookAlike}

// readCard makes text of what a peer sends, whatever it is meant to be.
func readCard(sent json.RawMessage) (card Card, err error) {
	if len(sent) > maxCard || json.Unmarshal(sent, &card) != nil || len(card.Steps) == 0 {
		return Card{}, errors.New("the card is not understood")
	}
	texts := []*string{&card.Caller, &card.Risk, &card.Conversation, &card.Warning}
	for i, step := range card.Steps {
		texts = append(texts, &card.Steps[i].Action, &card.Steps[i].Risk)
		card.Steps[i].Params = append([]Param{}, step.Params...)
		for j := range step.Params {
			param := &card.Steps[i].Params[j]
			texts, param.Value = append(texts, &param.Name), append([]visible.Span{}, param.Value...)
			for k, span := range param.Value {
				if !slices.Contains(spanKinds, span.Kind) {
					param.Value[k].Kind = visible.Plain
				}
				texts = append(texts, &param.Value[k].Text)
			}
		}
	}
	for _, text := range texts {
		*text = visible.Escape(*text)
	}
	return card, nil
}
