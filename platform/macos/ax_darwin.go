package macos

import (
	"context"
	"fmt"
	"image"
	"os"
	"time"
	"unsafe"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// element is an AXUIElementRef. Each question to one is a message to its program's main thread.
// Nil answers every question with axInvalid.
type element object

// How long a program gets for one answer.
const (
	quickAnswer   = 250 * time.Millisecond // About its windows, which hold up calls about other programs.
	patientAnswer = time.Second            // About its elements.
)

type axError int32

// Values of AXError.
const (
	axSuccess     axError = 0
	axFailure     axError = -25200
	axInvalid     axError = -25202
	axNoAnswer    axError = -25204
	axUnsupported axError = -25205
	axDisabled    axError = -25211
	axNoValue     axError = -25212
)

// Values of AXValueType.
const axPoint, axSize, axRange, axErrorValue = 1, 2, 4, 5

// reading converts the outcome of a question.
func (status axError) reading() error {
	switch status {
	case axSuccess:
		return nil
	case axNoAnswer:
		return fmt.Errorf("the program does not answer: %w", context.DeadlineExceeded)
	case axDisabled:
		return denied(rules.Accessibility)
	}
	return platform.ErrGone
}

// changing converts the outcome of a change, which some errors leave open.
func (status axError) changing() error {
	switch status {
	case axSuccess:
		return nil
	case axNoAnswer, axFailure:
		return fmt.Errorf("the program did not confirm the change (error %d)", status)
	}
	return fmt.Errorf("%w (error %d)", platform.ErrDeclined, status)
}

// asking is changing for what need not be waited for. A program that opens a menu or dialog answers only once that closes.
func (status axError) asking() error {
	if status == axNoAnswer {
		return nil
	}
	return status.changing()
}

func systemWide() element { return element(object(sys.AXUIElementCreateSystemWide()).Own()) }

// application returns nil for this process, where a question would run AppKit on the asking thread.
func application(pid int) element {
	if pid <= 0 || pid == os.Getpid() {
		return 0
	}
	return element(object(sys.AXUIElementCreateApplication(int32(pid))).Own())
}

func asElement(value object) element {
	if value == 0 || sys.CFGetTypeID(value) != sys.AXUIElementGetTypeID() {
		return 0
	}
	return element(value)
}

// unpack reads an AXValue of that type, and reports whether it was one.
func unpack[T any](value object, kind uint32) (content T, ok bool) {
	ok = value != 0 && sys.CFGetTypeID(value) == sys.AXValueGetTypeID() && sys.AXValueGetValue(value, kind, unsafe.Pointer(&content))
	return content, ok
}

func pack[T any](content T, kind uint32) object {
	return sys.AXValueCreate(kind, unsafe.Pointer(&content)).Own()
}

func (e element) limitWait(limit time.Duration) element {
	if e != 0 {
		sys.AXUIElementSetMessagingTimeout(e, float32(limit.Seconds()))
	}
	return e
}

// fetch makes a call that copies something out.
func (e element) fetch(call func(into *object) axError) (object, axError) {
	if e == 0 {
		return 0, axInvalid
	}
	var value object
	if status := call(&value); status != axSuccess {
		return 0, status
	}
	return value.Own(), axSuccess
}

func (e element) copy(name string) (object, axError) {
	return e.fetch(func(into *object) axError { return sys.AXUIElementCopyAttributeValue(e, cocoa.Key(name), into) })
}

func (e element) get(name string) object {
	value, _ := e.copy(name)
	return value
}

func (e element) follow(name string) element { return asElement(e.get(name)) }

func (e element) is(name string) bool { return e.get(name).Number() != 0 }

// batch reads several attributes in one message. One that failed has an AXValue with its error.
func (e element) batch(names ...string) (map[string]object, axError) {
	keys := make([]object, len(names))
	for i, name := range names {
		keys[i] = cocoa.Key(name)
	}
	list, status := e.fetch(func(into *object) axError {
		return sys.AXUIElementCopyMultipleAttributeValues(e, cocoa.Array(keys...), 0, into)
	})
	values := map[string]object{}
	if items := list.Items(); len(items) == len(names) {
		for i, name := range names {
			values[name] = items[i]
		}
	}
	return values, status
}

func (e element) list(name string, limit int) (elements []element, status axError) {
	values, status := e.fetch(func(into *object) axError {
		return sys.AXUIElementCopyAttributeValues(e, cocoa.Key(name), 0, limit, into)
	})
	for _, value := range values.Items() {
		if child := asElement(value); child != 0 {
			elements = append(elements, child)
		}
	}
	return elements, status
}

func (e element) at(point image.Point) element {
	found, _ := e.fetch(func(into *object) axError {
		return sys.AXUIElementCopyElementAtPosition(e, float32(point.X), float32(point.Y), into)
	})
	return asElement(found)
}

func (e element) pid() int {
	var pid int32
	if e == 0 || sys.AXUIElementGetPid(e, &pid) != axSuccess {
		return 0
	}
	return int(pid)
}

func (e element) settable(name string) (settable bool) {
	return e != 0 && sys.AXUIElementIsAttributeSettable(e, cocoa.Key(name), &settable) == axSuccess && settable
}

func (e element) set(name string, value object) axError {
	if e == 0 || value == 0 {
		return axInvalid
	}
	return sys.AXUIElementSetAttributeValue(e, cocoa.Key(name), value)
}

func (e element) perform(action string) axError {
	if e == 0 {
		return axInvalid
	}
	return sys.AXUIElementPerformAction(e, cocoa.Key(action))
}

func boundsIn(values map[string]object) image.Rectangle {
	at, _ := unpack[rules.Point](values["AXPosition"], axPoint)
	size, _ := unpack[rules.Point](values["AXSize"], axSize)
	return rules.Rect{X: at.X, Y: at.Y, Width: size.X, Height: size.Y}.Whole()
}

func (e element) outline() rules.Outline {
	values, _ := e.batch("AXTitle", "AXPosition", "AXSize")
	return rules.Outline{Title: values["AXTitle"].Text(), Bounds: boundsIn(values)}
}
