package rules

import (
	"image"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layoutOf takes what the keys in the places of a US keyboard's A, V, Q, 3 and / give, and the keypad's 3.
func layoutOf(plain, shifted, command string) Layout {
	places := map[uint16]int{0x00: 0, 0x09: 1, 0x0c: 2, 0x14: 3, 0x2c: 4}
	return NewLayout(func(code uint16, flags uint64) []uint16 {
		if code == 0x55 {
			return []uint16{'3'}
		}
		if place, found := places[code]; found {
			return utf16.Encode([]rune(map[uint64]string{0: plain, FlagShift: shifted, FlagCommand: command}[flags])[place:][:1])
		}
		return nil
	})
}

var (
	american = layoutOf("avq3/", "AVQ#?", "avq3/")
	french   = layoutOf(`qva"=`, "QVA3+", `qva"=`)
	russian  = layoutOf("фмй3.", "ФМЙ№,", "avq3/")
)

func TestChordsFindTheirKeyOnAnyLayout(t *testing.T) {
	for _, c := range []struct {
		layout Layout
		chord  platform.Chord
		want   Stroke
	}{
		{american, platform.Chord{Shortcut: true, Key: "a"}, Stroke{Code: 0x00, Flags: FlagCommand}},
		{french, platform.Chord{Shortcut: true, Key: "a"}, Stroke{Code: 0x0c, Flags: FlagCommand}},
		{russian, platform.Chord{Shortcut: true, Key: "v"}, Stroke{Code: 0x09, Flags: FlagCommand}},
		{russian, platform.Chord{Control: true, Key: "q"}, Stroke{Code: 0x0c, Flags: FlagControl}},
		{american, platform.Chord{Shortcut: true, Key: "?"}, Stroke{Code: 0x2c, Flags: FlagCommand | FlagShift}},
		{french, platform.Chord{Key: "3"}, Stroke{Code: 0x14, Flags: FlagShift}},
		{russian, platform.Chord{Key: "z"}, Stroke{Text: []uint16{'z'}}},
		{Layout{}, platform.Chord{Shift: true, Key: platform.KeyLeft}, Stroke{Code: 0x7b, Flags: FlagShift | flagFunction | flagKeypad}},
	} {
		strokes, err := c.layout.Strokes(c.chord)
		require.NoError(t, err, c.chord)
		c.want.Down = true
		assert.Equal(t, c.want, strokes[len(strokes)/2-1], c.chord)
	}
}

func TestChordsLeaveNothingDown(t *testing.T) {
	strokes, err := american.Strokes(platform.Chord{Shortcut: true, Shift: true, Key: "q"})
	require.NoError(t, err)
	both := FlagShift | FlagCommand
	assert.Equal(t, []Stroke{
		{0x38, true, FlagShift, nil},
		{0x37, true, both, nil},
		{0x0c, true, both, nil},
		{0x0c, false, both, nil},
		{0x37, false, FlagShift, nil},
		{0x38, false, 0, nil},
	}, strokes)
	for name := range namedKeys {
		strokes, err := Layout{}.Strokes(platform.Chord{Key: name})
		require.NoError(t, err)
		assert.Zero(t, strokes[1].Flags, name)
		assert.Equal(t, name, KeyName(strokes[0].Code))
		assert.False(t, NeedsLayout(platform.Chord{Key: name}))
	}
}

func TestChordsThatWouldMeanSomethingElseAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		layout Layout
		chord  platform.Chord
	}{
		"Super as Command":            {american, platform.Chord{Super: true, Key: "v"}},
		"a key that a Mac lacks":      {american, platform.Chord{Shift: true, Key: platform.KeyInsert}},
		"a screenshot by added Shift": {french, platform.Chord{Shortcut: true, Key: "3"}},
		"a screenshot by its place":   {french, platform.Chord{Shortcut: true, Shift: true, Key: `"`}},
		"a key that Command changes":  {russian, platform.Chord{Shortcut: true, Key: ","}},
		"a paste by another letter":   {layoutOf("фмй3.", "ФМЙ№,", "фмй3."), platform.Chord{Shortcut: true, Key: "м"}},
		"an unread layout":            {Layout{}, platform.Chord{Shortcut: true, Key: "a"}},
	} {
		_, err := c.layout.Strokes(c.chord)
		assert.Error(t, err, name)
	}
}

func TestTextIsTypedInWholeCharacters(t *testing.T) {
	text := strings.Repeat("A世🌍e\u0301", 9)
	var typed string
	for rest := []rune(text); len(rest) > 0; {
		strokes, count, err := french.Burst(rest)
		require.NoError(t, err)
		assert.LessOrEqual(t, count, maxBurst)
		require.Len(t, strokes, 2*count)
		for _, stroke := range strokes {
			if assert.Zero(t, stroke.Flags); stroke.Down {
				typed += string(utf16.Decode(stroke.Text))
			}
		}
		rest = rest[count:]
	}
	assert.Equal(t, text, typed)
}

func TestTextThatWouldNotArriveExactlyIsRefused(t *testing.T) {
	for _, character := range []rune{0x1b, 0xf700, 0xd83c} {
		_, count, err := american.Burst([]rune{'a', character})
		require.NoError(t, err)
		assert.Equal(t, 1, count)
		_, _, err = american.Burst([]rune{character})
		assert.Error(t, err)
	}
	_, _, err := Layout{Composes: true}.Burst([]rune("a"))
	assert.ErrorContains(t, err, "input method")
}

func TestClicksInARowAreCounted(t *testing.T) {
	var clicks Clicks
	left, right, here, now := Buttons[platform.Left], Buttons[platform.Right], image.Pt(5, -5), time.Now()
	assert.Equal(t, []int64{1, 2, 3, 1, 1, 1}, []int64{
		clicks.Next(left, here, now), clicks.Next(left, here, now), clicks.Next(left, here, now),
		clicks.Next(right, here, now), clicks.Next(right, image.Pt(6, -5), now), clicks.Next(right, image.Pt(6, -5), now.Add(2*clickGap)),
	})
}

func TestTheWheelCountsUpAndLeftAsPositive(t *testing.T) {
	assert.Equal(t, []image.Point{{0, -3}, {0, -3}, {3, 0}}, Wheel(-1, 2))
}

func TestTheCornerAndTheStopShortcutAreRecognised(t *testing.T) {
	seen := func(kind uint32, at Point, code uint16, flags uint64) platform.PersonEvent {
		return PersonEvent(kind, at, code, flags, time.Time{})
	}
	stop := FlagControl | FlagOption | FlagShift
	assert.True(t, seen(Moved, Point{1.9, 0}, 0, 0).AtCorner)
	assert.True(t, seen(leftDragged, Point{}, 0, 0).AtCorner)
	assert.Zero(t, seen(Moved, Point{-0.5, 0}, 0, 0), "that is on a display to the left")
	assert.Equal(t, platform.PersonEvent{StopKeys: true}, seen(KeyDown, Point{}, 0x35, stop|flagFunction))
	assert.Zero(t, seen(KeyDown, Point{}, 0x35, FlagControl|FlagShift))
	assert.Zero(t, seen(keyUp, Point{}, 0x35, stop))
}
