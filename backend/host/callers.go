package host

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"deskbridge/backend/agentapi"
	"deskbridge/backend/consent"
	"deskbridge/backend/folders"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
	"deskbridge/backend/userfile"
	"deskbridge/backend/visible"
)

// ErrNotPaired means that there is no caller yet.
var ErrNotPaired = errors.New("no agent is paired")

func nameOf(c settings.Caller) string {
	switch c.Kind {
	case settings.Local:
		return agentapi.LocalName
	case settings.Anyone:
		return "Anyone on this network"
	case settings.Peer:
		return "Computer " + c.Name
	case settings.Device:
		return "Device " + visible.Escape(c.Name)
	default:
		return mindroom.CallerName(c.Requester, c.Agent)
	}
}

// withLocal returns the callers with the local one among them.
func withLocal(callers []settings.Caller) []settings.Caller {
	if slices.ContainsFunc(callers, settings.Caller.IsLocal) {
		return callers
	}
	return append(callers, settings.Caller{Kind: settings.Local, Grant: consent.Change{}.Apply(consent.Grant{})})
}

func idOf(c settings.Caller) consent.CallerID {
	switch c.Kind {
	case settings.Local:
		return agentapi.Local
	case settings.Anyone:
		return agentapi.Anyone
	case settings.Peer, settings.Device:
		return consent.CallerID(fmt.Sprintf("%s %s%s", c.Kind, c.Key, c.Controller.User))
	default:
		return mindroom.CallerID(c.Controller, c.Requester, c.Agent)
	}
}

func indexOf(callers []settings.Caller, wanted settings.Caller) int {
	return slices.IndexFunc(callers, func(c settings.Caller) bool { return idOf(c) == idOf(wanted) })
}

// cross returns a caller, with an empty grant, for each requester with each agent.
func cross(controller matrix.Pin, requesters, agents []string) []settings.Caller {
	var callers []settings.Caller
	for _, requester := range requesters {
		for _, agent := range agents {
			if c := (settings.Caller{Kind: settings.MindRoom, Controller: controller, Requester: requester, Agent: agent}); indexOf(callers, c) < 0 {
				callers = append(callers, c)
			}
		}
	}
	return callers
}

func replaceApps(grant consent.Grant, apps []string) consent.Grant {
	return consent.Change{ClearApps: len(apps) > 0, AddApps: resolveApps(apps)}.Apply(grant)
}

// selects reports whether a name that the person gave means this caller. No name means all of
// MindRoom's, and "local" never means another caller.
func selects(name string, c settings.Caller) bool {
	switch {
	case c.IsLocal() || meansLocal(name):
		return c.IsLocal() && meansLocal(name)
	case name == string(agentapi.Anyone):
		return c.Kind == settings.Anyone
	case c.Kind == settings.MindRoom:
		return slices.Contains([]string{"", c.Agent, nameOf(c), string(idOf(c))}, name)
	default:
		return name != "" && strings.EqualFold(name, c.Name) || name == nameOf(c) || name == string(idOf(c))
	}
}

// selected returns the callers that a name means. Only MindRoom's can share one.
func selected(name string, callers []settings.Caller) ([]settings.Caller, error) {
	found := slices.DeleteFunc(slices.Clone(callers), func(c settings.Caller) bool { return !selects(name, c) })
	switch {
	case len(found) == 0:
		return nil, noSuchCaller(name)
	case len(found) > 1 && len(settings.OfKind(found, settings.MindRoom)) < len(found):
		return nil, fmt.Errorf("%q fits both %q and %q; give one of those", name, nameOf(found[0]), nameOf(found[1]))
	}
	return found, nil
}

func meansLocal(name string) bool { return strings.EqualFold(name, string(agentapi.Local)) }

func noSuchCaller(name string) error {
	if name == "" {
		return ErrNotPaired
	}
	return fmt.Errorf("no caller is named %q; deskbridge access lists them", name)
}

// ChangeAccess edits the saved grant of the callers that name selects: by agent name, shown name or
// id, or all of MindRoom's if it is empty. A bridge in this process follows at once. One in another
// process follows at once as far as access is taken away, and otherwise from its next start.
func (h *Host) ChangeAccess(name string, change consent.Change) error {
	change.AddApps, change.RemoveApps = resolveApps(change.AddApps), slices.Concat(change.RemoveApps, resolveApps(change.RemoveApps))
	change, err := h.resolveFolders(change)
	if err != nil {
		return err
	}
	defer h.options.Changed()
	if bridge, err := h.Bridge(); err == nil && name == string(agentapi.Anyone) {
		return bridge.changeGrants(name, change, bridge.authority.Change)
	}
	err = h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) {
		if meansLocal(name) {
			callers = withLocal(callers)
		}
		if _, err := selected(name, callers); err != nil {
			return nil, err
		}
		for i, c := range callers {
			if selects(name, c) {
				callers[i].Grant = change.Apply(c.Grant)
			}
		}
		return callers, nil
	})
	if err != nil {
		return err
	}
	if bridge, err := h.Bridge(); err == nil {
		return bridge.changeGrants(name, change, bridge.authority.Change)
	}
	return h.narrowElsewhere(request{Narrow: &narrowing{Name: name, Change: change}})
}

func (h *Host) storage() folders.Storage {
	return folders.Storage{Dir: h.store.Dir, Marker: settings.DatabaseFile}
}

// resolveFolders turns the folders that the person named into the paths that grants hold.
func (h *Host) resolveFolders(change consent.Change) (consent.Change, error) {
	var added, removed []string
	for _, named := range change.AddFolders {
		if named == "" { // An unset variable in a script must not grant the working folder.
			return change, errors.New("a folder's path is empty")
		}
		path, err := userfile.Absolute(named)
		if err == nil {
			path, err = h.storage().Resolve(path)
		}
		if err != nil {
			return change, err
		}
		added = append(added, path)
	}
	for _, named := range change.RemoveFolders { // It need not exist any more.
		path, _ := userfile.Absolute(named)
		resolved, _ := filepath.EvalSymlinks(path)
		removed = append(removed, path, resolved)
	}
	change.AddFolders, change.RemoveFolders = added, removed
	return change, nil
}
