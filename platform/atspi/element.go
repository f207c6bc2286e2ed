//go:build linux

package atspi

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"deskbridge/platform"
)

// roles lists the AtspiRole numbers of each role. All others are groups.
var roles = func() map[uint32]platform.Role {
	byNumber := map[uint32]platform.Role{}
	for role, numbers := range map[platform.Role][]uint32{
		platform.RoleUnknown: {0, 67}, platform.RoleWindow: {16, 19, 23, 69}, platform.RoleWebArea: {95},
		platform.RoleButton: {43, 10, 47, 57, 58, 129}, platform.RoleCheckBox: {7, 8, 62, 130}, platform.RoleRadioButton: {44, 45},
		platform.RoleTextField: {61, 77, 79}, platform.RoleTextArea: {60}, platform.RoleSecureField: {40}, platform.RoleComboBox: {11},
		platform.RoleStaticText: {29, 81, 116}, platform.RoleHeading: {83}, platform.RoleLink: {88}, platform.RoleImage: {26, 27},
		platform.RoleMenuBar: {34}, platform.RoleMenu: {33, 41}, platform.RoleMenuItem: {35},
		platform.RoleTabGroup: {38}, platform.RoleTab: {37}, platform.RoleToolbar: {63},
		platform.RoleList: {31, 98}, platform.RoleOutline: {65, 66}, platform.RoleTable: {55}, platform.RoleRow: {32, 90, 91}, platform.RoleCell: {56},
		platform.RoleSlider: {15, 51}, platform.RoleIncrementor: {52}, platform.RoleProgress: {42, 103},
		platform.RoleScrollArea: {49}, platform.RoleScrollBar: {48},
	} {
		for _, number := range numbers {
			byNumber[number] = role
		}
	}
	return byNumber
}()

func roleOf(number uint32, s states) platform.Role {
	role := cmp.Or(roles[number], platform.RoleGroup)
	if s.any(stateMultiLine) && (role == platform.RoleTextField || role == platform.RoleGroup && s.any(stateEditable)) {
		return platform.RoleTextArea
	}
	return role
}

