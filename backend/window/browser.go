package window

import (
	"deskbridge/backend/action"
	"deskbridge/backend/browser"
	"deskbridge/backend/host"
)

// BrowserSetup says what the browser needs, what is there, and what the person has chosen.
func (w *Window) BrowserSetup() (host.BrowserSetup, error) {
	return ask(w, func(h *host.Host) (host.BrowserSetup, error) { return h.BrowserSetup(w.ctx) })
}

// ChooseBrowser saves which browser and profile to use.
func (w *Window) ChooseBrowser(choice browser.Choice) error {
	return w.do(func(h *host.Host) error { return h.ChooseBrowser(choice) })
}

// PickBrowser lets the person pick the program of a browser that was not found.
func (w *Window) PickBrowser() error {
	path, err := w.frame.PickFile("Choose a Browser")
	if err != nil || path == "" {
		return err
	}
	return w.ChooseBrowser(browser.Choice{Executable: path})
}

// OpenExtensionPage shows the extension's store page in the person's default browser.
func (w *Window) OpenExtensionPage() { host.OpenInBrowser(browser.ExtensionURL) }

// SaveExtensionToken seals the token that the person pasted.
func (w *Window) SaveExtensionToken(pasted string) error {
	return w.do(func(h *host.Host) error { return h.SaveExtensionToken(pasted) })
}

// ForgetExtensionToken removes it.
func (w *Window) ForgetExtensionToken() error { return w.do((*host.Host).ForgetExtensionToken) }

// TestBrowser starts a mode's browser, and checks the connection.
func (w *Window) TestBrowser(mode string) error {
	return w.do(func(h *host.Host) error { return h.TestBrowser(w.ctx, action.BrowserMode(mode)) })
}
