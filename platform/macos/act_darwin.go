package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// findToChange is find for an element that is about to be changed: whatever fails here has changed nothing.
func (d *desktop) findToChange(ctx context.Context, id platform.ElementID) (entry, rules.Facts, error) {
	known, facts, err := d.find(ctx, id)
	if err == nil && facts.Kind() == platform.RoleSecureField {
		err = errors.New("it is a secure field")
	}
	if err != nil {
		return known, facts, fmt.Errorf("%w: %w", platform.ErrDeclined, err)
	}
	return known, facts, nil
}

func (d *desktop) ReadValue(ctx context.Context, id platform.ElementID, limit int) (string, error) {
	defer cocoa.Pool()()
	known, facts, err := d.findToChange(ctx, id)
	if err != nil || !facts.HasValue() || limit <= 0 {
		return "", err
	}
	text, _ := known.element.value(facts, limit).(string)
	return rules.First(text, limit), ctx.Err()
}

func (d *desktop) Perform(ctx context.Context, id platform.ElementID, action platform.ElementAction) error {
	defer cocoa.Pool()()
	known, facts, err := d.findToChange(ctx, id)
	if err != nil {
		return err
	}
	ways := known.element.ways(facts, known.Setting)
	switch index := slices.IndexFunc(ways, func(w rules.Way) bool { return w.Action == action }); {
	case index < 0 || ctx.Err() != nil:
		return platform.ErrDeclined
	case ways[index].Attribute:
		return known.element.set(ways[index].Name, cocoa.Bool(true)).changing()
	default:
		return known.element.perform(ways[index].Name).asking()
	}
}

// write sets an attribute that holds text. A page's scripts would not hear of that, so its fields take keys.
func (known entry) write(ctx context.Context, attribute, text string, arrived func() bool) error {
	if known.OnPage || !known.element.settable(attribute) {
		return platform.ErrNeedsKeys
	}
	if ctx.Err() != nil {
		return platform.ErrDeclined
	}
	if err := known.element.set(attribute, cocoa.String(text)).changing(); err != nil {
		return err
	}
	return await(ctx, arrived, "the field does not hold exactly that text; it may limit or reformat its input")
}

func (d *desktop) SetValue(ctx context.Context, id platform.ElementID, value string) error {
	defer cocoa.Pool()()
	known, facts, err := d.findToChange(ctx, id)
	if err != nil {
		return err
	}
	e := known.element
	if !facts.IsNumber() {
		return known.write(ctx, "AXValue", value, func() bool { return e.get("AXValue").Text() == value })
	}
	number, err := rules.ParseNumber(value, e.get("AXMinValue").Number(), e.get("AXMaxValue").Number())
	if err != nil || ctx.Err() != nil {
		return cmp.Or(err, platform.ErrDeclined)
	}
	return e.set("AXValue", cocoa.Class("NSNumber").Send("numberWithDouble:", number)).changing()
}

func (d *desktop) InsertText(ctx context.Context, id platform.ElementID, text string) error {
	defer cocoa.Pool()()
	known, _, err := d.findToChange(ctx, id)
	if err != nil {
		return err
	}
	caret, hasCaret := unpack[rules.Span](known.element.get("AXSelectedTextRange"), axRange)
	if !hasCaret {
		return platform.ErrNeedsKeys
	}
	return known.write(ctx, "AXSelectedText", text, func() bool {
		return known.element.textIn(rules.Span{Start: caret.Start, Length: rules.Units(text)}) == text
	})
}

func (d *desktop) FocusElement(ctx context.Context, id platform.ElementID) error {
	defer cocoa.Pool()()
	known, facts, err := d.findToChange(ctx, id)
	if err != nil || facts.Focused {
		return err
	}
	if err := known.element.set("AXFocused", cocoa.Bool(true)).changing(); err != nil {
		return err
	}
	return await(ctx, func() bool { return known.element.is("AXFocused") }, "the element did not take the focus")
}

// A change that a program has accepted gets showLimit to show.
const (
	showLimit = time.Second
	showPoll  = 10 * time.Millisecond
)

func await(ctx context.Context, shows func() bool, otherwise string) error {
	for start := time.Now(); !shows(); {
		if err := pause(ctx, showPoll); err != nil || time.Since(start) > showLimit {
			return cmp.Or(err, errors.New(otherwise))
		}
	}
	return nil
}
