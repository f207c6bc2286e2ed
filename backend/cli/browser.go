package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/browser"
	"deskbridge/backend/host"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func (p *program) browser() *cobra.Command {
	var (
		choice                        browser.Choice
		automatic, token, forgetToken bool
		test                          *string
		asJSON                        *bool
	)
	command := p.command("browser", "Check and set up the browser that agents may use", func(ctx context.Context, h *host.Host) (err error) {
		if automatic || choice != (browser.Choice{}) {
			err = h.ChooseBrowser(choice)
		}
		if err == nil && token {
			err = saveToken(h)
		} else if err == nil && forgetToken {
			err = h.ForgetExtensionToken()
		}
		if err == nil && test != nil {
			if err = h.TestBrowser(ctx, action.BrowserMode(*test)); err == nil && !*asJSON {
				say("The connection works.")
			}
		}
		if err != nil {
			return err
		}
		setup, err := h.BrowserSetup(ctx)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(setup)
		}
		printBrowserSetup(setup)
		return nil
	})
	flags := command.Flags()
	flags.StringVar(&choice.Executable, "executable", "", "save the browser's program; with the next two, it replaces the last choice")
	flags.StringVar(&choice.UserDataDir, "user-data-dir", "", "save the folder of its profiles, for the extension")
	flags.StringVar(&choice.Profile, "profile", "", `save the profile's folder, such as "Profile 1", for the extension`)
	flags.BoolVar(&automatic, "automatic", false, "forget the choice, and let Deskbridge find the browser")
	flags.BoolVar(&token, "token", false, "read the extension's token from standard input, and save it")
	flags.BoolVar(&forgetToken, "forget-token", false, "forget that token")
	choiceFlag(command, &test, "test", "start the browser and check the connection", "separate", "extension")
	command.MarkFlagsMutuallyExclusive("token", "forget-token")
	for _, part := range []string{"executable", "user-data-dir", "profile"} {
		command.MarkFlagsMutuallyExclusive("automatic", part)
	}
	asJSON = jsonFlag(command)
	return command
}

// choiceFlag declares a flag that takes one of some words. The value stays nil when it is not given.
func choiceFlag(command *cobra.Command, value **string, name, usage string, words ...string) {
	command.Flags().Func(name, fmt.Sprintf("%s: `%s`", usage, strings.Join(words, "|")), func(word string) error {
		if *value = new(strings.ToLower(word)); !slices.Contains(words, **value) {
			return fmt.Errorf("give one of %s", strings.Join(words, ", "))
		}
		return nil
	})
}

func saveToken(h *host.Host) error {
	const maxPasted = 4 << 10
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, maxPasted)) }
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		fmt.Fprintln(os.Stderr, "Paste the extension's token, which is not shown, and press Enter.")
		read = func() ([]byte, error) { return term.ReadPassword(input) }
	}
	pasted, err := read()
	if err != nil {
		return err
	}
	return h.SaveExtensionToken(string(pasted))
}

func printBrowserSetup(setup host.BrowserSetup) {
	found := setup.Found
	say("Node.js:        %s", cmp.Or(found.NodeProblem, found.Node))
	say("Playwright MCP: %s%s", found.Version, map[bool]string{false: ", which npm downloads at the first start"}[found.Downloaded])
	automatic := fmt.Sprintf("automatic: %s for separate, and %s for extension", cmp.Or(found.AutomaticBrowser, "none"), cmp.Or(found.AutomaticProfile, "none"))
	say("Chosen:         %s", cmp.Or(strings.Join(slices.DeleteFunc(
		[]string{setup.Choice.Executable, setup.Choice.UserDataDir, setup.Choice.Profile}, func(part string) bool { return part == "" }), ", "), automatic))
	say("Extension:      %s", setup.ExtensionURL)
	say("Its token:      %s", map[string]string{"": "none, so the browser asks you each time", "saved": "saved", "environment": "from " + browser.TokenVariable}[setup.Token])
	if len(found.Browsers) == 0 {
		say("No Chrome, Brave, Edge or Chromium was found. Install one, or pass --executable.")
	}
	for _, b := range found.Browsers {
		say("%s: %s", b.Name, b.Executable)
		for _, profile := range b.Profiles {
			say("  %s (%s), %s the extension", profile.Folder, profile.Name, map[bool]string{true: "with", false: "without"}[profile.Extension])
		}
	}
}

var browserStates = map[action.BrowserMode]string{
	"":                      "off",
	action.SeparateBrowser:  "separate; a profile of its own, with whatever is signed in there",
	action.ExtensionBrowser: "extension; it reads the tabs of your profile, and with control acts as you on every site that you are signed in to",
}
