package pad

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"

	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"

	"github.com/ebitengine/purego/objc"
)

// AppKit runs only on the main thread, and only from init can the main goroutine be kept there.
func init() { runtime.LockOSThread() }

var quartz struct {
	CGMainDisplayID    func() uint32
	CGDisplayBounds    func(display uint32) rules.Rect
	CGEventGetLocation func(event cocoa.Object) rules.Point
}

// show ends the process when the window is closed.
func show(o Options) error {
	if err := cocoa.Bind(&quartz, "AppKit", "CoreGraphics"); err != nil {
		return err
	}
	defer cocoa.Pool()()
	if !cocoa.Ask[bool](cocoa.Class("NSThread"), "isMainThread") {
		return errors.New("the test window must be shown from the main goroutine")
	}
	const regularApp, titledClosableMinimisableResizable, buffered, noAnimation = 0, 15, 2, 2
	app := cocoa.Class("NSApplication").Send("sharedApplication")
	app.Send("setActivationPolicy:", regularApp)
	app.Send("setAppearance:", cocoa.Class("NSAppearance").Send("appearanceNamed:", cocoa.Global("NSAppearanceNameAqua")))
	app.Send("setMainMenu:", editMenu())
	if err := defineClasses(app); err != nil {
		return err
	}
	area := rules.RectOf(o.Area).Flipped(quartz.CGDisplayBounds(quartz.CGMainDisplayID()).Height)
	window, delegate := cocoa.Make("NSWindow", "initWithContentRect:styleMask:backing:defer:", area, titledClosableMinimisableResizable, buffered, false), cocoa.New("PadDelegate")
	window.Send("setReleasedWhenClosed:", false)
	window.Send("setAnimationBehavior:", noAnimation)
	window.Send("setTitle:", cocoa.String(o.Class))
	window.Send("setDelegate:", delegate)
	if o.Colour == "" {
		fill(window, delegate, area.Width, area.Height)
	} else if err := paint(window, o.Colour); err != nil {
		return err
	}
	cocoa.Class("NSEvent").Send("addLocalMonitorForEventsMatchingMask:handler:", rules.InputEvents, objc.NewBlock(watch))
	window.Send("makeKeyAndOrderFront:", 0)
	app.Send("activateIgnoringOtherApps:", true)
	app.Send("run")
	return nil
}

// editMenu is what makes the shortcuts work: a text view has none of its own.
func editMenu() cocoa.Object {
	bar, item, menu := cocoa.New("NSMenu"), cocoa.New("NSMenuItem"), cocoa.New("NSMenu")
	for key, command := range map[string]string{"a": "selectAll:", "c": "copy:", "x": "cut:", "v": "paste:"} {
		menu.Send("addItemWithTitle:action:keyEquivalent:", cocoa.String(strings.TrimSuffix(command, ":")), cocoa.Selector(command), cocoa.String(key))
	}
	item.Send("setSubmenu:", menu)
	bar.Send("addItem:", item)
	return bar
}

func defineClasses(app cocoa.Object) error {
	method := func(name string, do func(self cocoa.Object)) objc.MethodDef {
		return objc.MethodDef{Cmd: cocoa.Selector(name), Fn: func(self objc.ID, _ objc.SEL, _ objc.ID) { do(cocoa.Object(self)) }}
	}
	_, delegateErr := objc.RegisterClass("PadDelegate", objc.GetClass("NSObject"), nil, nil, []objc.MethodDef{
		method("save:", func(cocoa.Object) { reportEvent("save") }),
		method("windowWillClose:", func(cocoa.Object) { app.Send("terminate:", 0) }),
	})
	// A text view follows a press in a loop of its own, which would keep the release from watch.
	methods := []objc.MethodDef{method("mouseDown:", func(self cocoa.Object) { self.Send("window").Send("makeFirstResponder:", self) })}
	for _, name := range []string{"mouseDragged:", "mouseUp:", "rightMouseDown:", "scrollWheel:"} {
		methods = append(methods, method(name, func(cocoa.Object) {}))
	}
	_, bodyErr := objc.RegisterClass("PadBody", objc.GetClass("NSTextView"), nil, nil, methods)
	return errors.Join(delegateErr, bodyErr)
}

