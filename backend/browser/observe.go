package browser

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/imaging"
	"deskbridge/backend/userfile"
)

const snapshotTool = "browser_snapshot"

// onElements returns a tool that needs a page with no dialog open, and each of the targets that is given.
func onElements(name string, given arguments, targets ...string) tool {
	targets = slices.DeleteFunc(targets, func(target string) bool { return target == "" })
	return tool{name, given, terms{Answers: new(noDialog), Targets: targets}}
}

// Tabs lists the tabs.
func (b *Browser) Tabs(call action.Call, _ action.None) (action.Page, error) {
	return b.perform(call, request{tool: listTabs, anyPage: true})
}

// Snapshot lists the current page's elements.
func (b *Browser) Snapshot(call action.Call, p action.Snapshot) (action.Page, error) {
	return b.perform(call, request{tool: onElements(snapshotTool, arguments{"target": p.Ref, "depth": p.Depth}, p.Ref), maxChars: cmp.Or(p.MaxChars, defaultMaxChars)})
}

// Console reads the current page's messages.
func (b *Browser) Console(call action.Call, p action.Console) (action.Page, error) {
	return b.perform(call, request{tool: onElements("browser_console_messages", arguments{"level": p.Level}), maxChars: defaultMaxChars})
}

// Screenshot takes a picture of the current page.
func (b *Browser) Screenshot(call action.Call, p action.PageShot) (action.Page, error) {
	page, picture, err := b.fetch(call, request{tool: onElements("browser_take_screenshot", arguments{"type": "jpeg", "target": p.Ref, "fullPage": p.FullPage}, p.Ref)})
	if err != nil {
		return page, err
	}
	bounds := b.options.Picture.Fitted()
	if p.MaxWidth > 0 {
		bounds = imaging.Options{MaxWidth: p.MaxWidth, Quality: bounds.Quality}
	}
	if page.Image, err = imaging.Shrink(picture, bounds); err != nil {
		return action.Page{}, action.Errorf(action.Unreadable, "The picture could not be scaled: %v. Ask for a part of the page.", err)
	}
	return page, nil
}

// PDF prints the current page.
func (b *Browser) PDF(call action.Call, p action.OnPage) (action.Page, error) {
	page, document, err := b.fetch(call, request{tool: onElements("browser_pdf_save", arguments{}), on: &p})
	page.PDF = document
	return page, err
}

// maxFetched bounds a picture or a PDF.
const maxFetched = 20 << 20

// fetch runs a tool that writes a file, and takes that file off the disk.
func (b *Browser) fetch(call action.Call, q request) (action.Page, []byte, error) {
	name := rand.Text()
	q.arguments["filename"] = name
	page, err := b.perform(call, q)
	c := b.running(call.Browser)
	if c == nil {
		return action.Page{}, nil, cmp.Or(err, errLost)
	}
	path := filepath.Join(c.work, name)
	defer os.Remove(path)
	if err != nil {
		return page, nil, err
	}
	data, err := userfile.Read(path, maxFetched)
	if err != nil {
		return action.Page{}, nil, action.Errorf(action.Unreadable, "The browser made no file of at most %d MiB. Ask for a part of the page.", maxFetched>>20)
	}
	return page, data, nil
}

const defaultWaitMs = 5000

// Wait waits for a text to come or go, or for a time. The page may change meanwhile.
func (b *Browser) Wait(call action.Call, p action.PageWait) (action.Page, error) {
	if page, err := b.Tabs(call, action.None{}); err != nil {
		return page, err
	}
	if !b.usable(b.sightings.last(call).url) {
		return action.Page{}, errForbiddenPage
	}
	given := arguments{"time": float64(cmp.Or(p.TimeoutMs, defaultWaitMs)) / 1000}
	if p.Text != "" {
		given[map[bool]string{false: "text", true: "textGone"}[p.Gone]] = p.Text
	}
	return b.perform(call, request{tool: onElements("browser_wait_for", given), follows: true})
}