// widgetClass matches what GTK 4 gives as the name of a widget that has none.
var widgetClass = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w+$`)

// mendName undoes the ways of GTK 4.8, which also says a button's label twice.
func mendName(f facts) string {
	switch half := f.name[:len(f.name)/2]; {
	case widgetClass.MatchString(f.name) || f.role == platform.RoleGroup:
		return ""
	case f.role != platform.RoleStaticText && f.name == half+" "+half:
		return half
	default:
		return f.name
	}
}

// element reads all of an element but its place.
func (n node) element(f facts) platform.Element {
	e := platform.Element{
		ID: n.id(), Role: f.role, Name: f.name, Enabled: f.states.any(stateEnabled | stateSensitive),
		Focused: f.states.any(stateFocused), Selected: f.states.any(stateSelected),
	}
	if n.program.toolkit == gtk4 {
		e.Name = mendName(f)
	}
	e.Name = tidy(e.Name)
	var reading sync.WaitGroup // The value is read beside the actions.
	named := e.Name
	reading.Go(func() { e.Value, e.Settable = n.value(f, named) })
	for _, action := range n.actions(f) {
		if action == selectInParent {
			action = platform.ActionPress
		}
		if action != "" && !slices.Contains(e.Actions, action) {
			e.Actions = append(e.Actions, action)
		}
	}
	if e.Name == "" && (len(e.Actions) > 0 || f.role.TakesText()) {
		e.Name = tidy(answer[string](n.property("Accessible", "Description")))
	}
	reading.Wait()
	return e
}

// value never asks a secure field anything.
func (n node) value(f facts, name string) (value any, settable bool) {
	writable := !f.states.any(stateReadOnly)
	switch {
	case f.role == platform.RoleSecureField:
	case f.role == platform.RoleCheckBox || f.role == platform.RoleRadioButton:
		value = f.states.any(stateChecked | statePressed)
	case f.role == platform.RoleComboBox && !f.states.any(stateEditable):
		list := n
		if n.program.isBrowser() {
			list = n.sibling(answer[reference](n.ask("Accessible.GetChildAtIndex", int32(0))))
		}
		if chosen := answer[reference](list.ask("Selection.GetSelectedChild", int32(0))); !chosen.isNull() {
			value = tidy(answer[string](n.sibling(chosen).property("Accessible", "Name")))
		}
	case f.isNumber():
		if number := answer[float64](n.property("Value", "CurrentValue")); !math.IsNaN(number) && !math.IsInf(number, 0) {
			value = number
		}
		settable = writable && f.role != platform.RoleProgress
	case f.has("Text") && (f.role.TakesText() || f.role == platform.RoleCell || name == "" && n.program.toolkit != chromium):
		// Chromium repeats a paragraph's text in its children.
		settable = writable && f.states.any(stateEditable) && (f.role.TakesText() || f.has("EditableText"))
		if text := n.text(platform.MaxTextLength); f.role.TakesText() {
			value = text
		} else if text = tidy(text); text != "" && text != name {
			value = text
		}
	}
	return value, settable
}

func (f facts) isNumber() bool {
	return f.has("Value") && slices.Contains([]platform.Role{platform.RoleSlider, platform.RoleIncrementor, platform.RoleProgress}, f.role)
}

// text returns up to length characters. Some toolkits give nothing for a range past the end.
func (n node) text(length int) string {
	end := min(length, int(answer[int32](n.property("Text", "CharacterCount"))))
	if end <= 0 {
		return ""
	}
	text := answer[string](n.ask("Text.GetText", int32(0), int32(end)))
	if n.program.toolkit == gecko {
		return geckoPadding.ReplaceAllString(text, "$1")
	}
	return text
}

// geckoPadding matches the mark that Firefox adds to each character that takes two UTF-16 units.
var geckoPadding = regexp.MustCompile(`([\x{10000}-\x{10FFFF}])\x{FEFF}`)

// tidy trims a name, and drops the marks that stand for children within text.
func tidy(text string) string {
	runes := []rune(strings.TrimSpace(strings.ReplaceAll(text, "\ufffc", "")))
	return string(runes[:min(len(runes), platform.MaxTextLength)])
}

// actionNames maps the toolkits' names, in lower case. Those left out include GTK 4's clipboard.paste.
var actionNames = map[string]platform.ElementAction{
	"click": platform.ActionPress, "press": platform.ActionPress, "activate": platform.ActionPress, "jump": platform.ActionPress,
	"open": platform.ActionPress, "toggle": platform.ActionPress, "check": platform.ActionPress, "uncheck": platform.ActionPress,
	"select": platform.ActionPress, "showmenu": platform.ActionShowMenu, "expand or contract": platform.ActionExpand,
	"increase": platform.ActionIncrement, "decrease": platform.ActionDecrement,
}

// To save questions: roles whose actions are of no use, and roles that in GTK 3 have just one.
var (
	inert     = []platform.Role{platform.RoleStaticText, platform.RoleWindow, platform.RoleSecureField, platform.RoleScrollBar}
	pressable = []platform.Role{platform.RoleButton, platform.RoleCheckBox, platform.RoleRadioButton, platform.RoleMenu, platform.RoleMenuItem}
)

// maxActions is how many of an element's actions are looked at.
const maxActions = 3

// actions returns what each of an element's actions means, by index; "" for one that is not offered.
// If it can only be selected, as a tab or row often can, the last is selectInParent.
func (n node) actions(f facts) []platform.ElementAction {
	count := 0
	switch {
	case !f.has("Action") || slices.Contains(inert, f.role):
	case n.program.toolkit == chromium: // The first is its default; the rest are the same everywhere.
		count = 1
	case n.program.toolkit != gtk4 && n.program.toolkit != qt && slices.Contains(pressable, f.role):
		count = 1
	case f.role != platform.RoleGroup:
		count = min(maxActions, int(answer[int32](n.property("Action", "NActions"))))
	}
	questions := make([]pending, max(0, count))
	for i := range questions {
		questions[i] = n.ask("Action.GetName", int32(i))
	}
	actions := make([]platform.ElementAction, len(questions), len(questions)+1)
	for i, question := range questions {
		actions[i] = actionNames[strings.ToLower(answer[string](question))]
		switch {
		case actions[i] == platform.ActionPress && f.role == platform.RoleTextField && !n.program.isBrowser():
			actions[i] = platform.ActionConfirm
		case actions[i] == platform.ActionShowMenu && len(actions) == 1: // How Qt opens a menu of the menu bar.
			actions[i] = platform.ActionPress
		}
	}
	if f.states.any(stateSelectable) && !slices.Contains(actions, platform.ActionPress) && !f.role.TakesText() {
		actions = append(actions, selectInParent)
	}
	return actions
}

// selectInParent is offered as ActionPress.
const selectInParent platform.ElementAction = "select in parent"
