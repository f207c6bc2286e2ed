package cli

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/host"
	"deskbridge/backend/journal"

	"github.com/spf13/cobra"
)

func (p *program) status() *cobra.Command {
	var asJSON *bool
	command := p.command("status", "Show the bridge, and who may do what", func(_ context.Context, h *host.Host) error {
		status, err := h.StatusAnywhere()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(status)
		}
		printStatus(h, status)
		return nil
	})
	asJSON = jsonFlag(command)
	return command
}

func printStatus(h *host.Host, status host.Status) {
	if status.Connection == host.Off {
		say("Bridge:  not running")
	} else {
		say("Bridge:  %s, in %s", status.Connection, status.Holder)
	}
	if status.Problem != "" {
		say("         %s", status.Problem)
	}
	if status.Stopped {
		say("         Stopped: agents are refused until you resume in the window.")
	}
	if status.EmergencyStop {
		say("         The emergency stop is on.")
	}
	for _, limit := range append([]string{status.NotShared}, status.Limits...) {
		if limit != "" {
			say("Desktop: %s", limit)
		}
	}
	if device := status.Device; device != nil {
		say("Account: %s on %s, device %s", device.User, device.Homeserver, device.ID)
	}
	if status.Server != host.ServerOff {
		say("Server:  %s", cmp.Or(status.ServerURL, "on from the next start"))
	}
	if state := lanState(status); state != "" {
		say("         %s", state)
	}
	say("Storage: %s", status.Storage)
	printPeers(status)
	printCallers(h, status.Callers)
}

func (p *program) stop() *cobra.Command {
	return p.command("stop", "Stop all that agents are doing, in the terminal or the window", func(_ context.Context, h *host.Host) error {
		holder, err := h.StopAnywhere()
		switch {
		case errors.Is(err, host.ErrNotRunning):
			say("The bridge is not running.")
		case err != nil:
			return err
		default:
			say("Stopped %s.", holder)
		}
		return nil
	})
}

func (p *program) audit() *cobra.Command {
	var (
		asJSON  *bool
		export  string
		filter  = journal.AuditFilter{Limit: 50}
		command *cobra.Command
	)
	command = p.command("audit", "Show what agents asked for, and what came of it", func(_ context.Context, h *host.Host) error {
		if !slices.Contains([]action.Status{"", action.Completed, action.Failed, action.Unknown, action.NotExecuted}, action.Status(filter.Outcome)) {
			return usagef("--outcome is completed, failed, unknown or not_executed")
		}
		if export != "" {
			if !command.Flags().Changed("limit") {
				filter.Limit = 0
			}
			count, err := h.ExportAudit(filter, export)
			if err == nil {
				say("Wrote %d entries to %s.", count, export)
			}
			return err
		}
		entries, err := h.Audit(filter)
		if err != nil {
			return err
		}
		if slices.Reverse(entries); *asJSON {
			return printJSON(entries)
		}
		if len(entries) == 0 {
			say("No such request is in the log.")
		}
		for _, e := range entries {
			say("%s  %-6s  %-20s  %-18s  %-12s  %5d ms  %s", e.Time.Format(time.DateTime), e.Door, e.Action, e.Decision, e.Outcome, e.DurationMs, e.Caller)
		}
		return nil
	})
	command.Flags().Var(bounded{&filter.Limit, 1, journal.MaxAuditEntries}, "limit", "how many of the newest entries")
	command.Flags().StringVar(&filter.Caller, "caller", "", "only callers with this in their name")
	command.Flags().StringVar(&filter.Action, "action", "", "only actions with this in their name")
	command.Flags().StringVar(&filter.Outcome, "outcome", "", "only completed, failed, unknown or not_executed")
	command.Flags().Var(bounded{&filter.Hours, 1, 100_000}, "hours", "only the last so many hours")
	command.Flags().StringVar(&export, "export", "", "write all that match to this .csv or .json file")
	asJSON = jsonFlag(command)
	return command
}

func (p *program) version() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Show the version", Args: cobra.NoArgs}
	asJSON := jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		p.started = true
		if *asJSON {
			return printJSON(map[string]string{"version": host.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH})
		}
		say("deskbridge %s", command.Root().Version)
		return nil
	}
	return command
}
