package host

import (
	"context"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/consent"
	"deskbridge/backend/visible"
)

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
	for _, handle := range b.parts.Shell.Handles() {
		if handle.Owner == string(caller) {
			preview := visible.Join(visible.Exact(visible.Cut(handle.Command, previewLength)))
			commands = append(commands, Command{Handle: handle.ID, Preview: preview, State: handle.State, Seconds: int(handle.Elapsed.Seconds())})
		}
	}
	return commands
}

// KillCommand kills one of a caller's commands at once.
func (b *Bridge) KillCommand(caller consent.CallerID, handle string) error {
	_, err := b.parts.Shell.Kill(action.Call{Context: context.Background(), Owner: string(caller)}, action.Kill{Handle: handle, Force: true})
	return err
}

// outputTail is how many of the newest bytes of each stream the person is shown.
const outputTail = 4 << 10

// CommandOutput returns the newest output of a command, safe to show.
func (b *Bridge) CommandOutput(caller consent.CallerID, handle string) (string, error) {
	out, err := b.parts.Shell.Check(action.Call{Context: context.Background(), Owner: string(caller)}, action.Check{Handle: handle})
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
