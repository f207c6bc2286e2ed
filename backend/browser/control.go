package browser

import (
	"cmp"
	"strings"

	"deskbridge/backend/action"
)

func (b *Browser) change(call action.Call, on action.OnPage, t tool) (action.Page, error) {
	return b.perform(call, request{tool: t, on: &on, changes: true})
}

// Open loads a page in a new tab, and starts the browser if need be.
func (b *Browser) Open(call action.Call, p action.Address) (action.Page, error) {
	if !b.usable(p.URL) {
		return action.Page{}, errOwnServer
	}
	// A browser that has gone unnoticed is found here, where asking again does no harm.
	if _, err := b.Start(call, action.None{}); err != nil {
		return action.Page{}, err
	}
	t := tool{name: "browser_tabs", arguments: arguments{"action": "new", "url": strings.TrimSpace(p.URL)}}
	return b.perform(call, request{tool: t, changes: true, anyPage: true})
}

// Navigate loads a page in the current tab.
func (b *Browser) Navigate(call action.Call, p action.Navigate) (action.Page, error) {
	if !b.usable(p.URL) {
		return action.Page{}, errOwnServer
	}
	t := tool{name: "browser_navigate", arguments: arguments{"url": strings.TrimSpace(p.URL)}}
	return b.perform(call, request{tool: t, on: &p.OnPage, changes: true, anyPage: true})
}

// Focus makes a tab the current one.
func (b *Browser) Focus(call action.Call, p action.OneTab) (action.Page, error) {
	return b.perform(call, request{tool: tool{"browser_tabs", arguments{"action": "select"}, terms{Tab: p.Tab}}, changes: true, anyPage: true})
}

// CloseTab closes the current tab.
func (b *Browser) CloseTab(call action.Call, p action.OnPage) (action.Page, error) {
	page, err := b.perform(call, request{tool: tool{name: "browser_tabs", arguments: arguments{"action": "close"}}, on: &p, changes: true, anyPage: true})
	if err == nil { // A second close must not take whichever tab came next.
		b.sightings.note(call, reply{}, "", false)
	}
	return page, err
}

// Click clicks an element.
func (b *Browser) Click(call action.Call, p action.PageClick) (action.Page, error) {
	held, _ := p.Held().Chord() // It has been validated.
	given := arguments{"target": p.Ref, "button": p.Button, "doubleClick": p.Double, "modifiers": modifiersOf(held)}
	return b.change(call, p.OnPage, onElements("browser_click", given, p.Ref))
}

// Type puts text in a field.
func (b *Browser) Type(call action.Call, p action.PageType) (action.Page, error) {
	return b.change(call, p.OnPage, onElements("browser_type", arguments{"target": p.Ref, "text": p.Text, "submit": p.Submit, "slowly": p.Slowly}, p.Ref))
}

// Press presses a key.
func (b *Browser) Press(call action.Call, p action.PageKeys) (action.Page, error) {
	chord, _ := p.Keys.Chord() // It has been validated.
	if pastes(chord) && !call.Clipboard {
		return action.Page{}, action.Errorf(action.NotGranted, "Pasting needs the clipboard, which is not allowed. Type the text instead.")
	}
	return b.change(call, p.OnPage, onElements("browser_press_key", arguments{"key": keyOf(chord)}))
}

// Hover puts the page's pointer on an element.
func (b *Browser) Hover(call action.Call, p action.PageElement) (action.Page, error) {
	return b.change(call, p.OnPage, onElements("browser_hover", arguments{"target": p.Ref}, p.Ref))
}

// Drag drags one element onto another.
func (b *Browser) Drag(call action.Call, p action.PageDrag) (action.Page, error) {
	return b.change(call, p.OnPage, onElements("browser_drag", arguments{"startTarget": p.Ref, "endTarget": p.EndRef}, p.Ref, p.EndRef))
}

// Select chooses among a list's options.
func (b *Browser) Select(call action.Call, p action.PageSelect) (action.Page, error) {
	return b.change(call, p.OnPage, onElements("browser_select_option", arguments{"target": p.Ref, "values": p.Values}, p.Ref))
}

// Fill fills in fields in their order, once all of them have been found.
func (b *Browser) Fill(call action.Call, p action.PageFill) (action.Page, error) {
	var (
		fields  []arguments
		targets []string
	)
	for _, field := range p.Fields {
		fields = append(fields, arguments{"target": field.Ref, "name": field.Ref, "type": cmp.Or(field.Type, "textbox"), "value": field.Value})
		targets = append(targets, field.Ref)
	}
	return b.change(call, p.OnPage, onElements("browser_fill_form", arguments{"fields": fields}, targets...))
}

// Dialog answers the dialog that the caller was last told of.
func (b *Browser) Dialog(call action.Call, p action.PageDialog) (action.Page, error) {
	if !p.Accept && b.sightings.last(call).dialog == chooserTitle {
		return b.change(call, p.OnPage, tool{name: uploadTool, terms: terms{Answers: new(fileChooser)}})
	}
	return b.change(call, p.OnPage, tool{"browser_handle_dialog", arguments{"accept": p.Accept, "promptText": p.Text}, terms{Answers: new(scriptDialog)}})
}

// Evaluate runs a script in the page, and never in Node.
func (b *Browser) Evaluate(call action.Call, p action.PageScript) (action.Page, error) {
	t := onElements("browser_evaluate", arguments{"function": p.Function, "target": p.Ref}, p.Ref)
	return b.perform(call, request{tool: t, on: &p.OnPage, changes: true, maxChars: defaultMaxChars})
}
