package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"deskbridge/backend/host"
	"deskbridge/backend/matrix"
	"deskbridge/backend/settings"
	"deskbridge/backend/userfile"

	"github.com/spf13/cobra"
)

const (
	accessVariable  = "MINDROOM_DESKTOP_CLOUDFLARE_ACCESS"
	headersVariable = "MINDROOM_DESKTOP_MATRIX_HTTP_HEADERS_FILE"
)

// proxyFlags declares the flags of a subcommand that reaches the homeserver.
func (p *program) proxyFlags(command *cobra.Command) {
	flags := command.Flags()
	if flags.Lookup("cloudflare-access") == nil {
		flags.BoolVar(&p.proxy.CloudflareAccess, "cloudflare-access", false, "the homeserver is behind Cloudflare Access")
	}
	flags.StringVar(&p.proxy.HeadersFile, "matrix-http-headers-file", "", "private JSON file with the headers that a proxy in front of the homeserver wants")
}

// chosenProxy completes the flags from the environment.
func (p *program) chosenProxy() (matrix.Proxy, error) {
	word := strings.ToLower(strings.TrimSpace(os.Getenv(accessVariable)))
	access, _ := strconv.ParseBool(word)
	proxy := p.proxy.Or(matrix.Proxy{CloudflareAccess: access || word == "yes" || word == "on", HeadersFile: os.Getenv(headersVariable)})
	var err error
	if proxy.HeadersFile != "" {
		proxy.HeadersFile, err = userfile.Absolute(proxy.HeadersFile)
	}
	return proxy, err
}

// signInFlags are what login and setup share.
type signInFlags struct {
	method      string
	provider    string
	openBrowser *bool
}

func (f *signInFlags) declare(command *cobra.Command) {
	command.Flags().StringVar(&f.method, "login-method", string(host.Auto), "auto (SSO where the homeserver has it), password or sso")
	command.Flags().StringVar(&f.provider, "sso-idp", "", "the SSO provider, where there are several")
	switchFlags(command, &f.openBrowser, "open-browser", "open SSO in the browser, beside printing its address (default)")
}

func (f *signInFlags) check() error {
	method := host.Method(strings.ToLower(f.method))
	switch f.method = string(method); {
	case !slices.Contains([]host.Method{host.Auto, host.Password, host.SSO}, method):
		return usagef("--login-method is auto, password or sso")
	case method == host.Password && f.provider != "":
		return usagef("--sso-idp cannot go with --login-method password")
	}
	return nil
}

func (f *signInFlags) signIn(ctx context.Context, h *host.Host, how host.SignIn) (matrix.Device, error) {
	how.Method, how.Provider = host.Method(f.method), f.provider
	how.AskPassword = func(user, homeserver string) (string, error) { return askPassword(ctx, user, homeserver) }
	how.Visit = func(address string) {
		say("Sign in at this address, in a browser on this computer. Ctrl+C cancels.")
		fmt.Println(address)
		if f.openBrowser == nil || *f.openBrowser {
			host.OpenInBrowser(address)
		}
	}
	device, err := h.SignIn(ctx, how)
	if status, statusErr := h.Status(); err == nil && statusErr == nil && status.KeyPlace == settings.InFile {
		say("No keyring answered, so the key that protects this setup is in an owner-only file in %s.", status.Storage)
	}
	return device, err
}

func (p *program) login() *cobra.Command {
	var (
		how   host.SignIn
		flags signInFlags
	)
	command := p.command("login", "Sign this computer in to Matrix as a new device", func(ctx context.Context, h *host.Host) error {
		if err := flags.check(); err != nil {
			return err
		}
		before, err := h.Status()
		if err != nil {
			return err
		}
		device, err := flags.signIn(ctx, h, how)
		if err != nil {
			return err
		}
		say("User: %s", device.User)
		say("Device: %s", device.ID)
		say("Ed25519: %s", device.Key)
		if old := before.Device; old != nil {
			say("Remove the old device %s in the settings of %s, and send !desktop rotate to each agent.", old.ID, old.User)
		}
		return nil
	})
	command.Flags().StringVar(&how.User, "user-id", "", "Matrix user, such as @my-laptop:example.org; with SSO, the only one that is accepted")
	command.Flags().StringVar(&how.Homeserver, "homeserver", "", "URL or server name (default: the one in the user id)")
	command.Flags().BoolVar(&how.Replace, "replace", false, "replace the saved device; agents must then pair with the new one")
	flags.declare(command)
	p.proxyFlags(command)
	return command
}

func (p *program) logout() *cobra.Command {
	var force bool
	command := p.command("logout", "Remove this computer's device from its Matrix account", func(ctx context.Context, h *host.Host) error {
		if err := h.SignOut(ctx, force); err != nil {
			return err
		}
		say("Signed out. Grants are kept, for when their agents are paired again.")
		return nil
	})
	command.Flags().BoolVar(&force, "force", false, "forget the device here even if it cannot be removed from the account")
	p.proxyFlags(command)
	return command
}

func (p *program) disconnect() *cobra.Command {
	var name string
	command := p.command("disconnect AGENT", "Forget a MindRoom agent, with its grant", func(_ context.Context, h *host.Host) error {
		names, err := h.Unpair(name, settings.MindRoom)
		for _, gone := range names {
			say("Disconnected %s. Send !desktop disconnect in its chat too.", gone)
		}
		return err
	})
	command.Args = take(1, &name)
	return command
}
