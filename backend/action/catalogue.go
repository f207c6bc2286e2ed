package action

import (
	"reflect"
	"slices"
	"strings"
)

// The catalogue.
var (
	ScreenCapture  = define[Capture, Observation]("screen.capture", ScopeApp, Low, Read, "Take a picture of an app's front window.")
	ScreenRegion   = define[Region, Observation]("screen.region", ScopeApp, Low, Read, "Take a picture of a part of an app, at full detail.")
	ScreenMonitors = define[None, Monitors]("screen.monitors", ScopeAppList, Low, Read, "List the displays, and say where the pointer is.")
	ScreenQuery    = define[Query, Observation]("screen.queryElements", ScopeApp, Low, Read, "List the elements in view in an app.")
	ScreenOCR      = define[OCR, Reading]("screen.ocr", ScopeApp, Low, Read, "Read the text in an app's pixels, with a box for each word.")
	ScreenWaitFor  = define[Wait, Observation]("screen.waitFor", ScopeApp, Low, Read, "Wait until a window, an element or a text is there, or gone.")

	MouseMove       = define[Move, None]("mouse.move", ScopeApp, Medium, Input, "Put the pointer on a point.")
	MouseClick      = define[Click, None]("mouse.click", ScopeApp, Medium, Input, "Click on a point.")
	MouseDrag       = define[Drag, None]("mouse.drag", ScopeApp, Medium, Input, "Hold the left button from one point to another.")
	MouseScroll     = define[Scroll, None]("mouse.scroll", ScopeApp, Medium, Input, "Turn the wheel over a point, or over the middle.")
	KeyboardType    = define[Type, None]("keyboard.type", ScopeApp, Medium, Input, "Type text into an element, or else where the focus is.")
	KeyboardPress   = define[Hotkey, None]("keyboard.press", ScopeApp, Medium, Input, "Press a key. One that can quit or reach beyond the app is high risk.")
	KeyboardHotkey  = define[Hotkey, None]("keyboard.hotkey", ScopeApp, Medium, Input, "Press a shortcut. One that can quit or reach beyond the app is high risk.")
	ElementClick    = define[Press, None]("element.click", ScopeApp, Medium, Input, "Press an element, without taking the focus.")
	ElementSetValue = define[SetValue, None]("element.setValue", ScopeApp, Medium, Input, "Replace an element's text or number.")
	ElementPerform  = define[Perform, None]("element.perform", ScopeApp, Medium, Input, "Do one of the actions that an element lists.")
	ElementScroll   = define[ScrollElement, None]("element.scroll", ScopeApp, Medium, Input, "Turn the wheel over an element.")

	WindowList     = define[None, []Window]("window.list", ScopeAppList, Low, Read, "List the windows of the granted apps, from the front.")
	WindowFocus    = define[OneWindow, Window]("window.focus", ScopeApp, Medium, Input, "Bring a window to the front.")
	WindowMove     = define[MoveWindow, Window]("window.move", ScopeApp, Medium, Input, "Move a window's top-left corner to a point of the desktop.")
	WindowResize   = define[ResizeWindow, Window]("window.resize", ScopeApp, Medium, Input, "Give a window a size.")
	WindowMinimize = define[OneWindow, Window]("window.minimize", ScopeApp, Medium, Input, "Minimise a window.")
	WindowMaximize = define[OneWindow, Window]("window.maximize", ScopeApp, Medium, Input, "Maximise a window.")

	AppList   = define[None, []App]("app.list", ScopeAppList, Low, Read, "List the granted apps.")
	AppLaunch = define[Named, None]("app.launch", ScopeApp, Medium, Input, "Start an app if need be, and bring it to the front.")
	AppFocus  = define[Named, Window]("app.focus", ScopeApp, Medium, Input, "Bring a running app to the front.")
	AppClose  = define[Named, Closure]("app.close", ScopeApp, High, Input, "Ask an app to close its windows. It may ask about unsaved work instead.")

	ClipboardRead  = define[None, Clipping]("clipboard.read", ScopeClipboard, High, Read, "Read the text on the clipboard.")
	ClipboardWrite = define[Copy, None]("clipboard.write", ScopeClipboard, High, Input, "Put text on the clipboard.")
	NotifyShow     = define[Notice, None]("notify.show", ScopeAny, Low, Effect, "Show a notification, which names its caller.")

	FileRoots = define[None, []Root]("file.roots", ScopeFolders, Low, Read, "List the granted folders.")
	FileList  = define[Place, Listing]("file.list", ScopeFolders, Low, Read, "List a directory in a granted folder.")
	FileRead  = define[Place, Chunk]("file.read", ScopeFolders, Low, Read, "Read a piece of a text file in a granted folder.")

	BrowserStatus     = define[None, Page]("browser.status", ScopeBrowser, Low, Read, "Say whether the browser runs. It never starts it.")
	BrowserProfiles   = define[None, Profiles]("browser.profiles", ScopeBrowser, Low, Read, "Say which browser profile the grant reaches.")
	BrowserStart      = define[None, Page]("browser.start", ScopeBrowser, Medium, Effect, "Start the browser, or connect to the person's own.")
	BrowserOpen       = define[Address, Page]("browser.open", ScopeBrowser, Medium, Effect, "Load a page in a new tab, and start the browser if need be.")
	BrowserNavigate   = define[Navigate, Page]("browser.navigate", ScopeBrowser, Medium, Effect, "Load a page in the current tab.")
	BrowserTabs       = define[None, Page]("browser.tabs", ScopeBrowser, Low, Read, "List the tabs.")
	BrowserFocus      = define[OneTab, Page]("browser.focus", ScopeBrowser, Medium, Effect, "Make a tab the current one.")
	BrowserSnapshot   = define[Snapshot, Page]("browser.snapshot", ScopeBrowser, Low, Read, "List the current page's elements, each with a ref.")
	BrowserScreenshot = define[PageShot, Page]("browser.screenshot", ScopeBrowser, Low, Read, "Take a picture of the current page.")
	BrowserConsole    = define[Console, Page]("browser.console", ScopeBrowser, Low, Read, "Read the current page's console messages.")
	BrowserWait       = define[PageWait, Page]("browser.wait", ScopeBrowser, Low, Read, "Wait until a text is on the current page, or gone.")
	BrowserType       = define[PageType, Page]("browser.type", ScopeBrowser, Medium, Effect, "Replace the text of a page's field.")
	BrowserPress      = define[PageKeys, Page]("browser.press", ScopeBrowser, Medium, Effect, "Press a key in the page. One that can quit or reach beyond it is high risk.")
	BrowserHover      = define[PageElement, Page]("browser.hover", ScopeBrowser, Medium, Effect, "Put the page's pointer on an element.")
	BrowserDrag       = define[PageDrag, Page]("browser.drag", ScopeBrowser, Medium, Effect, "Drag one element of the page onto another.")
	BrowserSelect     = define[PageSelect, Page]("browser.select", ScopeBrowser, Medium, Effect, "Choose among the options of a page's list.")
	BrowserFill       = define[PageFill, Page]("browser.fill", ScopeBrowser, Medium, Effect, "Fill in several fields of a form.")
	BrowserClick      = define[PageClick, Page]("browser.click", ScopeBrowser, Medium, Effect, "Click an element of the page.")
	BrowserUpload     = define[PageUpload, Page]("browser.upload", ScopeBrowser, High, Effect, "Give files from granted folders to the page's open file chooser.")
	BrowserEvaluate   = define[PageScript, Page]("browser.evaluate", ScopeBrowser, High, Effect, "Run JavaScript in the page.")
	BrowserDialog     = define[PageDialog, Page]("browser.dialog", ScopeBrowser, Medium, Effect, "Answer the page's alert, confirmation or prompt.")
	BrowserPDF        = define[OnPage, Page]("browser.pdf", ScopeBrowser, Medium, Read, "Print the current page to a PDF.")
	BrowserClose      = define[OnPage, Page]("browser.close", ScopeBrowser, Medium, Effect, "Close the current tab.")
	BrowserStop       = define[None, Page]("browser.stop", ScopeBrowser, Medium, Effect, "End the separate browser, or the connection to the person's own.")

	SystemInfo      = define[None, Info]("system.info", ScopeStatus, Low, Read, "Say what this caller may do now.")
	SystemProcesses = define[None, []Process]("system.processes", ScopeAny, High, Read, "List the running processes, without their arguments.")
	ShellExecute    = define[Execute, Output]("shell.execute", ScopeShell, Critical, Effect, "Run a shell command.")
	ShellCheck      = define[Check, Output]("shell.check", ScopeShell, Low, Read, "Read a command's output.")
	ShellKill       = define[Kill, Handle]("shell.kill", ScopeShell, Low, Effect, "End a command.")
	RequestStatus   = define[Request, None]("request.status", ScopeStatus, Low, Read, "Say what came of an earlier request that had an effect.")
)

// Definition is an action of the catalogue, for those that go through all of them.
type Definition struct {
	Spec
	Summary        string
	Params, Result reflect.Type
}

var catalogue []Definition

func define[P, R any](name string, scope Scope, risk Risk, kind Kind, summary string) Action[P, R] {
	spec := Spec{name, scope, risk, kind}
	catalogue = append(catalogue, Definition{spec, summary, reflect.TypeFor[P](), reflect.TypeFor[R]()})
	return Action[P, R]{spec}
}

// Catalogue lists every action, by family.
func Catalogue() []Definition { return slices.Clone(catalogue) }

// Lookup finds an action by its name, in any case.
func Lookup(name string) (Definition, bool) {
	index := slices.IndexFunc(catalogue, func(d Definition) bool { return strings.EqualFold(d.Name, name) })
	if index < 0 {
		return Definition{}, false
	}
	return catalogue[index], true
}

// Parse returns a valid step of the action, or an *Error that names the fault.
func (d Definition) Parse(params Object) (Step, error) {
	value := reflect.New(d.Params)
	if err := DecodeExplained(params, value.Interface()); err != nil {
		return Step{}, err
	}
	step := Step{Spec: d.Spec, Params: value.Elem().Interface()}
	return step, step.Validate()
}
