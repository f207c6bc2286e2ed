package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deskbridge/backend/host"
	"deskbridge/backend/visible"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"
)

// pairing returns a subcommand that only a person can run. Its host refuses it while an engine runs.
func (p *program) pairing(use, short string, run func(context.Context, *host.Host) error) *cobra.Command {
	return p.command(use, short, func(ctx context.Context, h *host.Host) error {
		if !interactive() {
			return errors.New("pairing is for a person at a terminal, or in the window")
		}
		return run(ctx, h)
	})
}

func confirmApplicant(ctx context.Context, applicant host.Applicant) bool {
	say("%s, at %s, has brought the code.", applicant.Name, applicant.From)
	if applicant.Fingerprint != "" {
		say("Its screen should show the fingerprint %s.", applicant.Fingerprint)
	}
	discardTypedInput()
	answer, err := askLine(ctx, "Pair it? It starts with no access. [y]es or [n]o: ")
	return err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(answer))
}

func sayPaired(paired host.CallerStatus, err error) error {
	if err == nil {
		say("%s is paired. Choose what it may reach with deskbridge access --for %q, and then start deskbridge run.", paired.Name, paired.OwnName)
	}
	return err
}

func (p *program) pairHere() *cobra.Command {
	return p.pairing("pair", "Show a code with which another computer can pair to use this one", func(ctx context.Context, h *host.Host) error {
		return sayPaired(h.InviteComputer(ctx, host.Desk{Confirm: confirmApplicant, Show: func(shown host.Invitation) {
			say("On the computer where the agent runs, choose Use Another Computer in the window, or run:")
			if shown.Address != "" {
				say("  deskbridge peer pair-with %s    (or %s)", shown.Name, shown.Address)
			}
			if shown.MatrixUser != "" {
				say("  deskbridge peer pair-with %s", shown.MatrixUser)
			}
			say("The code is %s %s. It lasts five minutes and one attempt. Type it there yourself, and give it to no agent.", shown.Code[:3], shown.Code[3:])
		}}))
	})
}

func (p *program) pairDevice() *cobra.Command {
	return p.pairing("pair-device", "Show a QR code with which a phone can pair", func(ctx context.Context, h *host.Host) error {
		return sayPaired(h.InviteDevice(ctx, host.Desk{Confirm: confirmApplicant, Show: func(shown host.Invitation) {
			if code, err := qrcode.New(shown.Link, qrcode.Low); err == nil {
				for line := range strings.Lines(code.ToSmallString(true)) {
					fmt.Printf("\x1b[30;107m%s\x1b[0m\n", strings.TrimSuffix(line, "\n")) // Black on white, whatever the theme.
				}
			}
			say("Scan it, or open %s", shown.Link)
			if say("It works once, within five minutes."); shown.Certificate != "" {
				say("The browser warns of Deskbridge's own certificate, whose SHA-256 is %s.", shown.Certificate)
			}
		}}))
	})
}

func (p *program) pairWith() *cobra.Command {
	var target string
	command := p.pairing("pair-with NAME|ADDRESS|@USER", "Pair with a computer that shows a code, so that local agents can use it", func(ctx context.Context, h *host.Host) error {
		code := func() (string, error) { return askLine(ctx, "The code that "+visible.Escape(target)+" shows: ") }
		paired, err := h.PairWith(ctx, target, code, func(joining host.Joining) {
			say("Confirm at %s. It should name %s, with the fingerprint %s.", joining.Other, joining.Name, joining.Fingerprint)
		})
		if err != nil {
			return err
		}
		say("Paired with %s (%s). What agents may reach there is chosen there.", paired.Name, paired.Fingerprint)
		status, err := h.Status()
		if len(status.Peers) == 1 {
			say("As the only peer, it is now where MCP calls go unless they name local.")
		}
		if status.Server == host.ServerOff {
			say("The agent server is off. Turn it on with deskbridge server local.")
		}
		return err
	})
	command.Args = take(1, &target)
	return command
}
