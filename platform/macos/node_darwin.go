package macos

import (
	"cmp"

	"deskbridge/platform"
	"deskbridge/platform/macos/cocoa"
	"deskbridge/platform/macos/rules"
)

// reader implements [rules.Source] for one program.
type reader struct {
	known *registry
	pid   int
}

func (reader) Facts(e element) (rules.Facts, error) {
	values, status := e.limitWait(patientAnswer).batch(
		"AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXPlaceholderValue", "AXPosition", "AXSize", "AXEnabled", "AXFocused", "AXSelected")
	subrole, failed := unpack[axError](values["AXSubrole"], axErrorValue)
	facts := rules.Facts{
		Role: values["AXRole"].Text(), Subrole: values["AXSubrole"].Text(), SubroleUnknown: failed && subrole != axNoValue && subrole != axUnsupported,
		Title: values["AXTitle"].Text(), Description: values["AXDescription"].Text(), Placeholder: values["AXPlaceholderValue"].Text(),
		Bounds: boundsIn(values), Disabled: values["AXEnabled"].Is("NSNumber") && values["AXEnabled"].Number() == 0,
		Focused: values["AXFocused"].Number() != 0, Selected: values["AXSelected"].Number() != 0,
	}
	if facts.Role == "" {
		role, _ := unpack[axError](values["AXRole"], axErrorValue)
		return facts, cmp.Or(status, role, axInvalid).reading()
	}
	return facts, nil
}

func (r reader) Element(e element, facts rules.Facts, setting rules.Setting) platform.Element {
	var (
		label string
		value any
	)
	if facts.HasValue() {
		value = e.value(facts, platform.MaxTextLength)
	}
	if facts.Title == "" && facts.Description == "" && (facts.Kind().TakesText() || facts.IsNumber() || facts.Kind() == platform.RoleSecureField) {
		// A program can name any element as the label, a secure field too.
		if other := e.follow("AXTitleUIElement"); other.get("AXRole").Text() == "AXStaticText" {
			label = other.get("AXValue").Text()
		}
	}
	described := facts.Element(label, value)
	described.ID = r.known.name(e, r.pid, setting)
	described.Settable = (facts.Kind().TakesText() || facts.IsNumber()) && e.settable("AXValue")
	for _, way := range e.ways(facts, setting) {
		described.Actions = append(described.Actions, way.Action)
	}
	return described
}

func (reader) Children(e element, facts rules.Facts, limit int) []element {
	for _, name := range facts.ChildAttributes() {
		if children, status := e.list(name, limit); len(children) > 0 || status == axNoAnswer {
			return children
		}
	}
	return nil
}

func (e element) ways(facts rules.Facts, setting rules.Setting) []rules.Way {
	names, _ := e.fetch(func(into *object) axError { return sys.AXUIElementCopyActionNames(e, into) })
	return facts.Ways(names.Texts(), setting.OnPage, e.settable)
}

// value must not be asked of a secure field. It has at least limit characters of a longer text.
func (e element) value(facts rules.Facts, limit int) any {
	// A document is not fetched whole for the sake of its start. A character takes two units at most.
	if facts.Kind() == platform.RoleTextArea && int(e.get("AXNumberOfCharacters").Number())/2 > limit {
		if start := e.textIn(rules.Span{Length: 2 * limit}); start != "" {
			return start
		}
	}
	switch value := e.get("AXValue"); {
	case value.Is("NSString"):
		return value.Text()
	case value.Is("NSAttributedString"):
		return value.Send("string").Text()
	case value != 0 && sys.CFGetTypeID(value) == sys.CFBooleanGetTypeID():
		return value.Number() != 0
	case value.Is("NSNumber"):
		return value.Number()
	}
	return nil
}

func (e element) textIn(span rules.Span) string {
	text, _ := e.fetch(func(into *object) axError {
		return sys.AXUIElementCopyParameterizedAttributeValue(e, cocoa.Key("AXStringForRange"), pack(span, axRange), into)
	})
	return text.Text()
}
