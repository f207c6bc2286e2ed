package cli

import (
	"fmt"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/host"
	"deskbridge/backend/visible"
)

// cardText puts a value that has a space in it on a line of its own, so that it cannot pass for several.
func cardText(card *host.Card) string {
	var text strings.Builder
	if card.Computer != "" {
		fmt.Fprintf(&text, "\nThis would run on the computer %s, which has you answer for it.", card.Computer)
	}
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
		if fmt.Fprintf(&text, "%d. %s (%s)", i+1, step.Action, step.Risk); step.Action == action.ShellExecute.Name {
			text.WriteString("\n")
			writeCommand(&text, step, "   ")
			continue
		}
		var below string
		for _, param := range step.Params {
			if value := visible.Join(param.Value); value == "" || strings.Contains(value, " ") {
				below += fmt.Sprintf("   %s: %s\n", param.Name, value)
			} else {
				fmt.Fprintf(&text, "  %s: %s", param.Name, value)
			}
		}
		text.WriteString("\n" + below)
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
		line += ", [5]/[15]/[60] minutes" + map[bool]string{true: ", [u]ntil stopped"}[card.Computer == ""]
	}
	if card.Offer.Lease {
		line += ", control for [15]/[60] minutes"
	}
	if card.Offer.Standing {
		line += ", this [c]onversation for 30 minutes"
	}
	return line + ": "
}
