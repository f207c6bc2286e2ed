package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"
	"deskbridge/backend/settings"

	"github.com/spf13/cobra"
)

func (p *program) access() *cobra.Command {
	var (
		name   string
		change consent.Change
		asJSON *bool
	)
	command := p.command("access", "Show or change what agents may reach", func(_ context.Context, h *host.Host) error {
		if !reflect.ValueOf(change).IsZero() {
			if err := h.ChangeAccess(name, change); err != nil {
				return err
			}
		}
		saved, err := h.Status()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(saved.Callers)
		}
		printCallers(h, saved.Callers)
		if running, err := h.StatusAnywhere(); err == nil && running.Connection != host.Off {
			say("The bridge is running. What you take away is gone now; what you add applies from its next start.")
		}
		return nil
	})
	flags := command.Flags()
	nameFlag(command, &name, "for", "local, or the `name` of the computer, device or MindRoom agent to change (default: all MindRoom agents)")
	flags.StringArrayVar(&change.AddApps, "allow-app", nil, "add an app, such as primary-screen (repeatable)")
	flags.StringArrayVar(&change.RemoveApps, "remove-app", nil, "remove an app (repeatable)")
	flags.BoolVar(&change.ClearApps, "clear-apps", false, "remove all apps")
	flags.StringArrayVar(&change.AddFolders, "allow-folder", nil, "add a folder, read-only (repeatable)")
	flags.StringArrayVar(&change.RemoveFolders, "remove-folder", nil, "remove a folder (repeatable)")
	flags.BoolVar(&change.ClearFolders, "clear-folders", false, "remove all folders")
	command.MarkFlagsMutuallyExclusive("allow-folder", "clear-folders")
	switchFlags(command, &change.Shell, "shell", "let agents ask to run shell commands, which you approve")
	switchFlags(command, &change.Clipboard, "clipboard", "let agents paste what you copied, and ask to read and write it")
	switchFlags(command, &change.Activity, "all-activity", "let a device see which actions other callers take")
	choiceFlag(command, &change.Browser, "browser", "let agents use a separate browser profile, or your own through its extension", "off", "separate", "extension")
	asJSON = jsonFlag(command)
	return command
}

func (p *program) apps() *cobra.Command {
	var asJSON *bool
	command := p.command("apps", "List the apps that can be allowed, with their ids", func(_ context.Context, h *host.Host) error {
		if *asJSON {
			return printJSON(h.Apps())
		}
		for _, app := range h.Apps() {
			say("%-40s %s%s", app.ID, app.Name, map[bool]string{true: " (running)"}[app.Running])
		}
		return nil
	})
	asJSON = jsonFlag(command)
	return command
}

// switchFlags declares --name and --no-name. The value stays nil when neither is given.
func switchFlags(command *cobra.Command, value **bool, name, usage string) {
	set := func(meaning bool) func(string) error {
		return func(text string) error {
			given, err := strconv.ParseBool(text)
			*value = new(given == meaning)
			return err
		}
	}
	command.Flags().BoolFunc(name, usage, set(true))
	command.Flags().BoolFunc("no-"+name, "undo --"+name, set(false))
	command.MarkFlagsMutuallyExclusive(name, "no-"+name)
}

func printCallers(h *host.Host, callers []host.CallerStatus) {
	if len(callers) == 0 {
		say("No agent is paired: %s.", pairAdvice)
	}
	known := h.Apps()
	for _, c := range callers {
		switch {
		case c.Kind == settings.Local:
			say("%s (local)", c.Name)
		case c.Kind == settings.Peer:
			say("%s (%s)%s", c.Name, c.Fingerprint, map[bool]string{true: ", which can answer this computer's requests"}[c.Delegate])
		case c.Kind != settings.MindRoom:
			say("%s%s", c.Name, map[bool]string{true: ", which sees all activity"}[c.Grant.Activity])
		case c.NeedsPairing:
			say("%s, which must be paired again: send it !desktop rotate", c.Name)
		default:
			say("%s, through %s", c.Name, c.Controller.User)
		}
		say("  Apps:      %s", list(c.Grant.Apps))
		say("  Folders:   %s", list(c.Grant.Folders))
		say("  Shell:     %s", shellState(c))
		say("  Clipboard: %s", onOff(c.Grant.Clipboard))
		say("  Browser:   %s", browserStates[c.Grant.Browser])
		if c.ControlSeconds > 0 {
			say("  Control:   for another %s", time.Duration(c.ControlSeconds)*time.Second)
		}
		for _, id := range c.Grant.Apps {
			if index := slices.IndexFunc(known, func(app host.App) bool { return app.ID == id }); index < 0 {
				say("  %s is neither installed nor running; deskbridge apps lists the ids.", id)
			} else if warning := known[index].Warning; warning != "" {
				say("  %s: %s", id, warning)
			}
		}
	}
}

func shellState(c host.CallerStatus) string {
	switch {
	case !c.Grant.Shell:
		return "off"
	case c.AutoApproveUntilStopped:
		return "on, without asking until stopped"
	case c.AutoApproveSeconds > 0:
		return fmt.Sprintf("on, without asking for another %s", time.Duration(c.AutoApproveSeconds)*time.Second)
	default:
		return "on; you approve each command, which then has your full account access"
	}
}

func list(items []string) string {
	return cmp.Or(strings.Join(items, ", "), "none")
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
