// Package cli is the deskbridge command. [Main] runs it.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"deskbridge/backend/host"
	"deskbridge/backend/matrix"
	"deskbridge/backend/visible"

	"github.com/spf13/cobra"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// program is the state that all subcommands share.
type program struct {
	storage string
	proxy   matrix.Proxy
	level   slog.LevelVar
	log     heldWriter
	changed chan struct{} // The host's status has changed.
	started bool          // The arguments were understood.
}

// usageError is a fault in the arguments that only the subcommand could see.
type usageError struct{ error }

func usagef(format string, arguments ...any) error {
	return usageError{fmt.Errorf(format, arguments...)}
}

// Main runs the command line and returns its exit status.
func Main(arguments []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	p := &program{log: heldWriter{to: os.Stderr}, changed: make(chan struct{}, 1)}
	root := &cobra.Command{
		Use: "deskbridge", Short: "Let AI agents use this computer, on terms set here",
		Version: fmt.Sprintf("%s %s/%s", host.Version(), runtime.GOOS, runtime.GOARCH), SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVarP(&p.storage, "storage-path", "s", "", "storage folder (default: DESKBRIDGE_STORAGE_PATH, or your data folder)")
	cobra.EnableCommandSorting = false
	root.AddCommand(
		p.setup(), p.server(), p.install(), p.apps(), p.access(), p.browser(), p.run(), p.status(), p.stop(), p.audit(), p.doctor(),
		p.mcp(), p.call(), p.function(), p.peer(), p.service(), p.login(), p.logout(), p.pair(), p.disconnect(), p.version(),
	)
	root.AddCommand(selfTestWindow())
	root.SetArgs(arguments)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	for line := range strings.Lines(advise(err)) {
		fmt.Fprintln(os.Stderr, "deskbridge:", visible.Escape(strings.TrimSpace(line)))
	}
	if _, misused := errors.AsType[usageError](err); misused || !p.started {
		fmt.Fprintf(os.Stderr, "See %s --help.\n", command.CommandPath())
		return exitUsage
	}
	return exitFailure
}

const pairAdvice = "send !desktop setup to your agent, then run deskbridge setup - and paste its reply"

// advice gives the next step at a terminal for failures that the window answers with a button.
var advice = map[error]string{
	matrix.ErrNotSignedIn:  pairAdvice + "; for a peer, use deskbridge login",
	host.ErrNotPaired:      pairAdvice + "; for an MCP client or a script, use deskbridge server local and deskbridge access --for local",
	host.ErrUnreachable:    "run deskbridge server lan for this network, or deskbridge login for Matrix",
	host.ErrNotOnLAN:       "run deskbridge server lan",
	matrix.ErrGuarded:      "pass --cloudflare-access or --matrix-http-headers-file",
	host.ErrNotRevoked:     "try again, or pass --force and remove the device in your account's settings",
	matrix.ErrSignedOut:    "run deskbridge login --replace, then send !desktop rotate to your agent and follow its reply",
	host.ErrNothingAllowed: "choose what agents may reach, for example with deskbridge access --allow-app primary-screen",
}

func advise(err error) string {
	for known, step := range advice {
		if errors.Is(err, known) {
			return err.Error() + "; " + step
		}
	}
	return err.Error()
}

// command returns a subcommand that runs on the open storage folder, and unless Args is set takes no arguments.
func (p *program) command(use, short string, run func(context.Context, *host.Host) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p.started = true
			proxy, err := p.chosenProxy()
			if err != nil {
				return err
			}
			h, err := host.Open(host.Options{
				Storage: p.storage, Proxy: proxy, Program: command.CommandPath(), Changed: p.noteChange,
				Log: slog.New(slog.NewTextHandler(&p.log, &slog.HandlerOptions{Level: &p.level})),
			})
			if err != nil {
				return err
			}
			err = run(command.Context(), h)
			return errors.Join(err, h.Close())
		},
	}
}

// take returns a check of a subcommand's arguments that stores them. The first least are required.
func take(least int, into ...*string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		for i, argument := range arguments[:min(len(arguments), len(into))] {
			*into[i] = argument
		}
		return cobra.RangeArgs(least, len(into))(command, arguments)
	}
}

func (p *program) noteChange() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// say prints one line, which may hold text from an agent or a server.
func say(format string, arguments ...any) {
	fmt.Println(visible.Escape(fmt.Sprintf(format, arguments...)))
}

// nameFlag adds a flag that says whom or where. A script's unset variable must not come to mean its default.
func nameFlag(command *cobra.Command, into *string, flag, usage string) {
	command.Flags().Func(flag, usage, func(given string) error {
		if *into = given; strings.TrimSpace(given) == "" {
			return errors.New("give a name, or leave the flag out")
		}
		return nil
	})
}

func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON")
}

func printJSON(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = fmt.Println(visible.EscapeJSON(encoded))
	}
	return err
}
