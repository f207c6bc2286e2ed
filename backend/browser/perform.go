package browser

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"deskbridge/backend/action"
	"deskbridge/backend/visible"
)

// request is a tool with the rules that apply to it.
type request struct {
	tool
	on       *action.OnPage // If set, it is for the page that the caller last observed.
	starts   bool           // It may launch the browser.
	changes  bool           // Once it has been sent, a failure leaves its outcome unknown.
	anyPage  bool           // It reads nothing of the current page, which may then be one that agents cannot use.
	follows  bool           // It reads whichever page the tab comes to.
	maxChars int            // Of its text; zero drops that.
}

const (
	defaultMaxChars = 32_000
	blankPage       = "about:blank"
	errorPage       = "chrome-error://chromewebdata/"
)

var (
	errForbiddenPage = action.Errorf(action.Protected, "The current tab has no http or https page that agents may use. Open a page, or focus another tab.")
	errOwnServer     = action.Errorf(action.Protected, "That address is Deskbridge's own, and no page of it can be opened.")
)

// usable reports whether agents may see and operate a page.
func (b *Browser) usable(address string) bool {
	parsed, web := action.WebAddress(address)
	if !web {
		return address == blankPage
	}
	return !b.options.IsOwn(parsed)
}

// perform carries out a request at most once, and records what its caller is then told.
func (b *Browser) perform(call action.Call, q request) (action.Page, error) {
	ctx, cancel := context.WithTimeout(call.Context, b.options.Timeout)
	defer cancel()
	call.Context = ctx
	c, r, err := b.send(call, q)
	if !q.changes && errors.Is(err, errLost) { // It may have gone long before, unnoticed.
		c, r, err = b.send(call, q)
	}
	if err != nil {
		return action.Page{}, err
	}
	reads := !q.anyPage && !q.changes
	switch {
	case r.Refusal == "changed":
		return action.Page{}, errChanged
	case !b.usable(r.current().URL) && (reads || r.Refusal != "" && !q.anyPage):
		return action.Page{}, errForbiddenPage
	case r.Refusal != "":
		return action.Page{}, refusals[r.Refusal]
	case r.failed:
		return action.Page{}, q.failure(r)
	case reads && !q.follows && r.Before != r.Page:
		return action.Page{}, action.Errorf(action.Stale, "The page changed while it was read. Ask again.")
	}
	page := b.describe(c, r)
	if q.maxChars > 0 && b.usable(r.current().URL) {
		page.Text = visible.Cut(r.text, q.maxChars)
		page.Truncated = len(page.Text) < len(r.text)
	}
	b.sightings.note(call, r, page.Text, q.name == snapshotTool)
	return page, nil
}

func (b *Browser) send(call action.Call, q request) (c *child, r reply, err error) {
	if c, err = b.connect(call, q.starts); err != nil {
		return nil, r, err
	}
	if q.terms, err = b.termsOf(call, q); err == nil {
		err = call.Permit()
	}
	if err != nil {
		return nil, r, err
	}
	ctx, cancel := whilePermitted(call)
	defer cancel(nil)
	if r, err = c.call(ctx, q.tool); err != nil && q.changes {
		err = action.Partly(err, unknownOutcome)
	}
	return c, r, err
}

// permitInterval is how long an action can go on after the consent for it has ended.
const permitInterval = 20 * time.Millisecond

// whilePermitted returns a context that also ends with the call's consent. A tool may type or wait
// for a long time, and asks nobody meanwhile.
func whilePermitted(call action.Call) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(call)
	go func() {
		for ticks := time.Tick(permitInterval); ctx.Err() == nil; {
			select {
			case <-ticks:
				if err := call.Permit(); err != nil {
					cancel(err)
				}
			case <-ctx.Done():
			}
		}
	}()
	return ctx, cancel
}

var (
	snapshotRef = regexp.MustCompile(`^(f\d+)?e\d+$`)
	// plainSelector cannot test a field's value. One that could would spell out a password by whether it fits.
	plainSelector = regexp.MustCompile(`^(?:[\pL\pN _#.>+~,*-]|:(?:first|last)-child|:nth-[a-z-]+\(\d+\)|` +
		`\[(?:id|name|class|role|type|href|aria-[a-z]+|data-testid)(?:[~^$*]?=["']?[\pL\pN _#./:-]*["']?)?\])+$`)
)

// termsOf binds a request to what its caller last observed. A ref belongs to the caller's own snapshot,
// since another caller's may have given the same one to something else.
func (b *Browser) termsOf(call action.Call, q request) (terms, error) {
	t, seen := q.terms, b.sightings.last(call)
	if slices.ContainsFunc(t.Targets, snapshotRef.MatchString) {
		if t.Page = &seen.page; seen.snapshot == "" {
			return t, action.Errorf(action.Stale, "A ref must come from your own snapshot of the present page. Take one.")
		}
	}
	switch {
	case q.on == nil && len(t.Targets) > 0 && !plainSelector.MatchString(t.Targets[0]):
		return t, action.Errorf(action.Invalid, "To observe an element, give its ref, or a CSS selector of tags, ids, classes, names and roles.")
	case q.on == nil:
		return t, nil
	case seen.page == "" || q.on.Page != "" && q.on.Page != seen.url:
		return t, errChanged
	case !b.usable(seen.url) && (!q.anyPage || seen.url != errorPage):
		return t, errForbiddenPage
	}
	if t.Page, t.Acts = &seen.page, len(t.Targets) > 0; t.Answers != nil && *t.Answers != noDialog {
		t.Dialog = &seen.dialog
	}
	return t, nil
}

const unknownOutcome = "It may or may not have been done, and is not repeated. Observe before you go on."

func (q request) failure(r reply) error {
	code := action.Unavailable
	if strings.Contains(firstLine(strings.TrimPrefix(r.text, "### Error\n")), "Timeout") {
		code = action.TimedOut
	}
	err := action.Errorf(code, "The browser says: %s.", strings.TrimSuffix(cmp.Or(r.problem(), "it failed"), "."))
	if q.changes {
		return action.Partly(err, unknownOutcome)
	}
	return err
}

// Limits of what pages make us say.
const (
	maxTabs        = 100
	maxTitleLength = 200
	maxURLLength   = 2000
)

// describe tells of the tabs, but not of what is in those that agents may not use.
func (b *Browser) describe(c *child, r reply) action.Page {
	page := action.Page{Mode: c.mode, Running: true}
	for i, tab := range r.Tabs {
		if !b.usable(tab.URL) {
			tab.URL, tab.Title = "", ""
		} else if tab.Current {
			page.Dialog = visible.Cut(r.Dialog, maxURLLength)
		}
		if tab.URL, tab.Title = visible.Cut(tab.URL, maxURLLength), visible.Cut(tab.Title, maxTitleLength); i < maxTabs || tab.Current {
			page.Tabs = append(page.Tabs, tab)
		}
	}
	return page
}
