package host

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/visible"
)

// Card is a shell command that waits for the person. The terminal and the window both show this.
type Card struct {
	ID          string         `json:"id"`
	Agent       string         `json:"agent"`
	Requester   string         `json:"requester"`
	Command     []visible.Span `json:"command"`
	Folder      []visible.Span `json:"folder"`
	Length      int            `json:"length"`            // Of the command, in characters.
	Warning     string         `json:"warning,omitempty"` // About look-alike characters.
	SecondsLeft int            `json:"secondsLeft"`
	Behind      int            `json:"behind"` // Other requests that wait.
}

// Card returns the request to put to the person now, or nil.
func (b *Bridge) Card() *Card {
	view := b.authority.View()
	if view.Card == nil {
		return nil
	}
	command, caller := view.Card.Command, b.caller(view.Card.Caller)
	return &Card{
		ID: view.Card.ID, Agent: visible.Escape(caller.Agent), Requester: visible.Escape(caller.Requester),
		Command: visible.Exact(command.Command), Folder: visible.Exact(command.Dir), Length: utf8.RuneCountInString(command.Command),
		Warning: visible.LookAlikeWarning(command.Command + command.Dir), SecondsLeft: seconds(view.Card.Left), Behind: view.Waiting - 1,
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
}

// ErrNoSuchChoice means that an answer is none of those offered.
var ErrNoSuchChoice = errors.New("that is not one of the choices")

// Answer gives the person's reply to a card.
func (b *Bridge) Answer(card string, choice Choice) error {
	answer, offered := choices[choice]
	if !offered {
		return ErrNoSuchChoice
	}
	return b.authority.Answer(card, answer)
}

// Decline refuses a card that cannot be put to the person.
func (b *Bridge) Decline(card string) { b.authority.Decline(card) }

// AllowWithoutAsking gives a caller auto-approval for as long as one of a card's choices does.
func (b *Bridge) AllowWithoutAsking(caller consent.CallerID, choice Choice) error {
	return b.authority.AutoApprove(caller, choices[choice].AlsoFor)
}

// RevokeShell ends a caller's auto-approval, rejects what it has waiting, and kills its commands.
func (b *Bridge) RevokeShell(caller consent.CallerID) error {
	return b.authority.RevokeShell(caller)
}

// Command is a started shell command, as the person sees it.
type Command struct {
	Handle  string              `json:"handle"`
	Preview string              `json:"preview"`
	State   action.CommandState `json:"state"`
	Seconds int                 `json:"seconds"`
}

// previewLength is in characters.
const previewLength = 200

func (b *Bridge) commandsOf(caller consent.CallerID) []Command {
	commands := []Command{}
	for _, handle := range b.shell.Handles() {
		if handle.Owner == string(caller) {
			preview := visible.Join(visible.Exact(visible.Cut(handle.Command, previewLength)))
			commands = append(commands, Command{Handle: handle.ID, Preview: preview, State: handle.State, Seconds: int(handle.Elapsed.Seconds())})
		}
	}
	return commands
}

// KillCommand kills one of a caller's commands at once.
func (b *Bridge) KillCommand(caller consent.CallerID, handle string) error {
	_, err := b.shell.Kill(action.Call{Context: context.Background(), Owner: string(caller)}, action.Kill{Handle: handle, Force: true})
	return err
}

// outputTail is how many of the newest bytes of each stream the person is shown.
const outputTail = 4 << 10

// CommandOutput returns the newest output of a command, safe to show.
func (b *Bridge) CommandOutput(caller consent.CallerID, handle string) (string, error) {
	out, err := b.shell.Check(action.Call{Context: context.Background(), Owner: string(caller)}, action.Check{Handle: handle})
	var lines []string
	for _, stream := range []*action.Stream{&out.Stdout, out.Stderr} {
		if stream != nil {
			for line := range strings.Lines(strings.ToValidUTF8(string(stream.Text[max(0, len(stream.Text)-outputTail):]), "")) {
				lines = append(lines, visible.Escape(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
			}
		}
	}
	return strings.Join(lines, "\n"), err
}
