package rules

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"deskbridge/platform"
)

// Facts are what one batched question tells of an element. Its value is never among them: that is
// asked for only once the element is known not to be secure.
type Facts struct {
	Role, Subrole                   string
	SubroleUnknown                  bool // The question failed, rather than there being none.
	Title, Description, Placeholder string
	Bounds                          image.Rectangle
	Disabled, Focused, Selected     bool
}

var roles = map[string]platform.Role{
	"AXWindow": platform.RoleWindow, "AXSheet": platform.RoleWindow, "AXDrawer": platform.RoleWindow,
	"AXGroup": platform.RoleGroup, "AXSplitGroup": platform.RoleGroup, "AXRadioGroup": platform.RoleGroup,
	"AXLayoutArea": platform.RoleGroup, "AXPopover": platform.RoleGroup, "AXBrowser": platform.RoleGroup,
	"AXButton": platform.RoleButton, "AXMenuButton": platform.RoleButton, "AXDisclosureTriangle": platform.RoleButton, "AXColorWell": platform.RoleButton,
	"AXCheckBox": platform.RoleCheckBox, "AXRadioButton": platform.RoleRadioButton,
	"AXTextField": platform.RoleTextField, "AXTextArea": platform.RoleTextArea,
	"AXComboBox": platform.RoleComboBox, "AXPopUpButton": platform.RoleComboBox,
	"AXStaticText": platform.RoleStaticText, "AXHeading": platform.RoleHeading, "AXLink": platform.RoleLink, "AXImage": platform.RoleImage,
	"AXMenuBar": platform.RoleMenuBar, "AXMenu": platform.RoleMenu, "AXMenuItem": platform.RoleMenuItem, "AXMenuBarItem": platform.RoleMenuItem,
	"AXTabGroup": platform.RoleTabGroup, "AXToolbar": platform.RoleToolbar,
	"AXList": platform.RoleList, "AXOutline": platform.RoleOutline, "AXTable": platform.RoleTable, "AXGrid": platform.RoleTable,
	"AXRow": platform.RoleRow, "AXCell": platform.RoleCell, "AXSlider": platform.RoleSlider, "AXIncrementor": platform.RoleIncrementor,
	"AXProgressIndicator": platform.RoleProgress, "AXBusyIndicator": platform.RoleProgress, "AXLevelIndicator": platform.RoleProgress,
	"AXScrollArea": platform.RoleScrollArea, "AXScrollBar": platform.RoleScrollBar, "AXWebArea": platform.RoleWebArea,
}

// Kind returns the element's role. A field that might be secure is.
func (f Facts) Kind() platform.Role {
	const secure = "AXSecureTextField"
	switch {
	case f.Subrole == secure || f.Role == secure || f.Role == "AXTextField" && f.SubroleUnknown:
		return platform.RoleSecureField
	case f.Subrole == "AXTabButton":
		return platform.RoleTab
	}
	return cmp.Or(roles[f.Role], platform.RoleUnknown)
}

// HasValue reports whether the element's value may be, and is worth being, asked for.
func (f Facts) HasValue() bool {
	return f.Kind().TakesText() || f.IsNumber() || slices.Contains([]platform.Role{
		platform.RoleStaticText, platform.RoleCheckBox, platform.RoleRadioButton, platform.RoleTab, platform.RoleCell, platform.RoleProgress,
	}, f.Kind())
}

// IsNumber reports whether the element is set to a number.
func (f Facts) IsNumber() bool {
	return f.Kind() == platform.RoleSlider || f.Kind() == platform.RoleIncrementor
}

// ChildAttributes lists where to ask for children, the best first: a table can have a million rows.
func (f Facts) ChildAttributes() []string {
	switch f.Kind() {
	case platform.RoleSecureField, platform.RoleStaticText:
		return nil
	case platform.RoleTable, platform.RoleOutline:
		return []string{"AXVisibleRows", "AXChildren"}
	case platform.RoleList:
		return []string{"AXVisibleChildren", "AXChildren"}
	}
	return []string{"AXChildren"}
}

// InView reports whether an element may show in a view. One without a size can have children that do.
func (f Facts) InView(view image.Rectangle) bool {
	if f.Bounds.Empty() {
		return f.Kind() != platform.RoleMenu && f.Kind() != platform.RoleMenuItem
	}
	return f.Bounds.Overlaps(view)
}

var windowButtons = map[string]string{"AXCloseButton": "Close", "AXMinimizeButton": "Minimise", "AXZoomButton": "Zoom", "AXFullScreenButton": "Full screen"}

// Element describes it, given the text of its label and its value: a string, float64 or bool, or nil.
func (f Facts) Element(label string, value any) platform.Element {
	e := platform.Element{
		Role: f.Kind(), Name: cmp.Or(f.Title, f.Description, label, f.Placeholder, windowButtons[f.Subrole]), Bounds: f.Bounds,
		Enabled: !f.Disabled, Focused: f.Focused, Selected: f.Selected,
	}
	number, isNumber := value.(float64)
	text, isText := value.(string)
	on := value == true || number == 1
	switch {
	case !f.HasValue() || math.IsNaN(number) || math.IsInf(number, 0):
	case e.Role == platform.RoleCheckBox || e.Role == platform.RoleRadioButton:
		e.Value = on
	case e.Role == platform.RoleTab:
		e.Selected = e.Selected || on
	case e.Role == platform.RoleStaticText:
		e.Name = cmp.Or(text, e.Name)
	case isText:
		e.Value = First(text, platform.MaxTextLength)
	case isNumber:
		e.Value = number
	}
	e.Name = First(strings.TrimSpace(e.Name), platform.MaxTextLength)
	return e
}

// First returns at most that many characters.
func First(text string, count int) string {
	for at := range text {
		if count--; count < 0 {
			return text[:at]
		}
	}
	return text
}

// Way is how an action is done: by an action of the element's, or else by turning an attribute on.
type Way struct {
	Action    platform.ElementAction
	Name      string
	Attribute bool
}

var actions = []Way{
	{platform.ActionPress, "AXPress", false},
	{platform.ActionPress, "AXPick", false},
	{platform.ActionConfirm, "AXConfirm", false},
	{platform.ActionConfirm, "AXOpen", false},
	{platform.ActionShowMenu, "AXShowMenu", false},
	{platform.ActionIncrement, "AXIncrement", false},
	{platform.ActionDecrement, "AXDecrement", false},
}

var rowActions = []Way{{platform.ActionPress, "AXSelected", true}, {platform.ActionExpand, "AXDisclosing", true}}

// Ways returns one way for each action that the element offers. A secure field offers none.
func (f Facts) Ways(offered []string, onPage bool, settable func(attribute string) bool) (ways []Way) {
	if f.Kind() == platform.RoleSecureField {
		return nil
	}
	for _, way := range slices.Concat(actions, rowActions) {
		switch {
		case slices.ContainsFunc(ways, func(w Way) bool { return w.Action == way.Action }):
		case onPage && way.Action == platform.ActionShowMenu: // Browsers offer it on every node, which would make each look operable.
		case way.Attribute && f.Kind() == platform.RoleRow && settable(way.Name), !way.Attribute && slices.Contains(offered, way.Name):
			ways = append(ways, way)
		}
	}
	return ways
}

// ParseNumber reads the value for a slider or the like. Its limits count only if low is below high.
func ParseNumber(text string, low, high float64) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || low < high && (number < low || number > high) {
		return 0, fmt.Errorf("%w: it takes a number from %g to %g", platform.ErrDeclined, low, high)
	}
	return number, nil
}
