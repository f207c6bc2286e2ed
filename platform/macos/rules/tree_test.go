package rules

import (
	"context"
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type node struct {
	facts    Facts
	err      error
	children []*node
}

func made(role, title string, top int, children ...*node) *node {
	return &node{facts: Facts{Role: role, Title: title, Bounds: image.Rect(0, top, 100, top+100)}, children: children}
}

type source struct{}

func (source) Facts(n *node) (Facts, error) { return n.facts, n.err }

func (source) Element(n *node, facts Facts, setting Setting) platform.Element {
	e := facts.Element("", nil)
	e.ID, e.Selected = platform.ElementID(fmt.Sprintf("%p", n)), setting.OnPage
	return e
}

func (source) Children(n *node, facts Facts, limit int) []*node {
	if len(facts.ChildAttributes()) == 0 {
		return nil
	}
	return n.children[:min(limit, len(n.children))]
}

func walk(ctx context.Context, root *node) (w Walk[*node], names []string) {
	w.Source = source{}
	w.Add(ctx, root, -1, Setting{View: image.Rect(0, 0, 100, 500)})
	for _, e := range w.Tree.Elements {
		names = append(names, fmt.Sprint(e.Name, "<", e.Parent))
	}
	return w, names
}

func TestOnlyWhatIsInViewIsRead(t *testing.T) {
	sizeless := &node{facts: Facts{Role: "AXGroup", Title: "sizeless"}, children: []*node{made("AXLink", "link", 0)}}
	root := made("AXWindow", "window", 0,
		made("AXScrollArea", "scroll", 0, made("AXWebArea", "page", 0, sizeless, made("AXButton", "scrolled away", 200))),
		made("AXButton", "outside", 600), made("AXColumn", "column", 0), &node{err: platform.ErrGone},
		&node{facts: Facts{Role: "AXMenu", Title: "closed"}}, made("AXMenu", "open", 600, made("AXMenuItem", "item", 600)),
		made("AXSecureTextField", "password", 0, made("AXStaticText", "secret", 0)))
	root.children = append(root.children, root)
	w, names := walk(t.Context(), root)
	assert.Equal(t, []string{"window<-1", "scroll<0", "page<1", "sizeless<2", "link<3", "open<0", "item<5", "password<0"}, names)
	assert.False(t, w.Tree.Cut)
	assert.True(t, HasPage(w.Tree))
	assert.True(t, w.Tree.Elements[4].Selected, "the link is on the page")
	assert.False(t, w.Tree.Elements[5].Selected, "the menu is not")

	w, _ = walk(t.Context(), made("AXWindow", "", 0, made("AXWebArea", "", 0)))
	assert.False(t, HasPage(w.Tree))
}

func TestEachBudgetCutsTheTree(t *testing.T) {
	wide, deep := made("AXWindow", "", 0), made("AXGroup", "", 0)
	for range MaxNodes {
		wide.children, deep = append(wide.children, made("AXButton", "", 0)), made("AXGroup", "", 0, deep)
	}
	hung := made("AXWindow", "", 0, &node{err: context.DeadlineExceeded}, made("AXButton", "", 0))
	for root, count := range map[*node]int{wide: MaxNodes, deep: maxDepth + 1, hung: 1} {
		w, names := walk(t.Context(), root)
		assert.Len(t, names, count)
		assert.True(t, w.Tree.Cut)
		assert.Equal(t, root == hung, w.Err != nil)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	w, names := walk(ended, wide)
	assert.Empty(t, names)
	assert.True(t, w.Tree.Cut)
}

func TestASecureFieldHasNoValueAndNoActions(t *testing.T) {
	for _, facts := range []Facts{{Role: "AXTextField", Subrole: "AXSecureTextField"}, {Role: "AXTextField", SubroleUnknown: true}} {
		assert.False(t, facts.HasValue())
		assert.Equal(t, platform.Element{Role: platform.RoleSecureField, Name: "Password", Enabled: true}, facts.Element("Password", "swordfish"))
		assert.Empty(t, facts.Ways([]string{"AXConfirm"}, false, func(string) bool { return true }))
	}
}

func TestValuesFitTheirRoles(t *testing.T) {
	assert.Equal(t, any(true), Facts{Role: "AXCheckBox"}.Element("", 1.0).Value)
	assert.Equal(t, any(false), Facts{Role: "AXCheckBox"}.Element("", 2.0).Value, "mixed")
	assert.Equal(t, any(7.0), Facts{Role: "AXSlider"}.Element("", 7.0).Value)
	assert.Nil(t, Facts{Role: "AXSlider"}.Element("", math.NaN()).Value)
	assert.Equal(t, strings.Repeat("🌍", platform.MaxTextLength), Facts{Role: "AXTextArea"}.Element("", strings.Repeat("🌍", 500)).Value)
	assert.Equal(t, "Total", Facts{Role: "AXStaticText"}.Element("", " Total\n").Name)
	assert.Equal(t, platform.Element{Role: platform.RoleTab, Enabled: true, Selected: true}, Facts{Role: "AXRadioButton", Subrole: "AXTabButton"}.Element("", true))

	number, err := ParseNumber(" 2.5 ", 0, 10)
	require.NoError(t, err)
	assert.InDelta(t, 2.5, number, 0)
	for _, text := range []string{"11", "NaN", "two"} {
		_, err := ParseNumber(text, 0, 10)
		assert.ErrorIs(t, err, platform.ErrDeclined, text)
	}
}

func TestOnlyKnownActionsAreOffered(t *testing.T) {
	yes, offered := func(string) bool { return true }, []string{"AXPick", "AXPress", "AXShowMenu", "AXDelete"}
	assert.Equal(t, []Way{{platform.ActionPress, "AXPress", false}, {platform.ActionShowMenu, "AXShowMenu", false}}, Facts{Role: "AXButton"}.Ways(offered, false, yes))
	assert.Equal(t, []Way{{platform.ActionPress, "AXPress", false}}, Facts{Role: "AXButton"}.Ways(offered, true, yes))
	assert.Equal(t, []Way{{platform.ActionPress, "AXSelected", true}}, Facts{Role: "AXRow"}.Ways(nil, false, func(name string) bool { return name == "AXSelected" }))
}

func TestWordsHaveTheirOwnBoxesInReadingOrder(t *testing.T) {
	var asked []Span
	unknown := func(Span) (Rect, bool) { return Rect{}, false }
	words := Words([]Line{
		{"below", 1, Rect{0, 0, 0.5, 0.1}, unknown},
		{"right", 1, Rect{0.5, 0.81, 0.5, 0.1}, unknown},
		{"🌍 a  a", 0.5, Rect{0, 0.8, 0.4, 0.1}, func(s Span) (Rect, bool) {
			asked = append(asked, s)
			return Rect{float64(s.Start) / 20, 0.8, 0.05, 0.1}, true
		}},
	}, image.Pt(200, 100))
	assert.Equal(t, []Span{{0, 2}, {3, 1}, {6, 1}}, asked)
	require.Len(t, words, 5)
	assert.Equal(t, platform.Word{Text: "a", Bounds: image.Rect(30, 10, 40, 20), Confidence: 50}, words[1])
	assert.Equal(t, platform.Word{Text: "right", Bounds: image.Rect(100, 9, 200, 19), Confidence: 100}, words[3])
	assert.Equal(t, platform.Word{Text: "below", Bounds: image.Rect(0, 90, 100, 100), Line: 1, Confidence: 100}, words[4])
}
