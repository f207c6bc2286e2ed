package cli

import (
	"fmt"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/host"
	"deskbridge/backend/visible"
)

// cardText writes each value on a line of its own, which no value can break.
func cardText(card *host.Card) string {
	var text strings.Builder
	if len(card.Steps) == 1 && card.Offer.AutoApproval {
		fmt.Fprintf(&text, "\nShell command from %s\n", card.Caller)
		writeCommand(&text, card.Steps[0], "")
		return text.String()
	}
	fmt.Fprintf(&text, "\nRequest from %s, %s risk\n", card.Caller, card.Risk)
	if card.Offer.Standing {
		fmt.Fprintf(&text, "Conversation: %s\n", card.Conversation)
	}
	for i, step := range card.Steps {
		fmt.Fprintf(&text, "%d. %s (%s)\n", i+1, step.Action, step.Risk)
		if step.Action == action.ShellExecute.Name {
			writeCommand(&text, step, "   ")
			continue
		}
		for _, param := range step.Params {
			fmt.Fprintf(&text, "   %s: %s\n", param.Name, visible.Join(param.Value))
		}
	}
	return text.String()
}

func writeCommand(text *strings.Builder, step host.Step, indent string) {
	params := map[string]host.Param{}
	for _, param := range step.Params {
		params[param.Name] = param
	}
	fmt.Fprintf(text, "%[1]sFolder: %[2]s\n%[1]sCommand, %[3]d characters: %[4]s\n",
		indent, visible.Join(params["cwd"].Value), params["command"].Length, visible.Join(params["command"].Value))
}

func choicesLine(card *host.Card) string {
	line := "[a]pprove once, [r]eject"
	if card.Offer.AutoApproval {
		line += ", [5]/[15]/[60] minutes, [u]ntil stopped"
	}
	if card.Offer.Lease {
		line += ", control for [15]/[60] minutes"
	}
	if card.Offer.Standing {
		line += ", this [c]onversation for 30 minutes"
	}
	return line + ": "
}
