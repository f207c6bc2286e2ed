package consent

import (
	"maps"
	"slices"
	"time"

	"deskbridge/backend/action"
)

// model is what the manual promises, written with none of the package's logic. It says what may run.
type model struct {
	wall, monotonic time.Duration
	stopped, corner bool
	callers         map[CallerID]*modelCaller
	runs            []*modelRun
}

type modelCaller struct {
	asks, anonymous bool
	parts           map[string]bool      // Of its grant.
	terms           map[string]modelTerm // "lease", "auto", and the name of each conversation.
}

type modelTerm struct {
	wall, monotonic time.Duration // Its end.
	risk            action.Risk
}

type modelRun struct {
	caller       CallerID
	conversation string
	needs        []action.Need
	approved     bool
	void         bool // No answer to its card counts any more.
}

func (r *modelRun) has(risks ...action.Risk) bool {
	return slices.ContainsFunc(r.needs, func(need action.Need) bool { return slices.Contains(risks, need.Risk) })
}

func (m *model) term(length time.Duration, risk action.Risk) modelTerm {
	return modelTerm{m.wall + length, m.monotonic + length, risk}
}

func (m *model) over(t modelTerm) bool { return m.wall >= t.wall || m.monotonic >= t.monotonic }

func (c *modelCaller) hasApp() bool       { return c.parts["editor"] || c.parts["viewer"] }
func (c *modelCaller) controllable() bool { return c.hasApp() || c.parts["browser"] }

func (c *modelCaller) granted(need action.Need) bool {
	return map[action.Scope]bool{
		action.ScopeAny: len(c.parts) > 0, action.ScopeAppList: c.hasApp(), action.ScopeApp: c.parts[need.App], action.ScopeFolders: c.parts["folder"],
		action.ScopeShell: c.parts["shell"], action.ScopeClipboard: c.parts["clipboard"], action.ScopeBrowser: c.parts["browser"],
	}[need.Scope]
}

// possible reports whether a step could run if the person approved it.
func (m *model) possible(id CallerID, need action.Need) bool {
	c := m.callers[id]
	switch {
	case c == nil || need.Scope == action.ScopeStatus:
		return c != nil
	case m.stopped || !c.granted(need):
		return false
	}
	return need.Risk == action.Low || need.Risk == action.Critical || !m.corner && (c.asks || need.Risk == action.Medium)
}

func (c *modelCaller) holds(term string) bool {
	_, held := c.terms[term]
	return held
}

func (m *model) allows(r *modelRun, need action.Need) bool {
	if !m.possible(r.caller, need) {
		return false
	}
	c := m.callers[r.caller]
	switch {
	case need.Risk == action.Low || r.approved:
		return true
	case need.Risk == action.Critical:
		return c.holds("auto")
	}
	return need.Risk == action.Medium && c.holds("lease") || c.terms[r.conversation].risk >= need.Risk
}

func (m *model) endStanding(id CallerID) {
	maps.DeleteFunc(m.callers[id].terms, func(name string, _ modelTerm) bool { return name != "lease" && name != "auto" })
}

func (m *model) endControl(id CallerID) {
	delete(m.callers[id].terms, "lease")
	m.endStanding(id)
	for _, r := range m.runs {
		r.approved = r.approved && (r.caller != id || !r.has(action.Medium, action.High))
	}
}

func (m *model) endShell(id CallerID) {
	delete(m.callers[id].terms, "auto")
	for _, r := range m.runs {
		if r.caller == id && r.has(action.Critical) {
			r.approved, r.void = false, true
		}
	}
}

func (m *model) forAll(end func(CallerID)) {
	for id := range m.callers {
		end(id)
	}
}

func (m *model) inControl() bool {
	for _, c := range m.callers {
		for name := range c.terms {
			if name != "auto" {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.runs, func(r *modelRun) bool { return r.approved && r.has(action.Medium, action.High) })
}

// beyondAnonymous reports whether a part is closed to a caller that nothing proves.
func beyondAnonymous(part string) bool {
	return part == "shell" || part == "clipboard" || part == "browser"
}

func (m *model) give(id CallerID, part string) {
	if c := m.callers[id]; !c.anonymous || !beyondAnonymous(part) {
		c.parts[part] = true
	}
}

// take also ends what rested on the parts.
func (m *model) take(id CallerID, parts ...string) {
	c := m.callers[id]
	before := modelCaller{parts: maps.Clone(c.parts)}
	for _, part := range parts {
		delete(c.parts, part)
	}
	lost := func(part string) bool { return before.parts[part] && !c.parts[part] }
	if lost("clipboard") || lost("browser") || before.hasApp() && !c.hasApp() {
		m.endStanding(id)
	}
	if before.controllable() && !c.controllable() || len(c.parts) == 0 {
		m.endControl(id)
	}
	if lost("shell") {
		m.endShell(id)
	}
}

// settle ends for good what has run out, and what no answer could let through.
func (m *model) settle() {
	for _, c := range m.callers {
		maps.DeleteFunc(c.terms, func(_ string, t modelTerm) bool { return m.over(t) })
	}
	for _, r := range m.runs {
		r.void = r.void || slices.ContainsFunc(r.needs, func(need action.Need) bool { return !m.possible(r.caller, need) })
	}
}
