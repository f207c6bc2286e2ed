package win32

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"

	"deskbridge/platform"
)

// property is one of UI Automation's.
type property int

const (
	runtimeID     property = 30000
	boundingBox   property = 30001
	controlType   property = 30003
	name          property = 30005
	hasFocus      property = 30008
	isEnabled     property = 30010
	helpText      property = 30013
	isPassword    property = 30019
	isOffscreen   property = 30022
	framework     property = 30024
	canExpand     property = 30028
	canInvoke     property = 30031
	hasRange      property = 30033
	canSelect     property = 30036
	hasText       property = 30040
	canToggle     property = 30041
	hasValue      property = 30043
	valueReadOnly property = 30046
	rangeValue    property = 30047
	rangeReadOnly property = 30048
	rangeMinimum  property = 30049
	rangeMaximum  property = 30050
	rangeStep     property = 30052
	expandState   property = 30070
	isSelected    property = 30079
	toggleState   property = 30086
	ariaStates    property = 30102

	// isMultiline is our own: a classic edit control says so only in its window's style.
	isMultiline property = -1
)

// facts is what was read of an element at once: bools, int32s, float64s, strings, and lists of those.
// Its text is not among them, so that a password is never asked for.
type facts map[property]any

// fact returns the zero value for a property that the element lacks.
func fact[T any](f facts, which property) T {
	value, _ := f[which].(T)
	return value
}

func (f facts) is(which property) bool { return fact[bool](f, which) }

// Control types that are told apart further.
const editControl, documentControl = 50004, 50030

// roles lists the other control types. Those left out are groups.
var roles = map[int32]platform.Role{
	50000: platform.RoleButton, 50002: platform.RoleCheckBox, 50003: platform.RoleComboBox, 50005: platform.RoleLink,
	50006: platform.RoleImage, 50007: platform.RoleRow, 50008: platform.RoleList, 50009: platform.RoleMenu,
	50010: platform.RoleMenuBar, 50011: platform.RoleMenuItem, 50012: platform.RoleProgress, 50013: platform.RoleRadioButton,
	50014: platform.RoleScrollBar, 50015: platform.RoleSlider, 50016: platform.RoleIncrementor, 50018: platform.RoleTabGroup,
	50019: platform.RoleTab, 50020: platform.RoleStaticText, 50021: platform.RoleToolbar, 50023: platform.RoleOutline,
	50024: platform.RoleRow, 50027: platform.RoleUnknown, 50028: platform.RoleTable, 50029: platform.RoleCell,
	50031: platform.RoleButton, 50032: platform.RoleWindow, 50035: platform.RoleCell, 50036: platform.RoleTable, 50038: platform.RoleUnknown,
}

func (f facts) role() platform.Role {
	switch control := fact[int32](f, controlType); {
	case f.is(isPassword):
		return platform.RoleSecureField
	case control == documentControl && slices.Contains([]string{"Chrome", "Gecko"}, fact[string](f, framework)) && (!f.is(hasValue) || f.is(valueReadOnly)):
		return platform.RoleWebArea
	case control == documentControl, control == editControl && (f.is(isMultiline) || strings.Contains(fact[string](f, ariaStates), "multiline=true")):
		return platform.RoleTextArea
	case control == editControl:
		return platform.RoleTextField
	case roles[control] == platform.RoleButton && f.is(canToggle):
		return platform.RoleCheckBox
	default:
		return cmp.Or(roles[control], platform.RoleGroup)
	}
}

func (f facts) isNumber() bool {
	return f.is(hasRange) && slices.Contains([]platform.Role{platform.RoleSlider, platform.RoleIncrementor, platform.RoleProgress}, f.role())
}

// showsText reports whether the element's value is text that may be read.
func (f facts) showsText() bool {
	role := f.role()
	return !f.isNumber() && (role.TakesText() && (f.is(hasValue) || f.is(hasText)) || role == platform.RoleCell && f.is(hasValue))
}

// isLeaf saves asking for children that say nothing new.
func (f facts) isLeaf() bool {
	return slices.Contains([]platform.Role{
		platform.RoleSecureField, platform.RoleTextField, platform.RoleImage, platform.RoleScrollBar, platform.RoleSlider,
		platform.RoleProgress, platform.RoleCheckBox, platform.RoleRadioButton,
	}, f.role())
}

// move is one call of a control pattern.
type move int

const (
	invokeIt move = iota + 1
	toggleIt
	selectIt
	expandIt
	collapseIt
	stepUp
	stepDown
)

// moves returns what each of the element's actions comes to.
func (f facts) moves() map[platform.ElementAction]move {
	const expanded, childless = 1, 3
	moves, role := map[platform.ElementAction]move{}, f.role()
	if role == platform.RoleSecureField || role == platform.RoleScrollBar {
		return moves
	}
	var unfold move
	if state := fact[int32](f, expandState); f.is(canExpand) && state != childless {
		unfold = map[bool]move{true: collapseIt, false: expandIt}[state == expanded]
		moves[platform.ActionExpand] = unfold
	}
	switch {
	case f.is(canToggle):
		moves[platform.ActionPress] = toggleIt
	case f.is(canSelect): // Invoking a row opens it, as a double click would.
		if moves[platform.ActionPress] = selectIt; f.is(canInvoke) && role == platform.RoleRow {
			moves[platform.ActionConfirm] = invokeIt
		}
	case f.is(canInvoke):
		moves[platform.ActionPress] = invokeIt
	case unfold != 0:
		moves[platform.ActionPress] = unfold
	}
	if f.isNumber() && !f.is(rangeReadOnly) && fact[float64](f, rangeStep) > 0 {
		moves[platform.ActionIncrement], moves[platform.ActionDecrement] = stepUp, stepDown
	}
	return moves
}

// element describes it. The text is asked for only where showsText.
func (f facts) element(text func(limit int) string) platform.Element {
	const on = 1
	e := platform.Element{Role: f.role(), Enabled: f.is(isEnabled), Focused: f.is(hasFocus), Selected: f.is(canSelect) && f.is(isSelected)}
	if box := fact[[]any](f, boundingBox); len(box) == 4 {
		side := func(i int) int { number, _ := box[i].(float64); return int(number) }
		e.Bounds = image.Rect(0, 0, max(0, side(2)), max(0, side(3))).Add(image.Pt(side(0), side(1)))
	}
	moves := f.moves()
	for _, action := range []platform.ElementAction{platform.ActionPress, platform.ActionConfirm, platform.ActionExpand, platform.ActionIncrement, platform.ActionDecrement} {
		if moves[action] != 0 {
			e.Actions = append(e.Actions, action)
		}
	}
	e.Name = head(strings.TrimSpace(cmp.Or(fact[string](f, name), fact[string](f, helpText))), platform.MaxTextLength)
	switch number := fact[float64](f, rangeValue); {
	case e.Role == platform.RoleSecureField:
	case f.is(canToggle):
		e.Value = fact[int32](f, toggleState) == on
	case e.Role == platform.RoleRadioButton:
		e.Value = e.Selected
	case f.isNumber() && !math.IsNaN(number) && !math.IsInf(number, 0):
		e.Value, e.Settable = number, !f.is(rangeReadOnly) && e.Role != platform.RoleProgress
	case f.showsText():
		e.Value, e.Settable = text(platform.MaxTextLength), !f.is(hasValue) || !f.is(valueReadOnly)
	}
	return e
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// head returns the first characters of a text, with the line breaks of other systems.
func head(text string, limit int) string {
	characters := []rune(lineBreaks.Replace(text[:min(len(text), 4*limit)]))
	return string(characters[:min(len(characters), limit)])
}
