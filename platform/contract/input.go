package contract

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"deskbridge/platform"
)

// MixedText has the characters that typing most often gets wrong.
const MixedText = `plain <"ASCII"> & ~_|{}^'` + "`" + ` Éé ßñ 世界，。Привет ΣωΩ שלום e` + "\u0301 🌍👍🏽"

// typable leaves out the characters that the driver refuses.
func (s *stage) typable(text string) string {
	return string(slices.DeleteFunc([]rune(text), func(character rune) bool {
		return s.Limits().Typing != "" && s.CheckText([]rune{character}) != nil
	}))
}

func pointerEventsLand(s *stage) {
	first, from, to := s.inPad(0, 40), s.inPad(50, 40), s.inPad(100, 90)
	if s.fillsDisplay() { // Where a wrong scale shows most.
		s.at(s, s.boundsOf(s.pad).Max.Sub(image.Pt(40, 40)), nil)
		s.at(s, s.boundsOf(s.pad).Max.Sub(image.Pt(90, 60)), nil)
	}
	s.at(s, first, func() error { return s.Click(platform.Left) })
	s.at(s, first, func() error { return s.Scroll(-1, 2) })
	s.at(s, from, func() error { return s.PressButton(platform.Left) })
	s.at(s, to, nil)
	becomes(s, "the pointer is held where it was dragged", true, func() bool {
		now, held, err := s.Pointer()
		return err == nil && held && now == to
	})
	s.must(s.Release())
	becomes(s, "the pointer's events", strings.Split(fmt.Sprintf(
		"press 1 at %[1]d,%[2]d;release 1 at %[1]d,%[2]d;scroll down;scroll down;scroll left;press 1 at %d,%d;release 1 at %d,%d",
		first.X, first.Y, from.X, from.Y, to.X, to.Y), ";"), s.pad.Events)
}

func textArrives(s *stage) {
	text := []rune(MixedText)
	for character := '一'; character < '一'+300; character++ {
		text = append(text, character)
	}
	typed := s.typable(string(text))
	if typed != string(text) {
		s.keys(func() error {
			count, err := s.Type([]rune("a🌍"))
			s.expect(count == 0 && errors.As(err, new(platform.Refusal)), "%d characters of a text that cannot be typed were sent, with the error %v", count, err)
			return nil
		})
		s.expect(typed != "", "nothing can be typed: %v", s.CheckText(text))
	}
	s.typeText(typed)
	becomes(s, "the typed text", typed, s.pad.Body)
}

func chordsArrive(s *stage) {
	for _, chord := range []platform.Chord{{Shortcut: true, Shift: true, Key: "z"}, {Shift: true, Key: platform.KeyLeft}, {Key: platform.KeyEnd}, {Key: "a"}} {
		s.press(chord)
	}
	becomes(s, "the keys", "ctrl+shift+z shift+left end a", func() string { return strings.ToLower(strings.Join(s.pad.Keys(), " ")) })
}

func clipboardWorks(s *stage) {
	const copied, written = "copy mé 🌍", "pasté 🌍"
	if why := s.Limits().Clipboard; why != "" {
		_, err := s.ReadClipboard(s.ctx, 100)
		s.limited(why, err, s.WriteClipboard(written))
	}
	before := get(s.ClipboardSerial())
	s.typeText(copied)
	s.press(platform.Chord{Shortcut: true, Key: "a"})
	s.expect(get(s.ClipboardSerial()) == before, "selecting counted as copying")
	s.press(platform.Chord{Shortcut: true, Key: "c"})
	becomes(s, "copying changes the serial", true, func() bool { return get(s.ClipboardSerial()) != before })
	becomes(s, "the clipboard", copied, func() string { return string(get(s.ReadClipboard(s.ctx, 100))) })
	s.must(s.WriteClipboard(written))
	s.press(platform.Chord{Shortcut: true, Key: "v"})
	becomes(s, "the pasted text", written, s.pad.Body)
}

// personDid returns what the driver has put down to the person since the last call.
func (s *stage) personDid() (events []platform.PersonEvent) {
	s.must(s.SyncPerson())
	s.mu.Lock()
	defer s.mu.Unlock()
	events, s.person = s.person, nil
	return events
}

// personIsToldApart has a second instance of the driver play the person.
func personIsToldApart(s *stage) {
	other, inside, limits := s.open(), s.inPad(0, 40), s.Limits()
	if s.fillsDisplay() { // There only the session's holder is told of the Stop shortcut.
		s.must(s.Claim("the self-test"))
	}
	s.personDid()
	s.at(s, inside, func() error { return s.Click(platform.Left) })
	s.at(s, inside, func() error { return s.Scroll(0, 3) })
	s.typeText(s.typable(MixedText))
	own := s.personDid()
	s.expect(len(own) == 0, "%d events counted as the person's; was the pointer or keyboard touched?", len(own))

	key := func(chord platform.Chord) func() {
		return func() { s.keys(func() error { return other.Press(chord) }) }
	}
	for _, deed := range []struct {
		name string
		do   func()
		want platform.PersonEvent
	}{
		{"a key", key(platform.Chord{Key: "x"}), platform.PersonEvent{}},
		{"a move", func() { s.at(other, s.inPad(30, 60), nil) }, platform.PersonEvent{}},
		{"a click", func() { s.must(other.Hold(func() error { return other.Click(platform.Left) })) }, platform.PersonEvent{}},
		{"the Stop shortcut", key(platform.Chord{Control: true, Alt: true, Shift: true, Key: platform.KeyEscape}), platform.PersonEvent{StopKeys: limits.StopKeys == ""}},
		{"the corner", func() {
			s.must(other.MovePointer(get(s.Displays())[0].Bounds.Min))
			s.must(other.MovePointer(inside))
		}, platform.PersonEvent{AtCorner: limits.Corner == ""}},
	} {
		var (
			events []platform.PersonEvent
			got    platform.PersonEvent
		)
		noticed := func() bool {
			deed.do()
			events = append(events, s.personDid()...)
			got.AtCorner = slices.ContainsFunc(events, func(e platform.PersonEvent) bool { return e.AtCorner })
			got.StopKeys = slices.ContainsFunc(events, func(e platform.PersonEvent) bool { return e.StopKeys })
			return len(events) > 0 && got == deed.want
		}
		if !noticed() && limits.Person != "" { // Such a driver may notice late, or only the second time.
			becomes(s, deed.name+" of the person's is noticed", true, noticed)
		}
		s.expect(len(events) > 0 && got == deed.want, "%s of the person's gave %d events, with the corner %v and Stop %v", deed.name, len(events), got.AtCorner, got.StopKeys)
	}
}
