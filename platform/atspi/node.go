//go:build linux

package atspi

import (
	"context"
	"image"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"deskbridge/platform"
)

// reference is how the bus names an element.
type reference struct {
	Owner string
	Path  dbus.ObjectPath
}

func (r reference) id() platform.ElementID { return platform.ElementID(r.Owner + " " + string(r.Path)) }

func (r reference) isNull() bool { return r.Owner == "" || strings.HasSuffix(string(r.Path), "/null") }

func parseID(id platform.ElementID) reference {
	owner, path, _ := strings.Cut(string(id), " ")
	return reference{owner, dbus.ObjectPath(path)}
}

// node is an element that can be asked things, for as long as one context lasts.
type node struct {
	reference
	ctx     context.Context //nolint:containedctx // A node lives for one call of the driver.
	program *program
}

func (d *Driver) node(ctx context.Context, r reference) (node, error) {
	p, err := d.program(ctx, r.Owner)
	return node{r, ctx, p}, err
}

// pending is a question that has been sent, so that several can be on their way together.
type pending struct{ call *dbus.Call }

func (n node) ask(method string, arguments ...any) pending {
	return n.askOn(n.program.conn, method, arguments...)
}

func (n node) askOn(conn *dbus.Conn, method string, arguments ...any) pending {
	if !strings.HasPrefix(method, properties) {
		method = prefix + method
	}
	return pending{conn.Object(n.Owner, n.Path).GoWithContext(n.ctx, method, 0, make(chan *dbus.Call, 1), arguments...)}
}

func (n node) property(kind, name string) pending { return n.ask(properties+"Get", prefix+kind, name) }

func (p pending) store(into ...any) error { return (<-p.call.Done).Store(into...) }

// answer returns the reply, or the zero value. An element that lacks something, or has just gone,
// is no fault; whether the context has ended is checked once for the whole read.
func answer[T any](p pending) (value T) {
	_ = p.store(&value)
	return value
}

// states is a set of AtspiStateType.
type states uint64

const (
	stateActive     states = 1 << 1
	stateChecked    states = 1 << 4
	stateDefunct    states = 1 << 6
	stateEditable   states = 1 << 7
	stateEnabled    states = 1 << 8
	stateFocused    states = 1 << 12
	stateMultiLine  states = 1 << 17
	statePressed    states = 1 << 20
	stateSelectable states = 1 << 22
	stateSelected   states = 1 << 23
	stateSensitive  states = 1 << 24
	stateShowing    states = 1 << 25
	stateVisible    states = 1 << 30
	stateReadOnly   states = 1 << 43
)

func (p pending) states() states {
	words := append(answer[[]uint32](p), 0, 0)
	return states(words[0]) | states(words[1])<<32
}

func (s states) any(of states) bool { return s&of != 0 }

// screenCoordinates is AtspiCoordType's first value. GTK 4 answers in window coordinates all the same.
const screenCoordinates = uint32(0)

func (n node) askExtents() pending {
	if n.program.toolkit == gtk4 {
		return n.ask("Component.GetExtents", screenCoordinates+1)
	}
	return n.ask("Component.GetExtents", screenCoordinates)
}

func (p pending) rectangle() image.Rectangle {
	box := answer[struct{ X, Y, Width, Height int32 }](p)
	return image.Rect(0, 0, max(0, int(box.Width)), max(0, int(box.Height))).Add(image.Pt(int(box.X), int(box.Y)))
}

// inView reports whether states say that an element is shown. GTK 4 calls that visible.
func (n node) inView(s states) bool {
	return !s.any(stateDefunct) && (s.any(stateShowing) || n.program.toolkit == gtk4 && s.any(stateVisible))
}

// facts is what every element is asked first.
type facts struct {
	states     states
	role       platform.Role
	interfaces []string
	name       string
	children   int
}

func (f facts) has(kind string) bool { return slices.Contains(f.interfaces, prefix+kind) }

// pageInterfaces is what matters of the interfaces that Chromium's elements have.
var pageInterfaces = []string{prefix + "Action", prefix + "Text", prefix + "Value", prefix + "Collection"}

// facts asks, in one round trip, what is needed of every element. On a page, where the number of
// questions is what takes the time, it leaves out those whose answers are known.
func (n node) facts() (f facts, extents image.Rectangle) {
	var (
		states, role = n.ask("Accessible.GetState"), n.ask("Accessible.GetRole")
		place, name  = n.askExtents(), n.property("Accessible", "Name")
	)
	if n.program.toolkit != chromium {
		interfaces, children := n.ask("Accessible.GetInterfaces"), n.property("Accessible", "ChildCount")
		f.interfaces, f.children = answer[[]string](interfaces), int(answer[int32](children))
	}
	f.states, f.name = states.states(), answer[string](name)
	f.role = roleOf(answer[uint32](role), f.states)
	switch n.program.toolkit {
	case chromium:
		f.interfaces = pageInterfaces
		if f.name == "" || !slices.Contains([]platform.Role{platform.RoleStaticText, platform.RoleLink, platform.RoleButton, platform.RoleImage}, f.role) {
			f.children = int(answer[int32](n.property("Accessible", "ChildCount")))
		}
	case gtk4:
		if f.role == platform.RoleTextField && n.hidesText() {
			f.role = platform.RoleSecureField
		}
	}
	return f, place.rectangle()
}

// hidesText finds the password fields that GTK 4 calls plain entries, and would give the text of:
// the first character that they show is not the one that they hold.
func (n node) hidesText() bool {
	const byCharacter = uint32(0)
	shownQuestion, held := n.ask("Text.GetStringAtOffset", int32(0), byCharacter), answer[int32](n.ask("Text.GetCharacterAtOffset", int32(0)))
	var shown string
	_ = shownQuestion.store(&shown, new(int32), new(int32)) // With no answer, a field that holds something counts as hidden.
	return held != 0 && !strings.HasPrefix(shown, string(held))
}
