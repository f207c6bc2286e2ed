package win32

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"deskbridge/platform"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func spell(strokes []stroke) string {
	var words []string
	for _, s := range strokes {
		words = append(words, fmt.Sprintf("%x/%d", s.key|s.unit, s.flags()))
	}
	return strings.Join(words, " ")
}

func TestKeys(t *testing.T) {
	assert.Equal(t, "d83c/4 d83c/6 df0d/4 df0d/6", spell(characterStrokes('🌍')))
	german := func(r rune) int16 { return map[bool]int16{true: 0x651, false: -1}[r == '@'] }
	for want, chord := range map[string]platform.Chord{
		"11/0 10/0 5a/0 5a/2 10/2 11/2": {Shortcut: true, Shift: true, Key: "z"},
		"10/0 25/1 25/3 10/2":           {Shift: true, Key: platform.KeyLeft},
		"5b/1 46/0 46/2 5b/3":           {Super: true, Key: "f"},
		"7b/0 7b/2":                     {Key: "f12"},
		"31/0 31/2":                     {Key: "1"},
		"11/0 12/0 51/0 51/2 12/2 11/2": {Key: "@"},
		"436/4 436/6":                   {Key: "ж"},
	} {
		strokes, err := chordStrokes(chord, german)
		require.NoError(t, err)
		assert.Equal(t, want, spell(strokes), chord)
	}
	for _, key := range platform.NamedKeys {
		_, err := chordStrokes(platform.Chord{Key: key}, nil)
		assert.NoError(t, err)
	}
	_, err := chordStrokes(platform.Chord{Shortcut: true, Key: "ж"}, german)
	assert.ErrorContains(t, err, "layout has no key")
}

func TestAShortcutIsNeverSentAsAnother(t *testing.T) {
	layout := func(r rune) int16 { return map[rune]int16{'м': 'V', '{': 0x600 | '7', '+': 0x1bb}[r] }
	for _, key := range []platform.Key{"м", "{"} {
		_, err := chordStrokes(platform.Chord{Shortcut: true, Key: key}, layout)
		require.ErrorContains(t, err, "another shortcut")
		_, err = chordStrokes(platform.Chord{Key: key}, layout)
		require.NoError(t, err)
	}
	strokes, err := chordStrokes(platform.Chord{Shortcut: true, Key: "+"}, layout)
	require.NoError(t, err)
	assert.Equal(t, "11/0 10/0 bb/0 bb/2 10/2 11/2", spell(strokes))
}

func TestLeftSelectsOnALeftHandedMouse(t *testing.T) {
	assert.Equal(t, "2 4, 8 16, 32 64", fmt.Sprint(buttonFlags(platform.Left, false))+", "+fmt.Sprint(buttonFlags(platform.Left, true))+", "+fmt.Sprint(buttonFlags(platform.Middle, true)))
}

func TestEveryPixelCanBeReached(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		desktop := image.Rect(-random.IntN(8000), -random.IntN(4000), 1+random.IntN(8000), 1+random.IntN(4000))
		at := desktop.Min.Add(image.Pt(random.IntN(desktop.Dx()), random.IntN(desktop.Dy())))
		sent := normalised(at, desktop)
		require.Equal(t, at, desktop.Min.Add(image.Pt(sent.X*desktop.Dx()>>16, sent.Y*desktop.Dy()>>16)))
	}
}

func TestInputThatHooksMissedIsNoticed(t *testing.T) {
	assert.Equal(t, "30ms false", fmt.Sprint(unheard(1000, 1010, 1040)))
	assert.Equal(t, "0s true", fmt.Sprint(unheard(1<<32-50, 200, 199)))
	assert.Equal(t, "2s false", fmt.Sprint(unheard(3000, 1000, 3000)))
}

func TestInputGoesOnlyWhereItWasChecked(t *testing.T) {
	var unchecked *targets
	checked := &targets{keys: 1, pointer: 2}
	for _, err := range []error{unchecked.admitKeys(3), unchecked.admitPointer(3), checked.admitKeys(1), checked.admitPointer(2), new(targets).admitPointer(3)} {
		assert.NoError(t, err)
	}
	for _, err := range []error{checked.admitKeys(2), checked.admitKeys(0), checked.admitPointer(1), new(targets).admitKeys(3)} {
		assert.Error(t, err)
	}
}