func paint(window cocoa.Object, colour string) error {
	var red, green, blue float64
	for i, part := range []*float64{&red, &green, &blue} {
		var level uint8
		if _, err := fmt.Sscanf(colour[min(len(colour), 1+2*i):], "%2x", &level); err != nil {
			return fmt.Errorf("the colour %q is not #rrggbb", colour)
		}
		*part = float64(level) / math.MaxUint8
	}
	window.Send("setBackgroundColor:", cocoa.Class("NSColor").Send("colorWithSRGBRed:green:blue:alpha:", red, green, blue, 1.0))
	return nil
}

func fill(window, delegate cocoa.Object, width, height float64) {
	const rowHeight, fontSize = 28.0, 16.0
	const stretchesAcross, keepsToTop, stretchesDown = 2, 8, 16
	add := func(class, label string, top, extent float64, resizing int) cocoa.Object {
		view := cocoa.Make(class, "initWithFrame:", rules.Rect{Y: top, Width: width, Height: extent}.Flipped(height))
		view.Send("setAutoresizingMask:", stretchesAcross|resizing)
		view.Send("setAccessibilityLabel:", cocoa.String(label))
		window.Send("contentView").Send("addSubview:", view)
		return view
	}
	title := add("NSTextField", "Title", 0, rowHeight, keepsToTop)
	add("NSSecureTextField", "Password", rowHeight, rowHeight, keepsToTop).Send("setStringValue:", cocoa.String(Secret))
	save := add("NSButton", "Save", 2*rowHeight, rowHeight, keepsToTop)
	save.Send("setTitle:", cocoa.String("Save"))
	save.Send("setTarget:", delegate)
	save.Send("setAction:", cocoa.Selector("save:"))

	body := add("PadBody", "Body", 3*rowHeight, height-3*rowHeight, stretchesDown)
	for _, feature := range []string{
		"RichText", "VerticallyResizable", "SmartInsertDeleteEnabled", "ContinuousSpellCheckingEnabled", "AutomaticQuoteSubstitutionEnabled",
		"AutomaticDashSubstitutionEnabled", "AutomaticTextReplacementEnabled", "AutomaticSpellingCorrectionEnabled", "AutomaticTextCompletionEnabled",
	} {
		body.Send("set"+feature+":", false)
	}
	body.Send("setEnabledTextCheckingTypes:", 0)
	body.Send("setFont:", cocoa.Class("NSFont").Send("userFixedPitchFontOfSize:", fontSize))
	window.Send("setInitialFirstResponder:", body)
	window.Send("makeFirstResponder:", body)
	follow("title", title, "stringValue")
	follow("body", body, "string")
}

// followSeconds is how often a field is looked at. Its delegate is not told of text that Accessibility sets.
const followSeconds = 0.01

func follow(name string, field cocoa.Object, getter string) {
	var last string
	cocoa.Class("NSTimer").Send("scheduledTimerWithTimeInterval:repeats:block:", followSeconds, true, objc.NewBlock(func(objc.Block, objc.ID) {
		if text := field.Send(getter).Text(); text != last {
			last = text
			reportText(name, text)
		}
	}))
}

func watch(_ objc.Block, id objc.ID) objc.ID {
	event := cocoa.Object(id)
	button := func(what string) {
		number := map[int]int{0: 1, 1: 3, 2: 2}[cocoa.Ask[int](event, "buttonNumber")]
		reportButton(what, number, quartz.CGEventGetLocation(event.Send("CGEvent")).Whole())
	}
	switch uint32(cocoa.Ask[uint](event, "type")) {
	case rules.LeftDown, rules.RightDown, rules.OtherDown:
		if button("press"); cocoa.Ask[int](event, "clickCount") == 2 {
			reportEvent("double")
		}
	case rules.LeftUp, rules.RightUp, rules.OtherUp:
		button("release")
	case rules.Scrolled:
		reportWheel(cocoa.Ask[float64](event, "scrollingDeltaY"), "up", "down")
		reportWheel(cocoa.Ask[float64](event, "scrollingDeltaX"), "left", "right")
	case rules.KeyDown:
		name, flags := string(rules.KeyName(cocoa.Ask[uint16](event, "keyCode"))), cocoa.Ask[uint64](event, "modifierFlags")
		if name == "" {
			name = strings.ToLower(event.Send("charactersIgnoringModifiers").Text())
		}
		reportKey(flags&rules.FlagCommand != 0, flags&rules.FlagShift != 0, name)
	}
	return id
}

// reportWheel counts steps by distance, since AppKit may merge their events.
func reportWheel(lines float64, direction, opposite string) {
	if lines < 0 {
		direction = opposite
	}
	for range int(math.Ceil(math.Abs(lines) / rules.LinesPerStep)) {
		reportEvent("scroll " + direction)
	}
}
