package action

// The catalogue.
var (
	SystemInfo    = Action[None, Info]{Spec{"system.info", ScopeStatus, Low, Read}}
	RequestStatus = Action[Request, None]{Spec{"request.status", ScopeStatus, Low, Read}}

	AppList       = Action[None, []App]{Spec{"app.list", ScopeAppList, Low, Read}}
	ScreenCapture = Action[Capture, Observation]{Spec{"screen.capture", ScopeApp, Low, Read}}

	MouseMove      = Action[Move, None]{Spec{"mouse.move", ScopeApp, Medium, Input}}
	MouseClick     = Action[Click, None]{Spec{"mouse.click", ScopeApp, Medium, Input}}
	MouseDrag      = Action[Drag, None]{Spec{"mouse.drag", ScopeApp, Medium, Input}}
	MouseScroll    = Action[Scroll, None]{Spec{"mouse.scroll", ScopeApp, Medium, Input}}
	KeyboardType   = Action[Type, None]{Spec{"keyboard.type", ScopeApp, Medium, Input}}
	KeyboardHotkey = Action[Hotkey, None]{Spec{"keyboard.hotkey", ScopeApp, Medium, Input}}

	AppLaunch       = Action[Target, None]{Spec{"app.launch", ScopeApp, Medium, Input}}
	ElementClick    = Action[Press, None]{Spec{"element.click", ScopeApp, Medium, Input}}
	ElementPerform  = Action[Perform, None]{Spec{"element.perform", ScopeApp, Medium, Input}}
	ElementSetValue = Action[SetValue, None]{Spec{"element.setValue", ScopeApp, Medium, Input}}
	ElementScroll   = Action[ScrollElement, None]{Spec{"element.scroll", ScopeApp, Medium, Input}}

	FileRoots = Action[None, []Root]{Spec{"file.roots", ScopeFolders, Low, Read}}
	FileList  = Action[Place, Listing]{Spec{"file.list", ScopeFolders, Low, Read}}
	FileRead  = Action[Place, Chunk]{Spec{"file.read", ScopeFolders, Low, Read}}

	ShellExecute = Action[Execute, Output]{Spec{"shell.execute", ScopeShell, Critical, Effect}}
	ShellCheck   = Action[Check, Output]{Spec{"shell.check", ScopeShell, Low, Read}}
	ShellKill    = Action[Kill, Handle]{Spec{"shell.kill", ScopeShell, Low, Effect}}
)
