package win32

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"deskbridge/platform"

	"github.com/go-ole/go-ole"
)

// pattern is a control pattern, and its interface.
type pattern struct {
	id  int
	iid string
}

var (
	invokePattern = pattern{10000, "fb377fbe-8ea6-46d5-9c73-6499642d3059"}
	valuePattern  = pattern{10002, "a94cd8b1-0844-4cd6-9d2d-640537ab39e9"}
	rangePattern  = pattern{10003, "59213f4f-7346-49e5-b120-80555987a148"}
	expandPattern = pattern{10005, "619be086-1f4e-4ee4-bafa-210128738730"}
	selectPattern = pattern{10010, "a8efa66a-0fda-421a-9194-38021f3578ea"}
	textPattern   = pattern{10014, "32eba289-3583-42c9-9c59-3b6d9a1e9b6a"}
	togglePattern = pattern{10015, "94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70"}
)

// mainMethod is the first of each pattern: Invoke, SetValue, Expand, Select or Toggle.
const mainMethod = 3

// use calls a method of one of the element's patterns.
func (e element) use(p pattern, method int, arguments ...any) error {
	provider, err := e.get(getCurrentPatternAs, p.id, ole.NewGUID(p.iid))
	if err != nil {
		return fmt.Errorf("%w: %w", platform.ErrDeclined, err)
	}
	defer provider.release()
	return provider.call(method, arguments...)
}

// text reads the start of the element's text. The text pattern can do so without sending all of it.
func (e element) text(limit int) (string, error) {
	const getCurrentValue, getDocumentRange, getText = 4, 7, 12
	var (
		text  *uint16
		whole *object
		err   error
	)
	if role := e.facts.role(); e.facts.is(hasText) && (role == platform.RoleTextArea || role == platform.RoleWebArea || !e.facts.is(hasValue)) {
		if err = e.use(textPattern, getDocumentRange, &whole); whole != nil {
			defer whole.release()
			err = whole.call(getText, 2*limit, &text)
		}
	} else if e.facts.is(hasValue) {
		err = e.use(valuePattern, getCurrentValue, &text)
	}
	defer oleaut32.call("SysFreeString", text)
	return head(ole.BstrToString(text), limit), err
}

// onOpen runs work on an element that is not a secure field. What fails before that has changed nothing.
func onOpen[T any](ctx context.Context, a *automation, id platform.ElementID, work func(element) (T, error)) (T, error) {
	return onThread(ctx, a, windowOf(id), func() (none T, _ error) {
		e, err := a.find(id)
		if err == nil && e.facts.is(isPassword) {
			err = errors.New("it is a secure field")
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return none, fmt.Errorf("%w: %w", platform.ErrDeclined, err)
		}
		return work(e)
	})
}

func (a *automation) change(ctx context.Context, id platform.ElementID, work func(element) error) error {
	_, err := onOpen(ctx, a, id, func(e element) (any, error) { return nil, work(e) })
	return err
}

// ReadValue implements [platform.Elements].
func (a *automation) ReadValue(ctx context.Context, id platform.ElementID, limit int) (string, error) {
	return onOpen(ctx, a, id, func(e element) (string, error) { return e.text(limit) })
}

// modalWait is how long, in milliseconds, an action may go unanswered before we look whether it has opened a dialog.
const modalWait = 500

// Perform implements [platform.Elements].
func (a *automation) Perform(ctx context.Context, id platform.ElementID, action platform.ElementAction) error {
	const collapse = 4
	err := a.change(ctx, id, func(e element) error {
		_ = a.client.call(putTransactionTimeout, modalWait)
		defer a.client.call(putTransactionTimeout, answerLimit) //nolint:errcheck // It was set before.
		switch which := e.facts.moves()[action]; which {
		case invokeIt, toggleIt, selectIt, expandIt:
			return e.use(map[move]pattern{invokeIt: invokePattern, toggleIt: togglePattern, selectIt: selectPattern, expandIt: expandPattern}[which], mainMethod)
		case collapseIt:
			return e.use(expandPattern, collapse)
		case stepUp:
			return e.setNumber(fact[float64](e.facts, rangeValue) + fact[float64](e.facts, rangeStep))
		case stepDown:
			return e.setNumber(fact[float64](e.facts, rangeValue) - fact[float64](e.facts, rangeStep))
		default:
			return platform.ErrDeclined
		}
	})
	if errors.Is(err, errTimedOut) && !errors.Is(err, platform.ErrDeclined) { // Some programs answer only once the dialog has closed.
		return ping(ctx, windowOf(id))
	}
	return err
}

func (e element) setNumber(number float64) error {
	low, high := fact[float64](e.facts, rangeMinimum), fact[float64](e.facts, rangeMaximum)
	switch {
	case math.IsNaN(number) || low < high && (number < low || number > high):
		return fmt.Errorf("%w: it takes a number from %g to %g", platform.ErrDeclined, low, high)
	case runtime.GOARCH != "amd64": // Only there does Go copy arguments into the floating-point registers.
		return fmt.Errorf("%w: numbers cannot be set on this processor; use the arrow keys", platform.ErrDeclined)
	default:
		return e.use(rangePattern, mainMethod, math.Float64bits(number))
	}
}

// SetValue implements [platform.Elements].
func (a *automation) SetValue(ctx context.Context, id platform.ElementID, value string) error {
	return a.change(ctx, id, func(e element) error {
		if e.facts.isNumber() {
			number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
			if err != nil {
				number = math.NaN()
			}
			return e.setNumber(number)
		}
		if !e.facts.is(hasValue) {
			return platform.ErrNeedsKeys
		}
		want := lineBreaks.Replace(value)
		if value = want; fact[string](e.facts, framework) == "Win32" || e.facts.is(isMultiline) { // These break lines only at both characters.
			value = strings.ReplaceAll(want, "\n", "\r\n")
		}
		text := oleaut32.call("SysAllocString", value)
		defer oleaut32.call("SysFreeString", text)
		if err := e.use(valuePattern, mainMethod, text); err != nil {
			return err
		}
		// A browser's tree follows its page a moment later. Some editors end their text with a line break.
		if !soon(func() bool { got, _ := e.text(len(want) + 2); return got == want || got == want+"\n" }) {
			return errors.New("the field does not hold exactly that text; it may limit or reformat its input")
		}
		return nil
	})
}

// InsertText implements [platform.Elements]. UI Automation cannot type at a caret.
func (a *automation) InsertText(context.Context, platform.ElementID, string) error {
	return platform.ErrNeedsKeys
}

// FocusElement implements [platform.Elements].
func (a *automation) FocusElement(ctx context.Context, id platform.ElementID) error {
	return a.change(ctx, id, func(e element) error {
		if err := e.call(setFocus); err != nil {
			return err
		}
		if !soon(func() bool { now, _ := a.find(id); return now.facts.is(hasFocus) }) {
			return errors.New("the element did not take the focus")
		}
		return nil
	})
}

func soon(holds func() bool) bool {
	const limit, poll = time.Second, 10 * time.Millisecond
	for start := time.Now(); !holds(); time.Sleep(poll) {
		if time.Since(start) > limit {
			return false
		}
	}
	return true
}
