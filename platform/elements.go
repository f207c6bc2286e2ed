package platform

import (
	"context"
	"errors"
	"image"
)

// Elements reads and operates the accessibility trees of windows. Nothing in it needs the focus,
// and a program that hangs holds up only the calls about it, until their contexts end.
type Elements interface {
	// CheckElements returns an error that wraps ErrMissing, and says what to do, if this session has no trees at all.
	CheckElements() error

	// Announce tells programs that trees are wanted, until the session is closed. Some build none otherwise.
	Announce()

	// ReadTree returns the elements that are in view in a window and its popups, or only those under
	// root if that is set. A window with no tree gives none, and a Hint.
	ReadTree(ctx context.Context, window Window, popups []Window, root ElementID) (Tree, error)

	// Inspect reads one element of a window again. It returns ErrGone if it is no longer in view.
	Inspect(ctx context.Context, window Window, id ElementID) (Element, error)

	// ReadValue returns the first characters of an element's text, and none of a secure field's.
	ReadValue(ctx context.Context, id ElementID, limit int) (string, error)

	// Perform does one of an element's Actions.
	Perform(ctx context.Context, id ElementID, action ElementAction) error

	// SetValue replaces an element's text or number; InsertText types at its caret. They return
	// ErrNeedsKeys, having done nothing, for a field that takes text only from the keyboard.
	SetValue(ctx context.Context, id ElementID, value string) error
	InsertText(ctx context.Context, id ElementID, text string) error

	// FocusElement gives an element the keyboard focus within its window.
	FocusElement(ctx context.Context, id ElementID) error

	// WatchTree is called before input to the program of an element. Its result waits, briefly,
	// until that program's tree shows the effect.
	WatchTree(id ElementID) (settled func(context.Context))
}

// Errors of Elements that its caller acts on.
var (
	ErrGone      = errors.New("the element is gone")
	ErrNeedsKeys = errors.New("the field takes text only from the keyboard")
	// ErrDeclined is wrapped when a change was certainly not made.
	ErrDeclined = errors.New("the program declined")
)

// ElementID is a driver's name for an element.
type ElementID string

// Tree is what was read of a window.
type Tree struct {
	Elements []Element // Parents before their children, in reading order.
	Cut      bool      // The driver's limits of size or time were reached.
	Changed  bool      // It changed while it was read.
	Hint     string    // If it is missing or bare: what the person can do about that.
}

// Element is one node of a tree.
type Element struct {
	ID     ElementID
	Parent int // Index in the tree, or -1.
	Role   Role
	Name   string
	Value  any // A string, float64 or bool, or nil. Always nil for RoleSecureField.
	Bounds image.Rectangle

	Enabled, Focused, Selected, Settable bool
	Actions                              []ElementAction
}

// MaxTextLength is how many characters of a name or value a driver reads.
const MaxTextLength = 160

// Role says what an element is, in one vocabulary for all systems.
type Role string

// The roles. Each is the macOS name without its prefix, except RoleSecureField.
const (
	RoleWindow      Role = "Window"
	RoleGroup       Role = "Group"
	RoleButton      Role = "Button"
	RoleCheckBox    Role = "CheckBox"
	RoleRadioButton Role = "RadioButton"
	RoleTextField   Role = "TextField"
	RoleTextArea    Role = "TextArea"
	RoleSecureField Role = "SecureTextField"
	RoleComboBox    Role = "ComboBox"
	RoleStaticText  Role = "StaticText"
	RoleHeading     Role = "Heading"
	RoleLink        Role = "Link"
	RoleImage       Role = "Image"
	RoleMenuBar     Role = "MenuBar"
	RoleMenu        Role = "Menu"
	RoleMenuItem    Role = "MenuItem"
	RoleTabGroup    Role = "TabGroup"
	RoleTab         Role = "Tab"
	RoleToolbar     Role = "Toolbar"
	RoleList        Role = "List"
	RoleOutline     Role = "Outline"
	RoleTable       Role = "Table"
	RoleRow         Role = "Row"
	RoleCell        Role = "Cell"
	RoleSlider      Role = "Slider"
	RoleIncrementor Role = "Incrementor"
	RoleProgress    Role = "ProgressIndicator"
	RoleScrollArea  Role = "ScrollArea"
	RoleScrollBar   Role = "ScrollBar"
	RoleWebArea     Role = "WebArea"
	RoleUnknown     Role = "Unknown"
)

// TakesText reports whether text can be typed into a settable element of this role.
func (r Role) TakesText() bool {
	return r == RoleTextField || r == RoleTextArea || r == RoleComboBox || r == RoleIncrementor
}

// ElementAction is something that an element can be told to do.
type ElementAction string

// The element actions, named like the roles.
const (
	ActionPress     ElementAction = "Press"
	ActionConfirm   ElementAction = "Confirm"
	ActionShowMenu  ElementAction = "ShowMenu"
	ActionExpand    ElementAction = "Expand"
	ActionIncrement ElementAction = "Increment"
	ActionDecrement ElementAction = "Decrement"
)
