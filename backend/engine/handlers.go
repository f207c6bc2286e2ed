package engine

import (
	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/consent"
)

type handler func(call action.Call, params any) (any, error)

// bind connects each action of the catalogue to the capability that carries it out.
func (e *Engine) bind() map[string]handler {
	h := map[string]handler{}
	handle(h, action.SystemInfo, e.info)
	handle(h, action.AppList, onDesktop(e, (*apps.Apps).List))
	handle(h, action.ScreenCapture, onDesktop(e, (*apps.Apps).Observe))
	handle(h, action.MouseMove, onDesktop(e, (*apps.Apps).Move))
	handle(h, action.MouseClick, onDesktop(e, (*apps.Apps).Click))
	handle(h, action.MouseDrag, onDesktop(e, (*apps.Apps).Drag))
	handle(h, action.MouseScroll, onDesktop(e, (*apps.Apps).Scroll))
	handle(h, action.KeyboardType, onDesktop(e, (*apps.Apps).Type))
	handle(h, action.KeyboardHotkey, onDesktop(e, (*apps.Apps).Hotkey))
	return h
}

func handle[P, R any](handlers map[string]handler, a action.Action[P, R], do func(action.Call, P) (R, error)) {
	handlers[a.Name] = func(call action.Call, params any) (any, error) {
		return do(call, params.(P)) //nolint:forcetypeassert // Action.With took a P.
	}
}

func onDesktop[P, R any](e *Engine, do func(*apps.Apps, action.Call, P) (R, error)) func(action.Call, P) (R, error) {
	return func(call action.Call, params P) (result R, err error) {
		if e.capabilities.Apps == nil {
			return result, action.Errorf(action.Unavailable, "Apps cannot be used on this computer: %v.", e.capabilities.NoDesktop)
		}
		return do(e.capabilities.Apps, call, params)
	}
}

func (e *Engine) info(call action.Call, _ action.None) (action.Info, error) {
	id := consent.CallerID(call.Owner)
	var desktop *action.Desktop
	if e.capabilities.Apps != nil && e.authority.Check(id, action.Need{Scope: action.ScopeAppList}) == nil {
		desktop, _ = e.capabilities.Apps.Describe() // Status still answers when the display has gone.
	}
	view := e.authority.View()
	caller := view.Caller(id)
	return action.Info{
		Desktop: desktop, AppCount: len(caller.Grant.Apps), Paused: view.Paused, Latched: view.Latched,
		Control: caller.LeaseLeft > 0, LeaseEnd: caller.LeaseEnd,
	}, nil
}