func TestNotificationsArePlainText(t *testing.T) {
	var toast struct {
		Texts []string `xml:"visual>binding>text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(string(utf16.Decode(toastMarkup("</text>&", "🌍\n\x1b")))), &toast))
	assert.Equal(t, []string{"</text>&", "🌍\n\ufffd"}, toast.Texts)
}

func TestPictures(t *testing.T) {
	assert.Equal(t, []byte{3, 2, 1, 4}, fromRGBA(&image.RGBA{Pix: []byte{1, 2, 3, 4}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}).Row(0))
	pixels := func(width int, shades string) platform.Pixels {
		p := platform.Pixels{Width: width, Height: len(shades) / width, Stride: width * platform.BytesPerPixel}
		for _, shade := range []byte(shades) {
			p.Data = append(p.Data, bytes.Repeat([]byte{shade}, platform.BytesPerPixel)...)
		}
		return p
	}
	window := platform.Window{Frame: image.Rect(-4, 0, 0, 2), Bounds: image.Rect(-3, 0, 0, 2)}
	for want, picture := range map[string]platform.Pixels{".....fgh": pixels(4, "abcdefgh"), ".....abb": pixels(2, "ab")} {
		canvas := pixels(8, "........")
		paste(canvas, image.Rect(-8, 1, 0, 2), picture, window)
		assert.Equal(t, pixels(8, want), canvas)
	}
}

func TestWindowKinds(t *testing.T) {
	for l, want := range map[look]platform.WindowKind{
		{"CabinetWClass", styleCaption, 0}: platform.Normal, {"Game", 0, 0}: platform.Normal, {"Palette", styleCaption, extendedTool}: platform.Normal,
		{"#32768", 0, 0}: platform.Popup, {"Chrome_WidgetWin_1", 0, extendedNoActivation}: platform.Popup,
		{"Shell_TrayWnd", 0, extendedTool}: platform.Overlay, {"Progman", 0, 0}: platform.Overlay, {"Hud", 0, extendedLayered | extendedTransparent}: platform.Overlay,
	} {
		assert.Equal(t, want, l.kind(), l)
	}
	assert.True(t, look{style: styleCaption}.solid())
	assert.False(t, look{style: styleCaption, extended: extendedNoRedirection}.solid())

	assert.True(t, look{class: "ForegroundStaging"}.isShell(explorer))
	assert.False(t, look{class: "CabinetWClass"}.isShell(explorer))
	assert.False(t, look{class: "#32770", style: styleCaption}.isShell(explorer))
	assert.False(t, look{class: "Game"}.isShell("game.exe"))
	assert.True(t, look{class: "ApplicationFrameWindow"}.standsAlone())
}

func TestAppsAreKnownByTheirPrograms(t *testing.T) {
	const calculator = "Microsoft.WindowsCalculator_8wekyb3d8bbwe!App"
	for _, c := range []struct {
		program        program
		declared, want string
	}{
		{program{path: `C:\Windows\NOTEPAD.EXE`}, calculator, "notepad.exe"},
		{program{path: `C:\Apps\CalculatorApp.exe`, packaged: calculator}, "", calculator},
		{program{path: `C:\Windows\System32\ApplicationFrameHost.exe`}, calculator, calculator},
		{program{path: `C:\Python\pythonw.exe`}, "notepad.exe", ""},
		{program{elevated: true}, calculator, ""},
	} {
		assert.Equal(t, c.want, c.program.appID(func() string { return c.declared }))
	}

	const terminal = "Microsoft.WindowsTerminal_8wekyb3d8bbwe!App"
	var apps []platform.App
	for id, s := range index([]shortcut{
		{"Firefox Private", "b", `C:\F\firefox.exe`, "-private-window"},
		{"Firefox", "a", `C:\F\firefox.exe`, ""},
		{"Terminal", terminal, "", ""},
		{"Discord", "d", `C:\D\Update.exe`, "--processStart Discord.exe"},
		{"Manual", "m", `C:\F\manual.pdf`, ""},
		{"Services", "s", `C:\Windows\mmc.exe`, ""},
	}) {
		apps = append(apps, s.app(id))
	}
	assert.ElementsMatch(t, []platform.App{
		{ID: "firefox.exe", Name: "Firefox", Kind: platform.Browser}, {ID: terminal, Name: "Terminal", Kind: platform.Terminal}, {ID: "discord.exe", Name: "Discord", Kind: platform.Messenger},
	}, apps)
}

func TestElements(t *testing.T) {
	for want, f := range map[string]facts{
		"SecureTextField <nil> false []":      {controlType: int32(editControl), isPassword: true, hasValue: true, canInvoke: true},
		"TextField text true []":              {controlType: int32(editControl), hasValue: true},
		"TextArea text false []":              {controlType: int32(editControl), hasValue: true, valueReadOnly: true, ariaStates: "multiline=true"},
		"WebArea <nil> false []":              {controlType: int32(documentControl), framework: "Chrome", hasValue: true, valueReadOnly: true},
		"CheckBox true false [Press]":         {controlType: int32(50000), canToggle: true, toggleState: int32(1)},
		"RadioButton true false [Press]":      {controlType: int32(50013), canSelect: true, isSelected: true},
		"Row <nil> false [Press Confirm]":     {controlType: int32(50024), canSelect: true, canInvoke: true, canExpand: true, expandState: int32(3)},
		"MenuItem <nil> false [Press Expand]": {controlType: int32(50011), canExpand: true},
		"Slider 4 true [Increment Decrement]": {controlType: int32(50015), hasRange: true, rangeValue: 4.0, rangeStep: 1.0},
		"Group <nil> false []":                {controlType: "of the wrong type"},
		"ProgressIndicator 0.5 false []":      {controlType: int32(50012), hasRange: true, rangeValue: 0.5, rangeReadOnly: true},
	} {
		e := f.element(func(int) string {
			require.False(t, f.is(isPassword), "a password was asked for")
			return "text"
		})
		assert.Equal(t, want, fmt.Sprintf("%v %v %v %v", e.Role, e.Value, e.Settable, e.Actions))
	}
	e := facts{helpText: " " + strings.Repeat("é\r\n", 200), boundingBox: []any{-10.0, 20.0, 30.0, 5.0}}.element(nil)
	assert.Equal(t, image.Rect(-10, 20, 20, 25), e.Bounds)
	assert.Equal(t, strings.Repeat("é\n", platform.MaxTextLength/2), e.Name)
}

type sketch struct {
	id    string
	facts facts
	under func() []node
}

func (s sketch) read() (facts, platform.Element) {
	return s.facts, platform.Element{ID: platform.ElementID(s.id)}
}

func (s sketch) children() ([]node, bool) { return s.under(), s.id != "hung" }

func branch(id string, f facts, under ...node) node {
	return sketch{id, f, func() []node { return under }}
}

func TestWalk(t *testing.T) {
	menu, later := branch("menu", nil, branch("item", nil)), time.Now().Add(time.Hour)
	window := branch("window", nil, branch("away", facts{isOffscreen: true}, branch("inside", nil)), sketch{"secret", facts{isPassword: true}, nil}, menu)
	var listed []string
	tree := walk([]node{window, menu, branch("popup", nil)}, later)
	for _, e := range tree.Elements {
		listed = append(listed, fmt.Sprint(e.ID, " ", e.Parent))
	}
	assert.Equal(t, []string{"window -1", "secret 0", "menu 0", "item 2", "popup 0"}, listed)
	assert.False(t, tree.Cut)
	assert.True(t, walk([]node{branch("window", nil, branch("hung", nil), menu)}, later).Cut)

	var endless func(id string) node
	endless = func(id string) node {
		return sketch{id, nil, func() []node { return []node{endless(id + "a"), endless(id + "b")} }}
	}
	for deadline, want := range map[time.Time]int{later: maxElements, {}: 1} {
		tree := walk([]node{endless("")}, deadline)
		assert.Len(t, tree.Elements, want)
		assert.True(t, tree.Cut)
	}
}
