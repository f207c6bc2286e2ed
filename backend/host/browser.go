package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/browser"
	"deskbridge/backend/settings"
	"deskbridge/backend/shell"
)

var (
	browserChoice  = settings.Preference[browser.Choice]{Name: "browser"}
	extensionToken = settings.Preference[string]{Name: "extension_token", Secret: true}
)

// browserOptions lets the parts of a choice for one run replace the saved ones.
func (h *Host) browserOptions(override browser.Choice, timeout time.Duration, environment func() []string) browser.Options {
	return browser.Options{
		Dir: filepath.Join(h.store.Dir, "browser"), Timeout: cmp.Or(timeout, browser.DefaultTimeout), Environment: environment,
		IsOwn: func(*url.URL) bool { return false },
		Setup: func(mode action.BrowserMode) (browser.Choice, string, error) {
			choice, err := browserChoice.Get(h.store)
			if override.Executable != "" && override.Executable != choice.Executable {
				choice = browser.Choice{Executable: override.Executable} // The rest was another browser's.
			}
			if choice.UserDataDir = cmp.Or(override.UserDataDir, choice.UserDataDir); err != nil || mode != action.ExtensionBrowser {
				return choice, "", err
			}
			token, err := h.extensionToken()
			return choice, token, err
		},
	}
}

func (b *Bridge) openBrowser() error {
	override, err := b.options.Browser.Checked()
	options := b.host.browserOptions(override, b.options.BrowserTimeout, b.parts.Shell.Environment)
	options.Picture, options.OpenFile, options.IsOwn = b.options.Picture, b.parts.Folders.Open, b.isOwn
	b.parts.Browser = browser.New(options)
	b.parts.Browser.Sweep()
	b.closers = append(b.closers, b.parts.Browser.Close)
	return err
}

// withBrowser lends the capability: the bridge's if this process runs one.
func (h *Host) withBrowser(use func(*browser.Browser)) {
	if bridge, err := h.Bridge(); err == nil {
		use(bridge.parts.Browser)
		return
	}
	login := shell.New(func() {})
	defer login.Close()
	own := browser.New(h.browserOptions(browser.Choice{}, 0, login.Environment))
	defer own.Close()
	use(own)
}

// BrowserSetup is what the browser needs, what is there, and what the person has chosen.
type BrowserSetup struct {
	Found        browser.Findings `json:"found"`
	Choice       browser.Choice   `json:"choice"`
	Token        string           `json:"token"` // Where the extension's is: "saved", "environment" or "".
	ExtensionURL string           `json:"extensionUrl"`
}

// BrowserSetup starts no browser.
func (h *Host) BrowserSetup(ctx context.Context) (BrowserSetup, error) {
	choice, err := browserChoice.Get(h.store)
	setup := BrowserSetup{Choice: choice, ExtensionURL: browser.ExtensionURL}
	h.withBrowser(func(b *browser.Browser) { setup.Found = b.Survey(ctx, choice) })
	saved, tokenErr := extensionToken.Get(h.store)
	if os.Getenv(browser.TokenVariable) != "" {
		setup.Token = "environment"
	} else if saved != "" {
		setup.Token = "saved"
	}
	return setup, errors.Join(tokenErr, err)
}

// ChooseBrowser saves a choice, which applies when a browser is next started.
func (h *Host) ChooseBrowser(choice browser.Choice) error {
	choice, err := choice.Checked()
	if err != nil {
		return err
	}
	return browserChoice.Set(h.store, choice)
}

// TestBrowser starts a mode's browser, and returns nil once a tab is attached.
func (h *Host) TestBrowser(ctx context.Context, mode action.BrowserMode) (err error) {
	if mode != action.SeparateBrowser && mode != action.ExtensionBrowser {
		return errors.New("the browser to test is separate or extension")
	}
	h.withBrowser(func(b *browser.Browser) { err = b.Try(ctx, mode) })
	if err != nil && action.AsError(err).Code == action.TimedOut {
		return errors.New("the browser did not connect in time; check that the extension is in the chosen profile, and allow the connection on its page")
	}
	return err
}

// SaveExtensionToken takes the token as the extension's page, or a line of a .env file, has it.
func (h *Host) SaveExtensionToken(pasted string) error {
	token, err := parseExtensionToken(pasted)
	if err != nil {
		return err
	}
	return extensionToken.Set(h.store, token)
}

// ForgetExtensionToken has the extension ask the person at each connection again.
func (h *Host) ForgetExtensionToken() error { return extensionToken.Clear(h.store) }

func (h *Host) extensionToken() (string, error) {
	given := os.Getenv(browser.TokenVariable)
	if given == "" {
		return extensionToken.Get(h.store)
	}
	token, err := parseExtensionToken(given)
	if err != nil {
		return "", fmt.Errorf("%s: %w", browser.TokenVariable, err)
	}
	return token, nil
}

var pastedToken = regexp.MustCompile(`^(?:(?:export\s+|set\s+|\$env:)?["']?` + browser.TokenVariable + `["']?\s*[=:]\s*)?["'` + "`" + `]?([\w+/.~-]{16,256}={0,2})["'` + "`" + `]?[,;]?$`)

func parseExtensionToken(pasted string) (string, error) {
	match := pastedToken.FindStringSubmatch(strings.Trim(pasted, "\ufeff \t\r\n"))
	if match == nil || strings.HasPrefix(match[1], browser.TokenVariable) {
		return "", errors.New("that is not the extension's token; copy the one line with " + browser.TokenVariable + " from its page")
	}
	return match[1], nil
}
