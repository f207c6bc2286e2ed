package contract

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"deskbridge/platform"
	"deskbridge/platform/pad"
)

func elementsWork(s *stage) {
	s.must(s.CheckElements())
	window, byRole := s.find(s.pad, s.Windows), map[platform.Role]platform.Element{}
	becomes(s, "the roles of the fields and the button", 4, func() int {
		tree := get(s.ReadTree(s.ctx, window, nil, ""))
		s.expect(!strings.Contains(fmt.Sprint(tree), pad.Secret), "the tree has the password")
		for _, e := range tree.Elements {
			if slices.Contains([]platform.Role{platform.RoleTextField, platform.RoleSecureField, platform.RoleTextArea}, e.Role) || e.Role == platform.RoleButton && e.Name == "Save" {
				byRole[e.Role] = e
			}
		}
		return len(byRole)
	})
	title, body, save, secure := byRole[platform.RoleTextField], byRole[platform.RoleTextArea], byRole[platform.RoleButton], byRole[platform.RoleSecureField]
	s.expect(window.Bounds.Min.Add(window.Bounds.Max).Div(2).Add(image.Pt(0, 40)).In(body.Bounds) && body.Focused && body.Settable && !title.Focused, "the Body is described as %+v", body)

	s.must(s.SetValue(s.ctx, title.ID, MixedText))
	becomes(s, "the text that was set", MixedText, s.pad.Title)
	s.expect(get(s.Inspect(s.ctx, window, title.ID)).Value == MixedText, "the field does not read as it was set")
	long := strings.Repeat("long ", platform.MaxTextLength)
	s.must(s.SetValue(s.ctx, body.ID, long))
	s.expect(get(s.ReadValue(s.ctx, body.ID, len(long))) == long, "a long text is not read whole")
	s.must(s.Perform(s.ctx, save.ID, platform.ActionPress))
	becomes(s, "the button is pressed", true, func() bool { return slices.Contains(s.pad.Events(), "save") })

	text, _ := s.ReadValue(s.ctx, secure.ID, len(pad.Secret))
	s.expect(text == "" && s.SetValue(s.ctx, secure.ID, "x") != nil, "the password could be read or set")
	s.must(s.FocusElement(s.ctx, title.ID))
	becomes(s, "the field has the focus", true, func() bool { return get(s.Inspect(s.ctx, window, title.ID)).Focused })
}
