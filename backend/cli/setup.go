package cli

import (
	"context"
	"fmt"
	"os"

	"deskbridge/backend/consent"
	"deskbridge/backend/host"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"

	"github.com/spf13/cobra"
)

func (p *program) pair() *cobra.Command {
	var setup mindroom.Setup
	command := p.command("pair", "Claim a pairing code, and save nothing", func(ctx context.Context, h *host.Host) error {
		confirm, err := h.Claim(ctx, setup)
		if err == nil {
			printConfirm(confirm)
		}
		return err
	})
	command.Flags().StringVar(&setup.Code, "code", "", "pairing code from the chat")
	mindroom.ControllerFlags(command.Flags(), &setup.Controller)
	p.proxyFlags(command)
	_ = command.MarkFlagRequired("code")
	command.MarkFlagsRequiredTogether(append(controllerFlags, "code")...)
	return command
}

var controllerFlags = []string{"controller-user-id", "controller-device-id", "controller-ed25519"}

func printConfirm(confirm string) {
	fmt.Printf("The agent accepted the code. Send this line in the same chat:\n\n%s\n\n", confirm)
}

func (p *program) setup() *cobra.Command {
	var (
		given  mindroom.Setup
		apps   []string
		pasted bool
		flags  signInFlags
	)
	command := p.command("setup [-]", "Sign in if need be, pair with a MindRoom agent, and save it", func(ctx context.Context, h *host.Host) error {
		if err := flags.check(); err != nil {
			return err
		}
		setup, err := readSetup(ctx, given, pasted)
		if err != nil {
			return err
		}
		return runSetup(ctx, h, setup, apps, flags)
	})
	command.Long = `Send !desktop setup to your agent. Then run the command from its reply with "deskbridge" in place
of "mindroom desktop", or run "deskbridge setup -" and paste the reply. With a pasted reply,
--user-id and --homeserver choose a dedicated account in place of your own.`
	command.Args = func(_ *cobra.Command, arguments []string) error {
		if pasted = len(arguments) == 1 && arguments[0] == "-"; !pasted && (len(arguments) > 0 || given.Code == "") {
			return usagef("give --code and the three --controller flags from the chat, or - to paste the reply")
		}
		return nil
	}
	given.Flags(command.Flags())
	flags.declare(command)
	p.proxyFlags(command)
	command.Flags().StringArrayVar(&apps, "allow-app", nil, "app that the agent may see, such as primary-screen (repeatable)")
	command.MarkFlagsRequiredTogether(append(controllerFlags, "code")...)
	return command
}

// readSetup completes the flags from the pasted reply, and by asking.
func readSetup(ctx context.Context, setup mindroom.Setup, pasted bool) (mindroom.Setup, error) {
	if pasted {
		if interactive() {
			fmt.Fprintln(os.Stderr, "Paste the reply to !desktop setup, then press Enter and Ctrl+D:")
		}
		reply, err := await(ctx, func() (mindroom.Setup, error) { return mindroom.ParseSetup(os.Stdin) })
		if err != nil {
			return setup, err
		}
		reply.Prefer(setup)
		setup = reply
	}
	if len(setup.Agents) == 0 {
		if !interactive() {
			return setup, usagef("name the agent with --allow-agent")
		}
		agent, err := askLine(ctx, "Name of the agent, as in its configuration: ")
		if err != nil {
			return setup, err
		}
		setup.Agents = []string{agent}
	}
	return setup, setup.Validate()
}

func runSetup(ctx context.Context, h *host.Host, setup mindroom.Setup, apps []string, flags signInFlags) error {
	if err := (consent.Grant{Apps: apps}).Validate(); err != nil {
		return err
	}
	account := host.Account{Homeserver: setup.Homeserver, User: setup.User}
	signedIn, err := h.SignedIn(ctx, account)
	if err != nil {
		return err
	}
	say("Pairing with %s, device %s.", setup.Controller.User, setup.Controller.Device)
	if !signedIn {
		if _, err := flags.signIn(ctx, h, host.SignIn{Account: account, Proxy: matrix.Proxy{CloudflareAccess: setup.CloudflareAccess}}); err != nil {
			return err
		}
	}
	confirm, err := h.Pair(ctx, setup, apps)
	if err != nil {
		return err
	}
	printConfirm(confirm)
	if len(apps) == 0 {
		say("Then choose what the agent may reach with deskbridge access, and start with deskbridge run.")
	} else {
		say("Then start with deskbridge run.")
	}
	return nil
}
