package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/browser"
	"deskbridge/backend/consent"
	"deskbridge/backend/host"
	"deskbridge/backend/mindroom"
	"deskbridge/platform"

	"github.com/spf13/cobra"
)

func (p *program) run() *cobra.Command {
	var (
		options        = host.StartOptions{Picture: host.DefaultPicture, EndOnStop: true}
		allowControl   bool
		leaseMinutes   = 15
		shellMinutes   int
		open           bool
		forAnyone      consent.Change
		browserSeconds = int(browser.DefaultTimeout.Seconds())
	)
	command := p.command("run", "Run the bridge in this terminal, until Ctrl+C", func(ctx context.Context, h *host.Host) error {
		if allowControl {
			options.Control = time.Duration(leaseMinutes) * time.Minute
		}
		options.AutoApprove = time.Duration(shellMinutes) * time.Minute
		options.BrowserTimeout = time.Duration(browserSeconds) * time.Second
		var err error
		if !open && len(forAnyone.AddApps)+len(forAnyone.AddFolders) > 0 {
			return usagef("--unauthenticated-app and --unauthenticated-folder need --unauthenticated-lan")
		} else if open {
			if options.Open, err = confirmOpening(ctx); err != nil {
				return err
			}
		}
		refuseSuspension()
		bridge, err := h.Start(ctx, options)
		if err == nil && open {
			err = h.ChangeAccess(string(agentapi.Anyone), forAnyone)
		}
		if err != nil {
			return err
		}
		return p.follow(h, bridge)
	})
	flags := command.Flags()
	mindroom.ControllerFlags(flags, &options.Controller)
	command.MarkFlagsRequiredTogether(controllerFlags...)
	flags.StringArrayVar(&options.Requesters, "allow-requester", nil, "for this run, in place of the saved requesters (repeatable)")
	flags.StringArrayVar(&options.Agents, "allow-agent", nil, "for this run, in place of the saved agents (repeatable)")
	flags.StringArrayVar(&options.Apps, "allow-app", nil, "for this run, in place of the saved apps (repeatable)")
	flags.BoolVar(&allowControl, "allow-control", false, "let agents click and type, until the lease ends")
	shortest, longest := int(consent.MinLease.Minutes()), int(consent.MaxLease.Minutes())
	flags.Var(bounded{&leaseMinutes, shortest, longest}, "lease-minutes", "length of that lease")
	flags.Var(bounded{&shellMinutes, shortest, longest}, "shell-auto-approve-minutes", "run shell commands without asking, for this long")
	flags.Var(bounded{&options.Picture.MaxWidth, 320, 3840}, "max-screenshot-width", "pictures are scaled down to this many pixels")
	flags.Var(bounded{&options.Picture.Quality, 40, 95}, "jpeg-quality", "quality of pictures")
	switchFlags(command, &options.Extension, "browser-extension", "for this run, let agents use your own browser through its extension")
	flags.StringVar(&options.Browser.Executable, "browser-executable", "", "for this run, the browser's program")
	flags.StringVar(&options.Browser.UserDataDir, "browser-user-data-dir", "", "for this run, the folder of its profiles, for the extension")
	flags.Var(bounded{&browserSeconds, 1, 120}, "browser-timeout-seconds", "time limit of one browser action")
	flags.BoolVar(&open, "unauthenticated-lan", false, "unsafe: for this run, let anyone on this network connect with no token")
	flags.StringArrayVar(&forAnyone.AddApps, "unauthenticated-app", nil, "an app that they may see (repeatable)")
	flags.StringArrayVar(&forAnyone.AddFolders, "unauthenticated-folder", nil, "a folder that they may read (repeatable)")
	p.proxyFlags(command)
	flags.FuncP("log-level", "l", "DEBUG, INFO, WARNING or ERROR (default INFO)", func(level string) error {
		return p.level.UnmarshalText([]byte(strings.Replace(strings.ToUpper(level), "WARNING", "WARN", 1)))
	})
	return command
}

func confirmOpening(ctx context.Context) (string, error) {
	if !interactive() {
		return "", errors.New("--unauthenticated-lan must be confirmed at a terminal")
	}
	say("Anyone on this network will be able to see what you allow them, ask you for control, and stop Deskbridge.")
	discardTypedInput()
	typed, err := askLine(ctx, fmt.Sprintf("To go ahead, type %q: ", host.OpenPhrase))
	return typed, cmp.Or(err, host.CheckOpenPhrase(typed))
}

// follow tells the person what changes, until the bridge ends.
func (p *program) follow(h *host.Host, bridge *host.Bridge) error {
	var shown host.Status
	asking := prompt{bridge: bridge, log: &p.log}
	defer p.log.release()
	for {
		var tick <-chan time.Time
		if asking.card != nil {
			tick = time.After(time.Second / 2)
		}
		select {
		case <-bridge.Done():
			if bridge.Err() == nil {
				say("Stopped.")
			}
			return bridge.Err()
		case line, more := <-asking.lines:
			asking.typed(line, more)
		case <-p.changed:
		case <-tick:
		}
		if asking.card == nil { // Nothing is printed over a prompt.
			shown = printChanges(h, shown)
		}
		asking.update()
	}
}

func printChanges(h *host.Host, shown host.Status) host.Status {
	status, err := h.Status()
	if err != nil || status.Connection == host.Off {
		return shown
	}
	if shown.Connection == "" {
		printCallers(h, status.Callers)
		if status.NoDesktop != "" {
			say("Apps cannot be used: %s.", status.NoDesktop)
		}
	}
	if status.NotShared != shown.NotShared {
		say("%s", cmp.Or(status.NotShared, "The screen is shared."))
	}
	if status.ServerURL != shown.ServerURL {
		say("%s", serverState(status))
	}
	if state := lanState(status); state != lanState(shown) {
		say("%s", cmp.Or(state, "Nothing can reach it on the network any more."))
	}
	if status.Connection == host.Online && status.Problem != "" && status.Problem != shown.Problem {
		say("Nothing can connect over Matrix: %s.", status.Problem)
	}
	if status.Connection != shown.Connection {
		printConnection(status)
	}
	if status.EmergencyStop && !shown.EmergencyStop {
		say("Emergency stop: the pointer reached the top-left corner. Control is off until you start the bridge again.")
	}
	return status
}

func printConnection(status host.Status) {
	switch status.Connection {
	case host.Online:
		elsewhere := platform.StopShortcut
		if host.Limits().StopKeys != "" {
			elsewhere = "deskbridge stop"
		}
		say("Desktop bridge online. Ctrl+C here or %s anywhere stops it; the pointer in the top-left corner ends control.", elsewhere)
	case host.Reconnecting:
		say("Offline, and trying again: %s.", status.Problem)
	case host.Off, host.Connecting:
	}
}

// bounded is an integer flag with a range.
type bounded struct {
	value     *int
	low, high int
}

func (b bounded) String() string { return strconv.Itoa(*b.value) }
func (b bounded) Type() string   { return fmt.Sprintf("%d-%d", b.low, b.high) }

func (b bounded) Set(text string) error {
	number, err := strconv.Atoi(text)
	if err != nil || number < b.low || number > b.high {
		return fmt.Errorf("give a whole number from %d to %d", b.low, b.high)
	}
	*b.value = number
	return nil
}
