package macos

import (
	"errors"
	"sync"
	"unsafe"

	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

type object = cocoa.Object

// sys has the C functions, with the types of Apple's headers. None is variadic, which purego cannot call on arm64.
// There, no argument after the eighth may be a slice either: purego would put its whole header on the stack.
var sys struct {
	CFGetTypeID                           func(object) uint
	CFBooleanGetTypeID                    func() uint
	CFHash                                func(object) uint
	CFEqual                               func(a, b object) bool
	CFBundleCopyInfoDictionaryInDirectory func(url object) object
	CFMachPortCreateRunLoopSource         func(allocator, port object, order int) object
	CFMachPortInvalidate                  func(port object)
	CFRunLoopGetCurrent                   func() object
	CFRunLoopRunInMode                    func(mode object, seconds float64, returnAfterSource bool) int32
	CFRunLoopWakeUp                       func(loop object)
	CFRunLoopAddSource                    func(loop, source, mode object)
	CFRunLoopRemoveSource                 func(loop, source, mode object)
	CFRunLoopSourceCreate                 func(allocator object, order int, context *sourceContext) object
	CFRunLoopSourceSignal                 func(source object)

	CGMainDisplayID                func() uint32
	CGGetActiveDisplayList         func(room uint32, displays []uint32, count *uint32) int32
	CGDisplayBounds                func(display uint32) rules.Rect
	CGDisplayIsBuiltin             func(display uint32) int32
	CGDisplayMirrorsDisplay        func(display uint32) uint32
	CGDisplayCopyDisplayMode       func(display uint32) object
	CGDisplayModeGetWidth          func(mode object) uint
	CGDisplayModeGetPixelWidth     func(mode object) uint
	CGSessionCopyCurrentDictionary func() object
	CGWindowListCopyWindowInfo     func(options, relativeTo uint32) object
	CGPreflightScreenCaptureAccess func() bool
	CGRequestScreenCaptureAccess   func() bool

	CGColorSpaceCreateWithName func(name object) object
	CGBitmapContextCreate      func(data unsafe.Pointer, width, height, bitsPerComponent, stride int, space object, info uint32) object
	CGBitmapContextCreateImage func(context object) object
	CGContextDrawImage         func(context object, at rules.Rect, picture object)

	CGEventSourceCreate                            func(state int32) object
	CGEventSourceSetUserData                       func(source object, data int64)
	CGEventSourceSetLocalEventsSuppressionInterval func(source object, seconds float64)
	CGEventSourceButtonState                       func(state int32, button uint32) bool
	CGEventSourceFlagsState                        func(state int32) uint64
	CGEventSourceSecondsSinceLastEventType         func(state int32, kind uint32) float64
	CGEventCreate                                  func(source object) object
	CGEventCreateMouseEvent                        func(source object, kind uint32, at rules.Point, button uint32) object
	CGEventCreateKeyboardEvent                     func(source object, code uint16, down bool) object
	CGEventCreateScrollWheelEvent2                 func(source object, units, wheels uint32, vertical, horizontal, third int32) object
	CGEventKeyboardSetUnicodeString                func(event object, length int, units []uint16)
	CGEventGetLocation                             func(event object) rules.Point
	CGEventSetLocation                             func(event object, at rules.Point)
	CGEventGetFlags                                func(event object) uint64
	CGEventSetFlags                                func(event object, flags uint64)
	CGEventGetIntegerValueField                    func(event object, field uint32) int64
	CGEventSetIntegerValueField                    func(event object, field uint32, value int64)
	CGEventPost                                    func(location uint32, event object)
	CGEventTapCreate                               func(location, placement, options uint32, mask uint64, callback, info uintptr) object
	CGEventTapEnable                               func(tap object, enable bool)
	CGEventTapIsEnabled                            func(tap object) bool
	CGGetEventTapList                              func(room uint32, taps []tapInformation, count *uint32) int32

	AXIsProcessTrusted                         func() bool
	AXIsProcessTrustedWithOptions              func(options object) bool
	AXUIElementGetTypeID                       func() uint
	AXUIElementCreateSystemWide                func() element
	AXUIElementCreateApplication               func(pid int32) element
	AXUIElementGetPid                          func(e element, pid *int32) axError
	AXUIElementSetMessagingTimeout             func(e element, seconds float32) axError
	AXUIElementCopyAttributeValue              func(e element, name object, value *object) axError
	AXUIElementCopyAttributeValues             func(e element, name object, start, limit int, values *object) axError
	AXUIElementCopyMultipleAttributeValues     func(e element, names object, options uint32, values *object) axError
	AXUIElementCopyParameterizedAttributeValue func(e element, name, parameter object, value *object) axError
	AXUIElementCopyActionNames                 func(e element, names *object) axError
	AXUIElementCopyElementAtPosition           func(e element, x, y float32, found *object) axError
	AXUIElementIsAttributeSettable             func(e element, name object, settable *bool) axError
	AXUIElementSetAttributeValue               func(e element, name, value object) axError
	AXUIElementPerformAction                   func(e element, name object) axError
	AXValueGetTypeID                           func() uint
	AXValueCreate                              func(kind uint32, from unsafe.Pointer) object
	AXValueGetValue                            func(value object, kind uint32, into unsafe.Pointer) bool
	AXObserverCreate                           func(pid int32, callback uintptr, observer *object) axError
	AXObserverAddNotification                  func(observer object, e element, name object, info uintptr) axError
	AXObserverGetRunLoopSource                 func(observer object) object

	IsSecureEventInputEnabled               func() bool
	LMGetKbdType                            func() uint8
	TISCopyCurrentKeyboardInputSource       func() object
	TISCopyCurrentKeyboardLayoutInputSource func() object
	TISGetInputSourceProperty               func(source, key object) object
	UCKeyTranslate                          func(layout uintptr, code, action uint16, modifiers, keyboard, options uint32, deadKeys *uint32, room int, length *int, units *uint16) int32

	Confstr func(name int32, into []byte, room int) int `c:"confstr"`
}

var load = sync.OnceValue(func() error {
	err := cocoa.Bind(&sys, "Foundation", "AppKit", "CoreGraphics", "ApplicationServices", "Carbon", "ScreenCaptureKit", "Vision")
	if err != nil || cocoa.Class("SCScreenshotManager") == 0 {
		return errors.Join(errors.New("apps can be used only on macOS 14 or later"), err)
	}
	return nil
})

// connect is load for what needs the graphical session.
func connect() error {
	if err := load(); err != nil {
		return err
	}
	defer cocoa.Pool()()
	if sys.CGSessionCopyCurrentDictionary().Own() == 0 {
		return errors.New("this is no graphical session, as over SSH; log in at the Mac and start Deskbridge there")
	}
	sys.CGMainDisplayID() // It connects to the window server, without which ScreenCaptureKit aborts a command-line program.
	return nil
}
