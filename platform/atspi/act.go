//go:build linux

package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"deskbridge/platform"
)

// findToChange is find for an element that is about to be changed: whatever fails here has changed nothing.
func (d *Driver) findToChange(ctx context.Context, id platform.ElementID) (node, facts, error) {
	n, f, _, err := d.find(ctx, id)
	if err == nil && f.role == platform.RoleSecureField {
		err = errors.New("it is a secure field")
	}
	if err != nil {
		return n, f, fmt.Errorf("%w: %w", platform.ErrDeclined, err)
	}
	return n, f, nil
}

func (p pending) succeeded() error {
	var done bool
	if err := p.store(&done); err != nil || done {
		return err
	}
	return platform.ErrDeclined
}

// modalWait is how long an action may go unanswered before we look whether it has opened a dialog.
const modalWait = 250 * time.Millisecond

// Perform implements [platform.Elements].
func (d *Driver) Perform(ctx context.Context, id platform.ElementID, action platform.ElementAction) error {
	n, f, err := d.findToChange(ctx, id)
	if err != nil {
		return err
	}
	actions := n.actions(f)
	index := slices.Index(actions, action)
	if index < 0 && action == platform.ActionPress && slices.Contains(actions, selectInParent) {
		if f.role == platform.RoleCell && f.states.any(stateEditable) { // Selecting it would leave a spreadsheet's cursor behind.
			return n.ask("Component.GrabFocus").succeeded()
		}
		parent := n.sibling(answer[reference](n.property("Accessible", "Parent")))
		return parent.ask("Selection.SelectChild", answer[int32](n.ask("Accessible.GetIndexInParent"))).succeeded()
	}
	if index < 0 {
		return platform.ErrDeclined
	}
	done := make(chan error, 1)
	// GTK 3 runs a dialog that an action opens inside this call, and until it closes serves nothing
	// more on the same connection. So the call gets a connection of its own.
	conn := n.program.dial(ctx)
	if conn != n.program.bus {
		defer conn.Close()
	}
	question := n.askOn(conn, "Action.DoAction", int32(index))
	go func() { done <- question.succeeded() }()
	select {
	case err := <-done:
		return err
	case <-time.After(modalWait):
		// Qt answers only once a dialog that the action opened has closed, but takes later calls meanwhile.
		_ = n.ask("Accessible.GetState").store()
		return ctx.Err()
	}
}

// needsKeys is true of every field in a browser: Firefox says that it has made a change, and makes none.
func (n node) needsKeys(f facts) bool { return !f.has("EditableText") || n.program.isBrowser() }

// measure returns a text's length as the toolkit takes it, and its span in offsets. GTK has bytes
// and characters; Qt has UTF-16 units for both.
func (n node) measure(text string) (length, span int32) {
	if n.program.toolkit == qt {
		units := int32(len(utf16.Encode([]rune(text))))
		return units, units
	}
	return int32(len(text)), int32(utf8.RuneCountInString(text))
}

// SetValue implements [platform.Elements].
func (d *Driver) SetValue(ctx context.Context, id platform.ElementID, value string) error {
	n, f, err := d.findToChange(ctx, id)
	switch {
	case err != nil:
		return err
	case f.isNumber():
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		low, high := answer[float64](n.property("Value", "MinimumValue")), answer[float64](n.property("Value", "MaximumValue"))
		if err != nil || math.IsNaN(number) || low < high && (number < low || number > high) {
			return fmt.Errorf("%w: it takes a number from %g to %g", platform.ErrDeclined, low, high)
		}
		return n.ask(properties+"Set", prefix+"Value", "CurrentValue", dbus.MakeVariant(number)).store()
	case n.needsKeys(f):
		return platform.ErrNeedsKeys
	}
	// Sent together, all are answered before the program lays out the new text.
	_, span := n.measure(value)
	change, held, count := n.ask("EditableText.SetTextContents", value), n.ask("Text.GetText", int32(0), span), n.property("Text", "CharacterCount")
	if err := change.succeeded(); err != nil {
		return err
	}
	return n.verify(answer[string](held) == value && answer[int32](count) == span)
}

// InsertText implements [platform.Elements].
func (d *Driver) InsertText(ctx context.Context, id platform.ElementID, text string) error {
	n, f, err := d.findToChange(ctx, id)
	if err != nil {
		return err
	}
	if n.needsKeys(f) {
		return platform.ErrNeedsKeys
	}
	at := max(0, answer[int32](n.property("Text", "CaretOffset")))
	var start, end int32
	if answer[int32](n.ask("Text.GetNSelections")) > 0 && n.ask("Text.GetSelection", int32(0)).store(&start, &end) == nil && start != end {
		if at = min(start, end); n.ask("EditableText.DeleteText", at, max(start, end)).succeeded() != nil {
			return n.verify(false)
		}
	}
	length, span := n.measure(text)
	end = at + span
	change, held, caret := n.ask("EditableText.InsertText", at, text, length), n.ask("Text.GetText", at, end), n.ask("Text.SetCaretOffset", end)
	return cmp.Or(n.verify(change.succeeded() == nil && answer[string](held) == text), caret.store(new(bool)))
}

func (n node) verify(exact bool) error {
	if exact {
		return nil
	}
	return cmp.Or(n.ctx.Err(), errors.New("the field does not hold exactly that text; it may limit or reformat its input"))
}

// FocusElement implements [platform.Elements].
func (d *Driver) FocusElement(ctx context.Context, id platform.ElementID) error {
	n, _, err := d.findToChange(ctx, id)
	if err != nil {
		return err
	}
	if err := n.ask("Component.GrabFocus").succeeded(); err != nil {
		return err
	}
	for !n.ask("Accessible.GetState").states().any(stateFocused) && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}

// ReadValue implements [platform.Elements].
func (d *Driver) ReadValue(ctx context.Context, id platform.ElementID, limit int) (string, error) {
	n, _, err := d.findToChange(ctx, id)
	if err != nil {
		return "", err
	}
	text := n.text(limit)
	return text, ctx.Err()
}
