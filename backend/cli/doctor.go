package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"deskbridge/backend/host"
	"deskbridge/platform/pad"

	"github.com/spf13/cobra"
)

func (p *program) doctor() *cobra.Command {
	var (
		asJSON                  *bool
		selfTest, withClipboard bool
		findings                []host.Finding
	)
	report := func(f host.Finding) {
		if f.Err != nil {
			f.Detail = advise(f.Err)
		}
		if findings = append(findings, f); !*asJSON {
			say("%-4s  %-9s  %s", f.Verdict, f.Check, f.Detail)
		}
	}
	command := p.command("doctor", "Check the display, the sign-in and each pairing", func(ctx context.Context, h *host.Host) (err error) {
		switch {
		case selfTest:
			if !*asJSON {
				fmt.Fprintln(os.Stderr, "This moves the pointer and types, in a window of its own. Leave the pointer and keyboard alone until it ends.")
			}
			err = host.SelfTest(ctx, withClipboard, report)
		case withClipboard:
			return usagef("--with-clipboard belongs to --self-test")
		default:
			for _, f := range h.Doctor(ctx) {
				report(f)
			}
		}
		if *asJSON {
			err = errors.Join(err, printJSON(findings))
		}
		if err == nil && slices.ContainsFunc(findings, func(f host.Finding) bool { return f.Verdict == host.Bad }) {
			err = errors.New("some checks failed")
		}
		return err
	})
	command.Flags().BoolVar(&selfTest, "self-test", false, "try capture, input and elements on a test window, and print a report for a bug")
	command.Flags().BoolVar(&withClipboard, "with-clipboard", false, "let the self-test replace what the clipboard holds")
	p.proxyFlags(command)
	asJSON = jsonFlag(command)
	return command
}

func selfTestWindow() *cobra.Command {
	return &cobra.Command{
		Use: host.PadCommand, Hidden: true, DisableFlagParsing: true, // A coordinate may be negative.
		RunE: func(command *cobra.Command, arguments []string) error {
			context.AfterFunc(command.Context(), func() { os.Exit(exitFailure) })
			return pad.Main(arguments)
		},
	}
}
