package host

import (
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/functions"
	"deskbridge/backend/matrix"
	"deskbridge/backend/visible"
)

// Card is a run that waits for the person. The terminal and the window both show this.
type Card struct {
	ID           string        `json:"id"`
	Caller       string        `json:"caller"`
	Computer     string        `json:"computer,omitempty"` // The peer on which it would run, if not here.
	Risk         string        `json:"risk"`
	Steps        []Step        `json:"steps"`
	Conversation string        `json:"conversation,omitempty"`
	Offer        consent.Offer `json:"offer"`
	Warning      string        `json:"warning,omitempty"` // About look-alike characters in a command.
	SecondsLeft  int           `json:"secondsLeft"`
	Behind       int           `json:"behind"` // Other requests that wait.
}

// Step is a step as the person reads it.
type Step struct {
	Action string  `json:"action"`
	Risk   string  `json:"risk"`
	Params []Param `json:"params"`
}

// Param is one parameter, with nothing in it hidden.
type Param struct {
	Name    string         `json:"name"`
	Value   []visible.Span `json:"value"`
	Length  int            `json:"length"`  // In characters.
	CanVary bool           `json:"canVary"` // A saved function can take it from its caller.
}

// describeSteps shows each value whole, or with a limit its first characters.
func describeSteps(steps []action.Step, limit int) []Step {
	described := []Step{}
	for _, step := range steps {
		shown := Step{Action: step.Name, Risk: step.Need().Risk.String(), Params: []Param{}}
		for _, param := range step.Given() {
			text := fmt.Sprint(param.Value)
			if keys, ok := param.Value.(action.Keys); ok {
				text = strings.Join(keys, "+")
			} else if kind := reflect.TypeOf(param.Value).Kind(); kind == reflect.Float64 || kind == reflect.Slice {
				encoded, _ := matrix.Marshal(param.Value) // Parameters are plain values.
				text = string(encoded)
			}
			length := utf8.RuneCountInString(text)
			if limit > 0 && length > limit {
				text = visible.Cut(text, limit) + "..."
			}
			shown.Params = append(shown.Params, Param{Name: param.Name, Value: visible.Exact(text), Length: length, CanVary: functions.CanVary(param)})
		}
		described = append(described, shown)
	}
	return described
}

// Card returns the request to put to the person now, or nil.
func (b *Bridge) Card() *Card {
	view := b.authority.View()
	if view.Card == nil {
		return nil
	}
	if relayed := view.Card.Relayed; relayed != nil {
		card, _ := relayed.Subject.(Card)
		card.ID, card.SecondsLeft, card.Behind = view.Card.ID, seconds(view.Card.Left), card.Behind+view.Waiting-1
		return &card
	}
	return b.describeCard(view)
}

func (b *Bridge) describeCard(view consent.View) *Card {
	caller, _ := b.find(hasID(view.Card.Caller))
	var commands string
	for _, step := range view.Card.Steps {
		if command, ok := step.Params.(action.Execute); ok {
			commands += command.Command + command.Dir
		} else if script, ok := step.Params.(action.PageScript); ok {
			commands += script.Function
		}
	}
	return &Card{
		ID: view.Card.ID, Caller: nameOf(caller), Risk: action.RiskOf(view.Card.Steps).String(), Steps: describeSteps(view.Card.Steps, 0),
		Conversation: visible.Escape(view.Card.Conversation), Offer: view.Card.Offer, Warning: visible.LookAlikeWarning(commands),
		SecondsLeft: seconds(view.Card.Left), Behind: view.Waiting - 1,
	}
}

// Choice is an answer to a card, by the name that the terminal's prompt gives it.
type Choice string

var choices = map[Choice]consent.Answer{
	"r":  {},
	"a":  {Approve: true},
	"5":  {Approve: true, AlsoFor: 5 * time.Minute},
	"15": {Approve: true, AlsoFor: 15 * time.Minute},
	"60": {Approve: true, AlsoFor: 60 * time.Minute},
	"u":  {Approve: true, AlsoFor: consent.UntilStopped},
	"c":  {Approve: true, Standing: true},
}

// Answer gives the person's reply to a card.
func (b *Bridge) Answer(card string, choice Choice) error {
	answer, offered := choices[choice]
	if shown := b.Card(); !offered || answer.AlsoFor == consent.UntilStopped && shown != nil && shown.Computer != "" {
		return consent.ErrNotOffered
	}
	return b.authority.Answer(card, answer)
}

// Decline refuses a card that cannot be put to the person here, unless the delegate can show it. It reports which.
func (b *Bridge) Decline(card string) (refused bool) {
	if refused = !b.delegateShows(card); refused {
		b.authority.Decline(card)
	}
	return refused
}
