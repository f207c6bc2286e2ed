package engine

import (
	"fmt"
	"slices"

	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/consent"
	"deskbridge/backend/processes"
	"deskbridge/backend/shell"
)

type handler func(call action.Call, params any) (any, error)

// bind connects each action of the catalogue to the capability that carries it out.
func (e *Engine) bind() map[string]handler {
	h := map[string]handler{}
	handle(h, action.SystemInfo, e.info)
	handle(h, action.AppList, onDesktop(e, (*apps.Apps).List))
	handle(h, action.ScreenCapture, onDesktop(e, (*apps.Apps).Observe))
	handle(h, action.ScreenRegion, onDesktop(e, (*apps.Apps).Region))
	handle(h, action.ScreenMonitors, onDesktop(e, (*apps.Apps).Monitors))
	handle(h, action.ScreenQuery, onDesktop(e, (*apps.Apps).Query))
	handle(h, action.ScreenOCR, onDesktop(e, (*apps.Apps).OCR))
	handle(h, action.ScreenWaitFor, onDesktop(e, (*apps.Apps).WaitFor))
	handle(h, action.MouseMove, onDesktop(e, (*apps.Apps).Move))
	handle(h, action.MouseClick, onDesktop(e, (*apps.Apps).Click))
	handle(h, action.MouseDrag, onDesktop(e, (*apps.Apps).Drag))
	handle(h, action.MouseScroll, onDesktop(e, (*apps.Apps).Scroll))
	handle(h, action.KeyboardType, onDesktop(e, (*apps.Apps).Type))
	handle(h, action.KeyboardHotkey, onDesktop(e, (*apps.Apps).Hotkey))
	handle(h, action.KeyboardPress, onDesktop(e, (*apps.Apps).Hotkey))
	handle(h, action.WindowList, onDesktop(e, (*apps.Apps).Windows))
	handle(h, action.WindowFocus, onDesktop(e, (*apps.Apps).Focus))
	handle(h, action.WindowMove, onDesktop(e, (*apps.Apps).MoveWindow))
	handle(h, action.WindowResize, onDesktop(e, (*apps.Apps).ResizeWindow))
	handle(h, action.WindowMinimize, onDesktop(e, (*apps.Apps).Minimize))
	handle(h, action.WindowMaximize, onDesktop(e, (*apps.Apps).Maximize))
	handle(h, action.AppFocus, onDesktop(e, (*apps.Apps).FocusApp))
	handle(h, action.AppClose, onDesktop(e, (*apps.Apps).Close))
	handle(h, action.AppLaunch, onDesktop(e, (*apps.Apps).Launch))
	handle(h, action.ElementClick, onDesktop(e, (*apps.Apps).Press))
	handle(h, action.ElementPerform, onDesktop(e, (*apps.Apps).Perform))
	handle(h, action.ElementSetValue, onDesktop(e, (*apps.Apps).SetValue))
	handle(h, action.ElementScroll, onDesktop(e, (*apps.Apps).ScrollElement))
	handle(h, action.ClipboardRead, onDesktop(e, (*apps.Apps).ReadClipboard))
	handle(h, action.ClipboardWrite, onDesktop(e, (*apps.Apps).WriteClipboard))
	handle(h, action.NotifyShow, onDesktop(e, (*apps.Apps).Notify))
	handle(h, action.SystemProcesses, processes.List)
	handle(h, action.FileRoots, e.parts.Folders.Roots)
	handle(h, action.FileList, e.parts.Folders.List)
	handle(h, action.FileRead, e.parts.Folders.Read)
	handle(h, action.ShellExecute, e.parts.Shell.Execute)
	handle(h, action.ShellCheck, e.parts.Shell.Check)
	handle(h, action.ShellKill, e.kill)
	handle(h, action.BrowserStatus, e.parts.Browser.Status)
	handle(h, action.BrowserProfiles, e.parts.Browser.Profiles)
	handle(h, action.BrowserStart, e.parts.Browser.Start)
	handle(h, action.BrowserOpen, e.parts.Browser.Open)
	handle(h, action.BrowserNavigate, e.parts.Browser.Navigate)
	handle(h, action.BrowserTabs, e.parts.Browser.Tabs)
	handle(h, action.BrowserFocus, e.parts.Browser.Focus)
	handle(h, action.BrowserSnapshot, e.parts.Browser.Snapshot)
	handle(h, action.BrowserScreenshot, e.parts.Browser.Screenshot)
	handle(h, action.BrowserConsole, e.parts.Browser.Console)
	handle(h, action.BrowserWait, e.parts.Browser.Wait)
	handle(h, action.BrowserType, e.parts.Browser.Type)
	handle(h, action.BrowserPress, e.parts.Browser.Press)
	handle(h, action.BrowserHover, e.parts.Browser.Hover)
	handle(h, action.BrowserDrag, e.parts.Browser.Drag)
	handle(h, action.BrowserSelect, e.parts.Browser.Select)
	handle(h, action.BrowserFill, e.parts.Browser.Fill)
	handle(h, action.BrowserClick, e.parts.Browser.Click)
	handle(h, action.BrowserUpload, e.parts.Browser.Upload)
	handle(h, action.BrowserEvaluate, e.parts.Browser.Evaluate)
	handle(h, action.BrowserDialog, e.parts.Browser.Dialog)
	handle(h, action.BrowserPDF, e.parts.Browser.PDF)
	handle(h, action.BrowserClose, e.parts.Browser.CloseTab)
	handle(h, action.BrowserStop, e.parts.Browser.Stop)
	return h
}

