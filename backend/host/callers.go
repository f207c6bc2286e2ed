package host

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"deskbridge/backend/consent"
	"deskbridge/backend/folders"
	"deskbridge/backend/matrix"
	"deskbridge/backend/mindroom"
	"deskbridge/backend/settings"
)

// ErrNotPaired means that there is no caller yet.
var ErrNotPaired = errors.New("no agent is paired")

func idOf(c settings.Caller) consent.CallerID {
	return mindroom.CallerID(c.Controller, c.Requester, c.Agent)
}

func indexOf(callers []settings.Caller, wanted settings.Caller) int {
	return slices.IndexFunc(callers, func(c settings.Caller) bool { return idOf(c) == idOf(wanted) })
}

// cross returns a caller, with an empty grant, for each requester with each agent.
func cross(controller matrix.Pin, requesters, agents []string) []settings.Caller {
	var callers []settings.Caller
	for _, requester := range requesters {
		for _, agent := range agents {
			if c := (settings.Caller{Controller: controller, Requester: requester, Agent: agent}); indexOf(callers, c) < 0 {
				callers = append(callers, c)
			}
		}
	}
	return callers
}

func replaceApps(grant consent.Grant, apps []string) consent.Grant {
	return consent.Change{ClearApps: len(apps) > 0, AddApps: resolveApps(apps)}.Apply(grant)
}

// Overrides replace parts of the saved setup for one run.
type Overrides struct {
	Controller               matrix.Pin
	Requesters, Agents, Apps []string
}

// apply returns the callers of a run. One that is not saved gets only what all saved callers of its
// controller have.
func (o Overrides) apply(saved []settings.Caller) ([]settings.Caller, error) {
	if err := errors.Join(mindroom.ValidateNames(o.Requesters, o.Agents), consent.Grant{Apps: o.Apps}.Validate()); err != nil {
		return nil, err
	}
	controllers := settings.Controllers(saved)
	if o.Controller != (matrix.Pin{}) {
		if err := mindroom.ValidateController(o.Controller); err != nil {
			return nil, err
		}
		if !slices.Contains(controllers, o.Controller) && (len(o.Requesters) == 0 || len(o.Agents) == 0 || len(o.Apps) == 0) {
			return nil, errors.New("a controller that is not saved needs --allow-requester, --allow-agent and --allow-app")
		}
		controllers = []matrix.Pin{o.Controller}
	}
	var callers []settings.Caller
	for _, controller := range controllers {
		own := slices.DeleteFunc(slices.Clone(saved), func(c settings.Caller) bool { return c.Controller != controller })
		for _, c := range o.names(controller, own) {
			if index := indexOf(own, c); index >= 0 {
				c.Grant = own[index].Grant
			} else if len(own) > 0 {
				c.Grant = own[0].Grant
				for _, other := range own {
					c.Grant = c.Grant.Intersect(other.Grant)
				}
			}
			if c.Grant = replaceApps(c.Grant, o.Apps); indexOf(callers, c) < 0 {
				callers = append(callers, c)
			}
		}
	}
	if len(callers) == 0 {
		return nil, ErrNotPaired
	}
	return callers, nil
}

// names returns a controller's saved callers with the overriding names in place of theirs.
func (o Overrides) names(controller matrix.Pin, saved []settings.Caller) []settings.Caller {
	or := func(names []string, name string) []string {
		if len(names) > 0 {
			return names
		}
		return []string{name}
	}
	callers := cross(controller, o.Requesters, o.Agents)
	for _, c := range saved {
		callers = append(callers, cross(controller, or(o.Requesters, c.Requester), or(o.Agents, c.Agent))...)
	}
	return callers
}

// selects reports whether a name that the person gave means this caller. No name means all.
func selects(name string, c settings.Caller) bool {
	return slices.Contains([]string{"", c.Agent, mindroom.CallerName(c.Requester, c.Agent), string(idOf(c))}, name)
}

// ChangeAccess edits the saved grant of the callers that name selects: by agent name, shown name or
// id, or all of them if it is empty. A bridge in this process follows at once. One in another
// process follows at once as far as access is taken away, and otherwise from its next start.
func (h *Host) ChangeAccess(name string, change consent.Change) error {
	change.AddApps, change.RemoveApps = resolveApps(change.AddApps), slices.Concat(change.RemoveApps, resolveApps(change.RemoveApps))
	change, err := h.resolveFolders(change)
	if err != nil {
		return err
	}
	defer h.options.Changed()
	err = h.store.EditCallers(func(callers []settings.Caller) ([]settings.Caller, error) {
		if len(callers) == 0 {
			return nil, ErrNotPaired
		}
		if !slices.ContainsFunc(callers, func(c settings.Caller) bool { return selects(name, c) }) {
			return nil, fmt.Errorf("no caller is named %q; deskbridge access lists them", name)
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
	if _, err := h.ask(request{Narrow: &narrowing{Name: name, Change: change}}); err != nil && !errors.Is(err, ErrNotRunning) {
		return fmt.Errorf("the change is saved, but the running bridge did not take it (%w); stop that bridge", err)
	}
	return nil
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
		path, err := settings.Absolute(named)
		if err == nil {
			path, err = h.storage().Resolve(path)
		}
		if err != nil {
			return change, err
		}
		added = append(added, path)
	}
	for _, named := range change.RemoveFolders { // It need not exist any more.
		path, _ := settings.Absolute(named)
		resolved, _ := filepath.EvalSymlinks(path)
		removed = append(removed, path, resolved)
	}
	change.AddFolders, change.RemoveFolders = added, removed
	return change, nil
}
