package cli

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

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
	if device := status.Device; device != nil {
		say("Account: %s on %s, device %s", device.User, device.Homeserver, device.ID)
	}
	say("Storage: %s", status.Storage)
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
	var asJSON *bool
	limit := 50
	command := p.command("audit", "Show what agents asked for, and what came of it", func(_ context.Context, h *host.Host) error {
		entries, err := h.Audit(limit)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(append([]journal.AuditEntry{}, entries...))
		}
		if len(entries) == 0 {
			say("No agent has asked for anything yet.")
		}
		for _, e := range entries {
			say("%s  %-6s  %-16s  %-18s  %-12s  %5d ms  %s", e.Time.Format(time.DateTime), e.Door, e.Action, e.Decision, e.Outcome, e.DurationMs, e.Caller)
		}
		return nil
	})
	command.Flags().Var(bounded{&limit, 1, journal.MaxAuditEntries}, "limit", "how many of the newest entries")
	asJSON = jsonFlag(command)
	return command
}

func (p *program) doctor() *cobra.Command {
	var asJSON *bool
	command := p.command("doctor", "Check the display, the sign-in and each pairing", func(ctx context.Context, h *host.Host) error {
		findings := h.Doctor(ctx)
		for i, f := range findings {
			if f.Err != nil {
				findings[i].Detail = advise(f.Err)
			}
		}
		var err error
		if *asJSON {
			err = printJSON(findings)
		} else {
			for _, f := range findings {
				say("%-4s  %-8s  %s", f.Verdict, f.Check, f.Detail)
			}
		}
		if err == nil && slices.ContainsFunc(findings, func(f host.Finding) bool { return f.Verdict == host.Bad }) {
			err = errors.New("some checks failed")
		}
		return err
	})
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
		say("deskbridge %s %s/%s", host.Version(), runtime.GOOS, runtime.GOARCH)
		return nil
	}
	return command
}