func handle[P, R any](handlers map[string]handler, a action.Action[P, R], do func(action.Call, P) (R, error)) {
	handlers[a.Name] = func(call action.Call, params any) (any, error) {
		return do(call, params.(P)) //nolint:forcetypeassert // Action.With took a P.
	}
}

func onDesktop[P, R any](e *Engine, do func(*apps.Apps, action.Call, P) (R, error)) func(action.Call, P) (R, error) {
	return func(call action.Call, params P) (result R, err error) {
		if e.parts.Apps == nil {
			return result, noDesktop(e.parts.NoDesktop, false)
		}
		if result, err = do(e.parts.Apps, call, params); err != nil && action.AsError(err).Code == action.Internal {
			if _, lost := e.parts.Apps.Describe(); lost != nil { // Whichever call met the loss first has no words for it.
				err = noDesktop(lost, action.AsError(err).Partial)
			}
		}
		return result, err
	}
}

func noDesktop(why error, partial bool) error {
	return &action.Error{Code: action.Unavailable, Message: fmt.Sprintf("Apps cannot be used on this computer: %v.", why), Partial: partial}
}

func (e *Engine) info(call action.Call, _ action.None) (action.Info, error) {
	id := consent.CallerID(call.Owner)
	var desktop *action.Desktop
	if e.parts.Apps != nil && e.authority.Ticket(id, nil, "").Check(action.Need{Scope: action.ScopeAppList}) == nil {
		desktop, _ = e.parts.Apps.Describe() // Status still answers when the display has gone.
	}
	view := e.authority.View()
	caller := view.Caller(id)
	info := action.Info{
		Desktop: desktop, Apps: caller.Grant.Apps, Clipboard: caller.Grant.Clipboard, Browser: caller.Grant.Browser, Paused: view.Paused, Latched: view.Latched,
		Control: caller.LeaseLeft > 0, LeaseEnd: caller.LeaseEnd,
		Shell: action.ShellInfo{
			Pending: view.Waiting > 0, AutoApproveLeft: caller.AutoApproveLeft, UntilStopped: caller.UntilStopped,
			Handles: slices.DeleteFunc(e.parts.Shell.Handles(), func(h action.Handle) bool { return h.Owner != call.Owner }),
		},
	}
	if caller.Grant.Shell {
		info.Shell.Name = shell.Name
	}
	var err error
	if !view.Paused {
		info.Roots, err = e.parts.Folders.Roots(call, action.None{})
	}
	return info, err
}
